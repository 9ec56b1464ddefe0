#include "shared/simulation/history/ambient_events.hpp"

#include "shared/simulation/engine/random.hpp"
#include "shared/simulation/timeline/footprint.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// Ticks from an event's beginning to the last in which it can have particles.
Tick lasts(const Definition& definition) {
    return definition.effect.span() + definition.horizon;
}

} // namespace

std::optional<Start> ambient_event(const Ambient& ambient, const std::string& world, const Cell& cell,
                                   Tick tick) {
    Id id = key_of(world);
    for (const std::int64_t number : std::array<std::int64_t, 4>{cell[0], cell[1], cell[2], tick}) {
        id = derived_id(id, static_cast<std::uint64_t>(number));
    }
    const auto seed = static_cast<std::uint32_t>(id >> 31);
    if (!(random_unit(seed, golden_step) < ambient.chance)) {
        return std::nullopt;
    }
    return Start{.id = id,
                 .effect = ambient.effect,
                 .seed = seed,
                 .place = corner_of(cell) + ambient.offset,
                 .once = true,
                 .world = world,
                 .arguments = ambient.arguments};
}

void AmbientEvents::clear() {
    tick_.reset();
    cells_.clear();
    events_.clear();
}

const AmbientEvents::Changes& AmbientEvents::follow(const std::optional<WorldLocation>& location) {
    changes_ = {};
    const Terrain& terrain = history_.environment().terrain;
    const Tick now = *history_.tick();
    std::vector<BlockNumber> playable;
    Tick longest = 0;
    spend((terrain.ambient_types().size() + events_.size()) * cost::lookup + cells_.size() * cost::visit);
    for (const BlockNumber block : terrain.ambient_types()) {
        if (const Definition* definition = history_.definitions().find(terrain.type(block).ambient->effect)) {
            spend(definition->effect.parts.size() * cost::visit);
            playable.push_back(block);
            longest = std::max(longest, lasts(*definition));
        }
    }
    const auto cleared = location ? history_.cleared().find(location->world) : history_.cleared().end();
    const bool has_new_past = cleared != history_.cleared().end() && !cleared->second && tick_ != now;
    if (!location || !location_ || location->world != location_->world || has_new_past) {
        changes_.dropped = ids();
        clear();
    }
    // Blocks whose effect has just arrived have had events already.
    const bool has_new_types = std::exchange(playable_, playable) != playable;
    const bool has_moved = std::exchange(location_, location) != location;
    if (!location || playable_.empty()) {
        return changes_;
    }

    std::vector<Cell> known = cells_;
    if (!tick_ || has_new_types || has_moved || (tick_ != now && !terrain.changes().empty())) {
        cells_ = cells_near(*location);
    }
    std::erase_if(events_, [&](const auto& entry) {
        const bool is_out_of_range = !std::ranges::binary_search(cells_, entry.second.cell);
        if (is_out_of_range) {
            changes_.dropped.push_back(entry.first);
        }
        return is_out_of_range || entry.second.last < now;
    });
    std::vector<Cell> entered;
    std::ranges::set_difference(cells_, has_new_types ? std::vector<Cell>() : known,
                                std::back_inserter(entered));
    roll(entered, now - std::min(now, longest));
    roll(cells_, tick_ ? *tick_ + 1 : now + 1);
    tick_ = now;
    return changes_;
}

void AmbientEvents::roll(std::span<const Cell> cells, Tick first) {
    const Tick now = *history_.tick();
    const NameKey world = key_of(location_->world);
    for (Tick tick = first; !cells.empty() && tick <= now; ++tick) {
        spend(cells.size() * (2 * cost::visit + location_->world.size() * 2 * cost::byte));
        blocks_.go_to(tick);
        for (const Cell& cell : cells) {
            const std::optional<Ambient>& ambient = blocks_.at(world, cell).ambient;
            std::optional<Start> start =
                ambient ? ambient_event(*ambient, location_->world, cell, tick) : std::nullopt;
            const Definition* definition = start ? history_.definitions().find(start->effect) : nullptr;
            spend(!start ? 0
                         : 2 * cost::lookup +
                               (definition != nullptr ? definition->effect.parts.size() * cost::visit : 0));
            if (definition == nullptr || tick + lasts(*definition) < now) {
                continue;
            }
            const Id id = start->id;
            if (const auto [event, is_new] = events_.try_emplace(
                    id, Event{{std::move(*start), tick}, cell, tick + lasts(*definition)});
                is_new) {
                keep(sizeof(Event) + footprint(event->second.history));
                changes_.found.push_back(&event->second.history);
            }
        }
    }
}

std::vector<Cell> AmbientEvents::cells_near(const WorldLocation& location) const {
    const Terrain& terrain = history_.environment().terrain;
    const auto is_playable = [this](BlockNumber block) {
        return std::ranges::binary_search(playable_, block);
    };
    std::vector<Cell> cells;
    const auto add = [&](const Cell& cell) {
        spend(cost::lookup); // to be sorted
        if (middle_of(cell).is_within(frozen::ambient_range, location.place)) {
            cells.push_back(cell);
        }
    };
    for (const ChunkKey& key : terrain.within(
             key_of(location.world), CellBox::around(location.place, frozen::ambient_range + 1).chunks())) {
        const CellBox box = CellBox::of_chunk(key.at);
        const auto add_runs = [&](std::span<const Run> runs) {
            spend((1 + runs.size()) * 2 * cost::visit);
            std::int32_t end = 0;
            for (const Run& run : runs) {
                end += run.length;
                for (std::int32_t index = is_playable(run.block) ? end - run.length : end; index < end;
                     ++index) {
                    add({box.low[0] + index % chunk_side, box.low[1] + index / (chunk_side * chunk_side),
                         box.low[2] + index / chunk_side % chunk_side});
                }
            }
        };
        const Chunk& chunk = *terrain.find(key);
        add_runs(chunk.blocks);
        for (const auto& [tick, edit] : chunk.edits) {
            add_runs(edit->runs);
            if (is_playable(edit->block)) {
                (edit->box & box).each(add);
            }
        }
    }
    std::ranges::sort(cells);
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    return cells;
}

const EmitterHistory* AmbientEvents::history_of(Id id) const {
    const auto found = events_.find(id);
    return found == events_.end() ? nullptr : &found->second.history;
}

std::vector<Id> AmbientEvents::ids() const {
    std::vector<Id> all;
    std::ranges::transform(events_, std::back_inserter(all), [](const auto& event) { return event.first; });
    return all;
}

} // namespace sparkwire

#include "shared/simulation/history/world_interest.hpp"

#include <utility>

namespace sparkwire {
namespace {

constexpr Tick ticks_between_reviews = 100;

/// An edit of more chunks than this is looked up by the viewer's own chunks, and not the other way round.
constexpr std::size_t large_edit = 512;

/// Out to even chunks, so that events near each other have one need between them.
CellBox chunks_around(const Place& place, std::uint32_t blocks) {
    CellBox chunks = CellBox::around(place, static_cast<std::int32_t>(blocks)).chunks();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        chunks.low[axis] &= ~1;
        chunks.high[axis] |= 1;
    }
    return chunks;
}

} // namespace

std::vector<Entry> WorldInterest::follow(const History& history, const Interest& interest,
                                         const Update& update, Tick& memory) {
    if (update.fresh) {
        *this = WorldInterest(margin_ - 1);
    }
    environment_ = &history.environment();
    const Terrain& terrain = environment_->terrain;
    const Tick memory_before = memory_;
    const bool lacks_past = note_past_needed(history, interest, update);
    memory = memory_ != memory_before ? memory_ : 0;
    if (!update.fresh) {
        pass_on_clears(history, interest);
        pass_on_changes(interest);
    } else if (terrain.type(air) != BlockType()) {
        entries_.emplace_back(terrain.type(air));
    }

    if (lacks_past) {
        for (const auto& [key, world] : chunks_) {
            send_chunk(key);
        }
        attractors_.forget_sent_states();
        colliders_.forget_sent_states();
    }
    const bool reviews = !reviewed_ || lacks_past || update.regranted ||
                         (interest.location() && *history.tick() - *reviewed_ >= ticks_between_reviews);
    if (reviews) {
        needs_.clear();
        attractors_.review();
        reviewed_ = history.tick();
    }
    if (reviews || (!interest.location() && *history.tick() % ticks_between_reviews == 0)) {
        colliders_.review();
    }
    note_needs(history, interest, update, reviews);
    if (reviews) {
        take_away_unneeded(interest);
    }
    attractors_.follow(environment_->attractors, past_from_, interest, entries_);
    colliders_.follow(history, past_from_, interest, entries_);
    return std::exchange(entries_, {});
}

// The timeline's own memory would show when a hidden effect was first played.
bool WorldInterest::note_past_needed(const History& history, const Interest& interest, const Update& update) {
    const Tick now = *history.tick();
    Tick needed = now;
    const auto need_past = [&](Tick ticks, Tick since) {
        memory_ = std::max(memory_, ticks);
        needed = std::min(needed, std::max(since, now - std::min(now, ticks)));
    };
    for (const auto* list : {&update.begun, &update.adjusted}) {
        for (const TrackedEmitter* tracked : *list) {
            if (tracked->definition->senses.any()) {
                need_past(sensing_memory(tracked->extent().horizon), now);
            }
        }
    }
    for (const TrackedEmitter* tracked : update.entered) {
        if (tracked->definition->senses.any()) {
            need_past(sensing_memory(tracked->extent().horizon),
                      interest.history_of(history, tracked->history.start.id)->since);
        }
    }
    for (const BlockNumber block : environment_->terrain.ambient_types()) {
        if (const Definition* ambient =
                history.definitions().find(environment_->terrain.type(block).ambient->effect)) {
            need_past(ambient_memory(ambient->effect), 0);
        }
    }
    const Tick kept_from = std::min(past_from_, now);
    past_from_ = std::min(needed, std::max(kept_from, now - std::min(now, memory_)));
    return past_from_ < kept_from;
}

// A viewer hears only of its own world's. It loses what it still has of another in the usual ways.
void WorldInterest::pass_on_clears(const History& history, const Interest& interest) {
    for (const auto& cleared : history.cleared()) {
        const Clear clear{cleared.first, cleared.second};
        if ((interest.location() && interest.location()->world != clear.world) ||
            !interest.grant().allows(clear.world)) {
            continue;
        }
        if (!clear.keeps_blocks) {
            std::erase_if(chunks_, [&](const auto& held) { return held.second == clear.world; });
        }
        entries_.emplace_back(clear);
    }
}

void WorldInterest::pass_on_changes(const Interest& interest) {
    const Terrain& terrain = environment_->terrain;
    for (const BlockNumber block : terrain.defined()) {
        // A number that has a new meaning is in no chunk yet, and is sent again with the first that has it.
        if (types_.erase(block) != 0 && block == air) {
            send_types({}, air);
        }
    }
    // Histories go last, since each already has all of this tick's edits.
    std::set<ChunkKey> arriving;
    for (const Terrain::Change& change : terrain.changes()) {
        pass_on(change, interest, arriving);
    }
    for (const ChunkKey& key : arriving) {
        send_chunk(key);
    }
}

void WorldInterest::pass_on(const Terrain::Change& change, const Interest& interest,
                            std::set<ChunkKey>& arriving) {
    std::vector<ChunkKey> near;
    const bool is_large = change.chunks.size() > large_edit && interest.location();
    if (is_large) {
        std::set<ChunkKey> keys;
        std::ranges::transform(chunks_, std::inserter(keys, keys.end()),
                               [](const auto& held) { return held.first; });
        for (const Need& one : needs_) {
            std::ranges::copy(environment_->terrain.within(one.world, one.chunks),
                              std::inserter(keys, keys.end()));
        }
        std::ranges::copy_if(keys, std::back_inserter(near), [&](const ChunkKey& key) {
            return std::ranges::binary_search(change.chunks, key);
        });
    }
    const std::vector<ChunkKey>& keys = is_large ? near : change.chunks;
    const auto has = [this](const ChunkKey& key) { return chunks_.contains(key); };
    const auto had = static_cast<std::size_t>(std::ranges::count_if(keys, has));
    // A carve does nothing to chunks that the viewer lacks, but a fill would make them.
    const bool is_whole = change.edit && had != 0 && (change.edit->carve || had == change.chunks.size());
    if (change.edit && had != 0) {
        send_types(change.edit->runs, change.edit->block);
    }
    if (is_whole) {
        entries_.emplace_back(*change.edit);
    }
    for (const ChunkKey& key : keys) {
        if (has(key) && change.edit && !is_whole) {
            std::get<Edit>(entries_.emplace_back(*change.edit)).box =
                change.edit->box & CellBox::of_chunk(key.at);
        } else if (has(key) ? !change.edit : needs(key, interest)) {
            arriving.insert(key);
        }
    }
}

void WorldInterest::note_needs(const History& history, const Interest& interest, const Update& update,
                               bool reviews) {
    const auto& all_chunks = environment_->terrain.chunks();
    if (!interest.location()) {
        for (auto chunk = all_chunks.begin(); reviews && chunk != all_chunks.end(); ++chunk) {
            if (!chunks_.contains(chunk->first) && needs(chunk->first, interest)) {
                send_chunk(chunk->first);
            }
        }
        return;
    }
    if (!interest.caps().off) {
        need_around(*interest.location(), history);
    }
    for (const TrackedEmitter* tracked : reviews ? interest.members(history) : update.entered) {
        if (const std::optional<EmitterHistory> emitter_history =
                tracked->definition->senses.any() ? interest.history_of(history, tracked->history.start.id)
                                                  : std::nullopt) {
            need_along(*emitter_history, *tracked->definition);
        }
    }
    // Particles in the air take a new scope too, wherever they were born.
    for (const TrackedEmitter* tracked : update.readdressed) {
        need_along(*interest.history_of(history, tracked->history.start.id), *tracked->definition);
    }
    for (const TrackedEmitter* tracked : update.adjusted) {
        if (tracked->changes.widened && tracked->definition->senses.any()) {
            need_along(*interest.history_of(history, tracked->history.start.id), *tracked->definition);
        }
    }
    for (const auto* list : {&update.begun, &update.moved}) {
        for (const TrackedEmitter* tracked : *list) {
            if (const Definition& definition = *tracked->definition; definition.senses.any()) {
                need({key_of(tracked->history.start.world),
                      chunks_around(tracked->history.place(), tracked->extent().reach)},
                     definition.senses, tracked->history.audience().scope());
            }
        }
    }
}

void WorldInterest::need_around(const WorldLocation& location, const History& history) {
    std::uint32_t reach = 0;
    Senses senses{.blocks = true};
    for (const BlockNumber block : environment_->terrain.ambient_types()) {
        const Ambient& ambient = *environment_->terrain.type(block).ambient;
        if (const Definition* definition = history.definitions().find(ambient.effect);
            definition != nullptr && definition->senses.any()) {
            reach = std::max(reach, definition->effect.reach + 2);
            senses = senses | definition->senses;
        }
    }
    const Need around{key_of(location.world),
                      chunks_around(location.place, frozen::ambient_range + margin_ + reach)};
    colliders_.add({around.world, around.chunks});
    if (!environment_->terrain.chunks().empty()) {
        need(around, senses, 0);
    }
}

void WorldInterest::need_along(const EmitterHistory& history, const Definition& definition) {
    std::set<AudienceScope> scopes{history.start.audience.scope()};
    for (const AudienceChange& change : history.audience_changes) {
        scopes.insert(change.audience.scope());
    }
    const NameKey world = key_of(history.start.world);
    std::optional<CellBox> last;
    for (std::size_t i = 0; i <= history.path.size(); ++i) {
        const CellBox chunks =
            chunks_around(i == 0 ? history.start.place : history.place_at(history.path[i - 1]),
                          definition.extent_of(history.start).reach);
        if (std::exchange(last, chunks) != chunks) {
            std::ranges::for_each(scopes, [&](AudienceScope scope) {
                need({world, chunks}, definition.senses, scope);
            });
        }
    }
}

void WorldInterest::need(const Need& wanted, const Senses& senses, AudienceScope scope) {
    if (senses.attractors) {
        attractors_.add({wanted.world, wanted.chunks, scope});
    }
    if (senses.collisions) {
        colliders_.add({wanted.world, wanted.chunks, scope});
    }
    if (!senses.blocks || !needs_.insert(wanted).second) {
        return;
    }
    for (const ChunkKey& key : environment_->terrain.within(wanted.world, wanted.chunks)) {
        if (!chunks_.contains(key)) {
            send_chunk(key);
        }
    }
}

bool WorldInterest::needs(const ChunkKey& key, const Interest& interest) const {
    if (!interest.location()) {
        const Chunk* chunk = environment_->terrain.find(key);
        return chunk != nullptr && interest.grant().allows(chunk->world);
    }
    return std::ranges::any_of(
        needs_, [&](const Need& one) { return one.world == key.world && one.chunks.contains(key.at); });
}

void WorldInterest::take_away_unneeded(const Interest& interest) {
    std::erase_if(chunks_, [&](const auto& held) {
        const bool goes = !needs(held.first, interest);
        if (goes) {
            entries_.emplace_back(ChunkHistory{held.second, held.first.at});
        }
        return goes;
    });
}

void WorldInterest::send_chunk(const ChunkKey& key) {
    ChunkHistory history = environment_->terrain.history_of(key, past_from_);
    if (const auto held = chunks_.find(key); held != chunks_.end()) {
        history.world = held->second;
    } else if (history.blocks.empty() && history.edits.empty()) {
        return;
    }
    send_types(history.blocks);
    for (const auto& [tick, edit] : history.edits) {
        send_types(edit.runs, edit.block);
    }
    chunks_[key] = history.world;
    entries_.emplace_back(std::move(history));
}

void WorldInterest::send_types(std::span<const Run> runs, BlockNumber block) {
    const auto send = [this](BlockNumber number) {
        if (number != unchanged && types_.insert(number).second) {
            entries_.emplace_back(environment_->terrain.type(number));
        }
    };
    send(block);
    for (const Run& run : runs) {
        send(run.block);
    }
}

} // namespace sparkwire

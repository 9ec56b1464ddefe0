#include "shared/history/vicinity.hpp"

#include <utility>

namespace sparkwire {
namespace {

constexpr Tick review_interval = 100;

/// Out to even chunks, so that events near each other have one need between them.
CellBox coarsened(CellBox chunks) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        chunks.low[axis] &= ~1;
        chunks.high[axis] |= 1;
    }
    return chunks;
}

} // namespace

std::vector<Entry> Vicinity::follow(const History& history, const Interest& interest, const Update& update,
                                    Tick& memory) {
    if (update.fresh) {
        *this = Vicinity(margin_ - 1);
    }
    environment_ = &history.environment();
    const Terrain& terrain = environment_->terrain;
    memory = std::exchange(memory_, environment_->memory) != environment_->memory ? memory_ : 0;
    if (update.fresh && terrain.type(air) != BlockType()) {
        entries_.emplace_back(terrain.type(air));
    }
    for (const BlockNumber block : terrain.defined()) {
        if (!update.fresh && types_.contains(block)) {
            entries_.emplace_back(terrain.type(block));
        }
    }
    if (!update.fresh) {
        // Stories go last, since each already has all of this tick's edits.
        std::set<ChunkKey> arriving;
        for (const Terrain::Change& change : terrain.changes()) {
            pass_on(change, arriving);
        }
        for (const ChunkKey& key : arriving) {
            send_chunk(key);
        }
        for (const auto& [id, was_retold] : environment_->attractors.changes()) {
            pass_on(id, was_retold);
        }
    }
    if (terrain.chunks().empty() && environment_->attractors.tracks().empty()) {
        needs_.clear();
        reviewed_.reset();
        return std::exchange(entries_, {});
    }

    const std::optional<Vantage>& vantage = interest.vantage();
    if (!vantage) {
        if (!std::exchange(needs_all_, true)) {
            std::ranges::for_each(terrain.chunks(), [this](const auto& chunk) { send_chunk(chunk.first); });
            std::ranges::for_each(environment_->attractors.tracks(),
                                  [this](const auto& track) { send_attractor(track.first); });
        }
        return std::exchange(entries_, {});
    }
    const bool reviews = !reviewed_ || *history.tick() - *reviewed_ >= review_interval;
    if (reviews) {
        needs_.clear();
        reviewed_ = history.tick();
    }
    if (!interest.caps().off) {
        need_around(*vantage, history);
    }
    for (const Kept* kept : reviews ? interest.sensing(history) : update.entered) {
        if (const std::optional<Story> story = kept->definition->senses.any()
                                                   ? interest.story(history, kept->story.start.id)
                                                   : std::nullopt) {
            need_along(*story, *kept->definition);
        }
    }
    for (const auto* list : {&update.begun, &update.moved}) {
        for (const Kept* kept : *list) {
            need(kept->story.start.world, kept->story.place(), kept->definition->effect.reach,
                 kept->definition->senses);
        }
    }
    if (reviews) {
        take_away_unneeded();
    }
    return std::exchange(entries_, {});
}

void Vicinity::pass_on(const Terrain::Change& change, std::set<ChunkKey>& arriving) {
    const auto has = [this](const ChunkKey& key) { return chunks_.contains(key); };
    const auto had = static_cast<std::size_t>(std::ranges::count_if(change.chunks, has));
    // A carve does nothing to chunks that the viewer lacks, but a fill would make them.
    const bool is_whole = change.edit && had != 0 && (change.edit->carve || had == change.chunks.size());
    if (change.edit && had != 0) {
        send_types(change.edit->runs, change.edit->block);
    }
    if (is_whole) {
        entries_.emplace_back(*change.edit);
    }
    for (const ChunkKey& key : change.chunks) {
        if (has(key) && change.edit && !is_whole) {
            std::get<Edit>(entries_.emplace_back(*change.edit)).box =
                change.edit->box & CellBox::of_chunk(key.at);
        } else if (has(key) ? !change.edit : needs(key)) {
            arriving.insert(key);
        }
    }
}

void Vicinity::pass_on(Id attractor, bool was_retold) {
    const auto& tracks = environment_->attractors.tracks();
    const auto track = tracks.find(attractor);
    if (attractors_.contains(attractor) && !was_retold) {
        entries_.emplace_back(track->second.states.back().change);
    } else if (attractors_.erase(attractor) != 0 || (track != tracks.end() && needs(track->second))) {
        send_attractor(attractor);
    }
}

void Vicinity::need_around(const Vantage& vantage, const History& history) {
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
    need(vantage.world, vantage.place, limits::ambient_range + margin_ + reach, senses);
}

void Vicinity::need_along(const Story& story, const Definition& definition) {
    need(story.start.world, story.start.place, definition.effect.reach, definition.senses);
    for (const Sample& sample : story.path) {
        need(story.start.world, sample.place, definition.effect.reach, definition.senses);
    }
}

void Vicinity::need(const std::string& world, const Place& place, std::uint32_t blocks,
                    const Senses& senses) {
    if (!senses.any()) {
        return;
    }
    const Need wanted{key_of(world),
                      coarsened(CellBox::around(place, static_cast<std::int32_t>(blocks)).chunks()),
                      senses.blocks, senses.attractors};
    if (!needs_.insert(wanted).second) {
        return;
    }
    for (const ChunkKey& key : wanted.blocks ? environment_->terrain.within(wanted.world, wanted.chunks)
                                             : std::vector<ChunkKey>()) {
        if (!chunks_.contains(key)) {
            send_chunk(key);
        }
    }
    for (const auto& [id, track] : environment_->attractors.tracks()) {
        if (!attractors_.contains(id) && wanted.covers(track)) {
            send_attractor(id);
        }
    }
}

bool Vicinity::Need::covers(const Attractors::Track& track) const {
    return attractors && chunks.overlaps(track.extent.chunks()) &&
           world == key_of(track.states.front().change.world);
}

bool Vicinity::needs(const ChunkKey& key) const {
    return needs_all_ || std::ranges::any_of(needs_, [&](const Need& one) {
               return one.blocks && one.world == key.world && one.chunks.contains(key.at);
           });
}

bool Vicinity::needs(const Attractors::Track& track) const {
    return needs_all_ || std::ranges::any_of(needs_, [&](const Need& one) { return one.covers(track); });
}

void Vicinity::take_away_unneeded() {
    std::erase_if(chunks_, [this](const auto& held) {
        const bool goes = !needs(held.first);
        if (goes) {
            entries_.emplace_back(ChunkStory{held.second, held.first.at});
        }
        return goes;
    });
    const auto& tracks = environment_->attractors.tracks();
    std::erase_if(attractors_, [&](Id id) {
        const bool goes = !tracks.contains(id) || !needs(tracks.at(id));
        if (goes) {
            entries_.emplace_back(AttractorStory{id});
        }
        return goes;
    });
}

void Vicinity::send_chunk(const ChunkKey& key) {
    ChunkStory story = environment_->terrain.story(key);
    send_types(story.blocks);
    for (const auto& [tick, edit] : story.edits) {
        send_types(edit.runs, edit.block);
    }
    chunks_[key] = story.world;
    entries_.emplace_back(std::move(story));
}

void Vicinity::send_attractor(Id id) {
    const auto& tracks = environment_->attractors.tracks();
    entries_.emplace_back(tracks.contains(id) ? AttractorStory{id, tracks.at(id).states}
                                              : AttractorStory{id});
    attractors_.insert(id);
}

void Vicinity::send_types(std::span<const Run> runs, BlockNumber block) {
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

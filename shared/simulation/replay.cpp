#include "shared/simulation/replay.hpp"

#include <algorithm>

namespace sparkwire {

Replay::Replay(const Definitions& definitions, const SimulationSettings& settings,
               std::span<const Story> stories, Tick last, const Rosters* rosters, const Place& eye)
    : simulation_(definitions, settings) {
    for (const Story& story : stories) {
        cues_.push_back({story.since, Cue::Kind::start, &story});
        if (story.stop) {
            cues_.push_back({*story.stop, Cue::Kind::stop, &story});
        }
        for (const Sample& sample : story.path) {
            cues_.push_back({sample.tick, Cue::Kind::move, &story, &sample});
        }
    }
    std::ranges::stable_sort(cues_, {}, &Cue::tick);
    simulation_.restart(cues_.empty() ? last : cues_.front().tick, settings.caps);
    simulation_.aim_at(last);
    simulation_.look_from(eye);
    if (rosters != nullptr) {
        simulation_.keep_to(*rosters);
    }
}

void Replay::run_before(Tick tick) {
    for (Tick now = simulation_.next_tick(); now < tick; ++now) {
        for (; next_cue_ < cues_.size() && cues_[next_cue_].tick == now; ++next_cue_) {
            apply(cues_[next_cue_]);
        }
        simulation_.run_tick();
        for (const Id id : simulation_.finished()) {
            finishes_.emplace_back(id, now);
        }
    }
}

void Replay::apply(const Cue& cue) {
    const Id id = cue.story->start.id;
    if (cue.kind == Cue::Kind::stop) {
        simulation_.stop(id);
    } else if (cue.kind == Cue::Kind::move) {
        simulation_.move(id, cue.sample->place, cue.sample->attitude, cue.sample->jumps);
    } else {
        simulation_.start(cue.story->start, cue.story->checkpoint);
    }
}

} // namespace sparkwire

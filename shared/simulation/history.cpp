#include "shared/simulation/history.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace sparkwire {
namespace {

/// Checkpoints of very brief particles are taken no more often than this, in ticks.
constexpr Tick shortest_interval = 16;

} // namespace

History::History(const Assets& assets) : emitters_(assets, {.budget = 0, .world = std::nullopt}) {}

Tick History::interval(const Start& start) const {
    return std::max(emitters_.pools()[start.effect]->effect().horizon, shortest_interval);
}

void History::record(const Frame& frame) {
    assert(frame.tick == next_tick_);
    emitters_.advance(frame);
    for (const Entry& entry : frame.entries) {
        std::visit([this](const auto& content) { keep(content); }, entry);
    }
    ++next_tick_;
    for (const Id id : emitters_.finished()) {
        Kept& kept = kept_.at(id);
        kept.end_tick = frame.tick + interval(kept.start);
    }
    while (!reviews_.empty() && reviews_.top().first <= next_tick_) {
        const Id id = reviews_.top().second;
        reviews_.pop();
        review(id);
    }
}

void History::keep(const Define& define) {
    defines_.push_back(define);
}

void History::keep(const Start& start) {
    kept_.emplace(start.id, Kept{start, next_tick_});
    reviews_.emplace(next_tick_ + interval(start), start.id);
    if (start.anchor != 0) {
        Path& path = paths_[start.anchor];
        ++path.followers;
        // Its older checkpoint is replaced before it is two intervals old.
        path.span = std::max(path.span, 2 * interval(start));
    }
}

void History::keep(const Stop& stop) {
    if (const auto found = kept_.find(stop.id); found != kept_.end() && !found->second.end_tick) {
        found->second.stop_tick = next_tick_;
    }
}

void History::keep(const Move& move) {
    if (const auto found = paths_.find(move.anchor); found != paths_.end()) {
        auto& samples = found->second.samples;
        if (!samples.empty() && samples.back().first == next_tick_) {
            samples.pop_back();
        }
        samples.emplace_back(next_tick_, move.place);
        while (samples.front().first + found->second.span < next_tick_) {
            samples.pop_front();
        }
    }
}

void History::review(Id id) {
    Kept& kept = kept_.at(id);
    if (kept.end_tick && *kept.end_tick <= next_tick_) {
        if (kept.start.anchor != 0 && --paths_.at(kept.start.anchor).followers == 0) {
            paths_.erase(kept.start.anchor);
        }
        kept_.erase(id);
        return;
    }
    if (kept.newer) {
        kept.start.checkpoint = std::exchange(kept.newer, std::nullopt);
        kept.start.arguments.clear();
        kept.start_tick = next_tick_ - interval(kept.start);
    }
    if (!kept.end_tick) {
        kept.newer = emitters_.checkpoint(id);
    }
    reviews_.emplace(kept.end_tick.value_or(next_tick_ + interval(kept.start)), id);
}

std::vector<Frame> History::catch_up() const {
    std::map<Tick, std::vector<Entry>> entries;
    if (!defines_.empty()) {
        entries[0].assign(defines_.begin(), defines_.end());
    }
    std::map<Id, Tick> followed_since;
    for (const auto& [id, kept] : kept_) {
        entries[kept.start_tick].emplace_back(kept.start);
        if (kept.stop_tick) {
            entries[*kept.stop_tick].emplace_back(Stop{id});
        }
        Tick& since = followed_since.try_emplace(kept.start.anchor, kept.start_tick).first->second;
        since = std::min(since, kept.start_tick);
    }
    // A tick's last sample is the one that counts, so moves can follow all of its starts.
    for (const auto& [anchor, path] : paths_) {
        for (const auto& [tick, place] : path.samples) {
            if (tick >= followed_since.at(anchor)) {
                entries[tick].emplace_back(Move{anchor, place});
            }
        }
    }
    std::vector<Frame> frames;
    frames.reserve(entries.size());
    for (auto& [tick, list] : entries) {
        frames.push_back({tick, std::move(list)});
    }
    return frames;
}

std::size_t History::size() const {
    std::size_t total = kept_.size();
    for (const auto& [anchor, path] : paths_) {
        total += path.samples.size();
    }
    return total;
}

} // namespace sparkwire

// Where a client draws everyone: its own player ahead of the server, and the others a little behind.
#pragma once

#include "connection.hpp"

class Forecast {
public:
    [[nodiscard]] bool has_begun() const { return !snapshots_.empty(); }
    [[nodiscard]] const Snapshot& latest() const { return snapshots_.back(); }
    [[nodiscard]] const std::deque<Input>& unacknowledged() const { return inputs_; }

    /// The fractional tick at which the others are drawn.
    [[nodiscard]] double tick() const { return tick_; }

    void add(const Snapshot& snapshot) {
        if (snapshot.players.contains(snapshot.you) && (!has_begun() || snapshot.tick > latest().tick)) {
            snapshots_.push_back(snapshot);
            std::erase_if(inputs_, [&](const Input& input) { return input.number <= snapshot.last_input; });
        }
    }

    void add(const Input& input) { inputs_.push_back(input); }

    /// Steers towards a few ticks behind the latest snapshot, and never goes back.
    void pass(double ticks) {
        const double error = latest().tick - ticks_behind - tick_;
        tick_ += error > tick_rate / 2.0 ? error : ticks * std::clamp(1 + error / 20, 0.5, 1.5);
        while (snapshots_.size() > 1 && snapshots_[1].tick <= tick_) {
            snapshots_.pop_front();
        }
    }

    [[nodiscard]] Players players() const {
        const Snapshot& from = snapshots_.front();
        const Snapshot& to = snapshots_[snapshots_.size() > 1 ? 1 : 0];
        const double share = std::clamp((tick_ - from.tick) / std::max(to.tick - from.tick, 1U), 0.0, 1.0);
        Players players = from.players;
        for (auto& [id, player] : players) {
            const auto next = to.players.find(id);
            if (next != to.players.end() && length(next->second.at - player.at) < longest_stride) {
                player.at += (next->second.at - player.at) * static_cast<float>(share);
            }
        }
        Player& own = players[latest().you] = latest().players.at(latest().you);
        for (const Input& input : inputs_) {
            walk(own, input);
        }
        return players;
    }

private:
    static constexpr double ticks_behind = 5;
    static constexpr float longest_stride = 3; ///< blocks; a player who goes farther has respawned

    std::deque<Snapshot> snapshots_;
    std::deque<Input> inputs_;
    double tick_ = 0;
};

// All that a world's stream says as of its last tick: what a checkpoint is made from, and a successor too.
#pragma once

#include "server/cluster/passage.hpp"
#include "shared/history/history.hpp"

namespace sparkwire {

class Replica {
public:
    /// `assets` are as for a `History`.
    Replica(const Assets& assets, Opening opening) : opening_(std::move(opening)), history_(assets) {}

    /// Takes a checkpoint, or the ticks that follow.
    void record(const Passage& passage);

    /// There must have been a tick.
    [[nodiscard]] Passage checkpoint() const;

    [[nodiscard]] std::optional<Tick> tick() const { return history_.tick(); }
    [[nodiscard]] const Opening& opening() const { return opening_; }

private:
    Opening opening_;
    History history_;
    std::vector<Entry> defines_; ///< all of them, since a successor must not give their numbers again
    Memos memos_;
};

} // namespace sparkwire

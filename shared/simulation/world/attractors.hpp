// The attractors of every world, with as much of their past as particles may need.
#pragma once

#include "shared/simulation/world/tracks.hpp"

namespace sparkwire {

class Attractors : public Tracks<Attractor> {
public:
    /// Replaces `open` with those that are open at `tick`.
    void list_open(Tick tick, std::vector<const Attractor*>& open) const;
};

/// Sums accelerations in whole numbers, so that their order does not matter.
class Pull {
public:
    /// `towards` leads from the particle to the attractor, in blocks.
    void add(const Attractor& attractor, const Position& towards);

    [[nodiscard]] float along(std::size_t axis) const;

private:
    std::array<std::int64_t, 3> sum_{};
};

} // namespace sparkwire

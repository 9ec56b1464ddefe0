// Answers the questions that programs put to the world, as it was at one tick.
#pragma once

#include "shared/engine/machine.hpp"
#include "shared/world/block_reader.hpp"
#include "shared/world/environment.hpp"

namespace sparkwire {

class Probe {
public:
    /// `environment` must outlive this. Null is an empty one.
    explicit Probe(const Environment* environment);

    void go_to(Tick tick);

    /// Points in the question and the answer are from the lowest corner of `origin`.
    Answer answer(Op op, NameKey world, const Cell& origin, const Question& question);

    [[nodiscard]] std::size_t open_attractors(NameKey world) const;

private:
    using Triple = std::array<float, 3>;

    Answer medium(NameKey world, const Cell& origin, const Triple& point);
    [[nodiscard]] Answer pull(NameKey world, const Cell& origin, const Triple& point, Lane channels) const;
    Answer rubble(NameKey world, const Cell& origin, const Triple& point, const std::array<Lane, 3>& which);

    const Environment& environment_;
    Tick tick_ = 0;
    BlockReader blocks_;
    BlockReader uncarved_;
    std::vector<const Attractor*> attractors_;
    std::vector<NameKey> attractor_worlds_;
    std::optional<std::pair<NameKey, Ball>> crater_; ///< the last one asked about in this tick
    std::vector<Cell> crater_surface_;
};

} // namespace sparkwire

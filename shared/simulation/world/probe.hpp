// Answers the questions that programs put to the world, as it was at one tick.
//
// A probe has its own caches and only reads its environment, so each thread can have one over the same.
#pragma once

#include "shared/simulation/world/environment.hpp"
#include "shared/simulation/world/sweep_screen.hpp"

namespace sparkwire {

class Probe {
public:
    /// `environment` must outlive this. Null is an empty one.
    Probe(const Environment* environment, const Kernels& kernels);

    void go_to(Tick tick);

    /// Points in a question and its answer are from the lowest corner of its origin.
    void answer(NameKey world, const Origins& origins, const Questions& questions, AudienceScope scope = 0);

    /// Some open attractor acts on one scope alone.
    [[nodiscard]] bool has_scopes() const { return has_scopes_; }

    [[nodiscard]] std::size_t open_attractors(NameKey world) const;

private:
    using Triple = std::array<float, 3>;
    using Answer = std::array<float, 7>;

    void answer_sweeps(NameKey world, const Origins& origins, const Questions& questions);
    void answer_media(NameKey world, const Origins& origins, const Questions& questions);
    void answer_pulls(NameKey world, const Origins& origins, const Questions& questions, AudienceScope scope);
    Answer rubble(NameKey world, const Cell& origin, const Triple& point, const std::array<Lane, 3>& which);

    const Environment& environment_;
    const Kernels& kernels_;
    Tick tick_ = 0;
    bool has_scopes_ = false;
    BlockReader blocks_;
    std::unique_ptr<BlockReader> uncarved_; ///< once something has asked for rubble
    std::unique_ptr<SweepScreen> screen_;   ///< once something has collided
    std::vector<const Attractor*> attractors_;
    std::vector<NameKey> attractor_worlds_;
    std::vector<const Attractor*> pulling_;          ///< those that can act on the rows being answered
    std::optional<std::pair<NameKey, Ball>> crater_; ///< the last one asked about in this tick
    std::vector<Cell> crater_surface_;
};

} // namespace sparkwire

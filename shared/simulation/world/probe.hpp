// Answers the questions that programs put to the world, as it was at one tick.
//
// A probe has its own caches and only reads its environment, so each thread can have one over the same.
#pragma once

#include "shared/simulation/world/environment.hpp"
#include "shared/simulation/world/floor_screen.hpp"
#include "shared/simulation/world/sweep_screen.hpp"

namespace sparkwire {

class Probe {
public:
    /// `environment` must outlive this. Null is an empty one.
    Probe(const Environment* environment, const Kernels& kernels);

    void go_to(Tick tick);

    /// Points in a question and its answer are from the lowest corner of its origin.
    void answer(NameKey world, const Origins& origins, const Questions& questions, AudienceScope scope = 0);

    /// The answer to such a question may depend on the scope.
    [[nodiscard]] bool minds_scopes(Op op) {
        return op == Op::pull ? has_scopes_ : op == Op::collide && colliders().has_scopes();
    }

    [[nodiscard]] bool has_colliders() { return !colliders().is_empty(); }

    [[nodiscard]] std::size_t open_attractors(NameKey world) const;

private:
    using Triple = std::array<float, 3>;
    using Answer = std::array<float, 7>;

    ColliderIndex& colliders();
    void answer_sweeps(NameKey world, const Origins& origins, const Questions& questions);
    void amend_for_colliders(NameKey world, const Origins& origins, const Questions& questions,
                             AudienceScope scope);
    void answer_touches(NameKey world, const Origins& origins, const Questions& questions);
    void answer_media(NameKey world, const Origins& origins, const Questions& questions);
    void answer_pulls(NameKey world, const Origins& origins, const Questions& questions, AudienceScope scope);
    Answer rubble(NameKey world, const Cell& origin, const Triple& point, const std::array<Lane, 3>& which);

    const Environment& environment_;
    const Kernels& kernels_;
    Tick tick_ = 0;
    bool has_scopes_ = false; ///< some open attractor acts on one scope alone
    BlockReader blocks_;
    std::unique_ptr<BlockReader> uncarved_;     ///< once something has asked for rubble
    std::unique_ptr<SweepScreen> screen_;       ///< once something has collided
    std::unique_ptr<FloorScreen> floor_screen_; ///< once something has collided among colliders
    std::vector<PosedCollider> open_colliders_;
    ColliderIndex colliders_;
    bool has_listed_colliders_ = false; ///< those of this tick
    std::vector<const Attractor*> attractors_;
    std::vector<NameKey> attractor_worlds_;
    std::vector<const Attractor*> pulling_;          ///< those that can act on the rows being answered
    std::optional<std::pair<NameKey, Ball>> crater_; ///< the last one asked about in this tick
    std::vector<Cell> crater_surface_;
};

} // namespace sparkwire

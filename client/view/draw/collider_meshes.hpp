// Colliders as triangles to draw.
#pragma once

#include "client/view/warning_handler.hpp"
#include "shared/simulation/world/posed_collider.hpp"
#include "sparkwire/sprite.hpp"

#include <map>

namespace sparkwire {

class Interest;
class Simulation;

/// Replaces `colliders` with those of one world, at the last tick that `simulation` has run. With an
/// `interest`, it takes only those that are addressed to that viewer.
void list_colliders(const Simulation& simulation, NameKey world, const Interest* interest,
                    std::vector<PosedCollider>& colliders);

/// Places a collider's model, `fraction` of the way from the previous tick to the last.
Sprite sprite_of(const PosedCollider& collider, float fraction, const Position& eye);

class ColliderMeshes {
public:
    explicit ColliderMeshes(std::size_t most_vertices = limits::block_vertices)
        : most_vertices_(most_vertices) {}

    /// Returns the materials of `colliders`, in their order, and forgets all others. A model is in blocks, in
    /// its collider's own axes. Colliders beyond `most_vertices` in all are left out. It allocates only for
    /// shapes and surfaces that are new.
    std::span<const Material* const> update(std::span<const PosedCollider> colliders, WarningHandler warn);

private:
    struct Built {
        Material material;
        std::shared_ptr<const MeshTree> piece; ///< so that no other takes its address
        bool is_used = false;
    };

    std::size_t most_vertices_;
    bool has_warned_ = false;
    /// By piece, and by a hash of the solid and the surfaces.
    std::map<std::pair<const MeshTree*, std::uint64_t>, Built> built_;
    std::vector<const Material*> materials_;
};

} // namespace sparkwire

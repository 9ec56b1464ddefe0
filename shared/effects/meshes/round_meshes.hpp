// The built-in meshes that go round the y axis. Each is 1 across, with its centre at the origin.
//
// A texture is seen the right way round from outside, and on a ring from above: u runs round the axis, and v
// from the top to the bottom, or from a ring's outer rim to its inner.
#pragma once

#include "shared/effects/meshes/particle_mesh.hpp"

namespace sparkwire {

/// The part of a full turn that a mesh covers. Its middle is towards -z.
struct MeshArc {
    float degrees = 360;
    std::uint32_t segments = 32;
};

/// Each radius is a fraction of the full one.
ParticleMesh ring_mesh(const MeshArc& arc, float inner);
ParticleMesh cylinder_mesh(const MeshArc& arc, float top, float bottom, bool has_caps);
ParticleMesh sphere_mesh(const MeshArc& arc);

} // namespace sparkwire

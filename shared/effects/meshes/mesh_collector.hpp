// What the readers of mesh files give their triangles to.
#pragma once

#include "shared/simulation/world/double3.hpp"
#include "sparkwire/material.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

namespace sparkwire {

struct MeshCorner {
    std::uint32_t vertex = 0;               ///< among those that have been added
    std::optional<std::array<float, 2>> uv; ///< from the texture's top left
    std::optional<Double3> normal;          ///< of any length
};

/// Each function throws an Error that names the cause, but no place.
class MeshCollector {
public:
    virtual ~MeshCollector() = default;

    /// If not, a reader leaves out colours, uvs and normals, and does not mind faults in them.
    [[nodiscard]] virtual bool is_for_particles() const = 0;

    virtual void add_vertex(const Position& vertex, const Tint& color) = 0;
    [[nodiscard]] virtual std::size_t vertex_count() const = 0;

    /// As it is kept, in any unit.
    [[nodiscard]] virtual Double3 vertex(std::uint32_t index) const = 0;

    /// For the triangles that follow.
    virtual void use_material(const std::string& name) = 0;

    virtual void add_triangle(const std::array<MeshCorner, 3>& corners) = 0;

    /// Refuses early what `add_triangle` would refuse later.
    virtual void require_room(std::size_t more_triangles) const = 0;
};

/// The nearest byte to a share from 0 to 1.
inline std::uint8_t color_byte(double share) {
    return share > 0 ? static_cast<std::uint8_t>(std::lround(std::min(share, 1.0) * 255)) : 0;
}

} // namespace sparkwire

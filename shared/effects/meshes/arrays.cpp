#include "shared/effects/meshes/arrays.hpp"

#include "shared/effects/meshes/mesh_builder.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Calls `add` with each index below `count`, and adds that index to any Error.
template <class Add>
void add_each(std::string_view what, std::size_t count, const Add& add) {
    for (std::uint32_t i = 0; i < count; ++i) {
        try {
            add(i);
        } catch (const Error& error) {
            throw Error(fmt::format("{} {}: {}", what, i, error.what()));
        }
    }
}

/// The same for the triangles or squares of `shape`, each with its material.
template <class Shape, class Add>
void add_faces(MeshBuilder& builder, const Shape& shape, std::string_view what, std::size_t count,
               const Add& add) {
    const std::vector<std::uint32_t>& indices = shape.material_indices;
    const std::size_t given = indices.empty() ? shape.materials.size() : indices.size();
    if (given != 0 && given != count) {
        throw Error(fmt::format(R"("{}" must have one item for each {}: {}, not {})",
                                indices.empty() ? "materials" : "material_indices", what, count, given));
    }
    add_each(what, count, [&](std::uint32_t i) {
        if (given != 0) {
            const std::uint32_t material = indices.empty() ? i : indices[i];
            if (material >= shape.materials.size()) {
                throw Error(fmt::format("there is no material {} among the {}, which count from 0", material,
                                        shape.materials.size()));
            }
            builder.use_material(shape.materials[material]);
        }
        add(i);
    });
}

} // namespace

TriangleMesh triangles_of(const MeshShape& shape) {
    const bool is_indexed = !shape.triangles.empty();
    if (!is_indexed && shape.vertices.size() % 3 != 0) {
        throw Error(fmt::format(R"(without "triangles", "vertices" must come in threes, but there are {})",
                                shape.vertices.size()));
    }
    const std::size_t count = is_indexed ? shape.triangles.size() : shape.vertices.size() / 3;
    MeshBuilder builder;
    builder.require_room(count);
    add_each("vertex", shape.vertices.size(),
             [&](std::uint32_t i) { builder.add_vertex(shape.vertices[i], {}); });
    add_faces(builder, shape, "triangle", count, [&](std::uint32_t i) {
        builder.add_indices(is_indexed ? shape.triangles[i] : std::array{3 * i, 3 * i + 1, 3 * i + 2});
    });
    return builder.take();
}

TriangleMesh triangles_of(const HeightfieldShape& shape) {
    const std::size_t rows = shape.columns == 0 ? 0 : shape.heights.size() / shape.columns;
    if (rows < 2 || shape.columns < 2 || rows * shape.columns != shape.heights.size()) {
        throw Error(fmt::format(
            "a heightfield needs at least 2 whole rows and 2 columns, not {} heights in {} columns",
            shape.heights.size(), shape.columns));
    }
    if (!(shape.spacing[0] > 0 && shape.spacing[1] > 0)) {
        throw Error(
            fmt::format(R"("spacing" must be above 0, not [{}, {}])", shape.spacing[0], shape.spacing[1]));
    }
    const std::size_t squares = (rows - 1) * (shape.columns - 1);
    MeshBuilder builder;
    builder.require_room(2 * squares);
    const auto columns = static_cast<std::uint32_t>(shape.columns);
    add_each("height", shape.heights.size(), [&](std::uint32_t i) {
        const std::uint32_t row = i / columns;
        builder.add_vertex({i % columns * shape.spacing[0], shape.heights[i], row * shape.spacing[1]}, {});
    });
    add_faces(builder, shape, "square", squares, [&](std::uint32_t square) {
        const std::uint32_t first = square + square / (columns - 1);
        builder.add_indices({first, first + columns, first + columns + 1});
        builder.add_indices({first, first + columns + 1, first + 1});
    });
    return builder.take();
}

} // namespace sparkwire

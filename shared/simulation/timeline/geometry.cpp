#include "shared/simulation/timeline/geometry.hpp"

#include "shared/simulation/text/bytes.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/varint.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

void require_of_piece(bool holds) {
    if (!holds) {
        throw Error("a number is out of range");
    }
}

std::size_t read_piece_count(VarintReader& reader, std::size_t least, std::size_t most) {
    const std::uint64_t count = reader.varint();
    require_of_piece(count >= least && count <= most);
    return static_cast<std::size_t>(count);
}

} // namespace

ShapeBounds TriangleMesh::bounds() const {
    ShapeBounds bounds = vertices.empty() ? ShapeBounds() : ShapeBounds{vertices[0], vertices[0]};
    for (const ShapePoint& vertex : vertices) {
        bounds.include(vertex);
    }
    return bounds;
}

Bytes encode(const TriangleMesh& piece) {
    Bytes bytes;
    put_varint(bytes, piece.materials.size());
    for (const std::string& name : piece.materials) {
        put_varint(bytes, name.size());
        bytes.insert(bytes.end(), name.begin(), name.end());
    }
    put_varint(bytes, piece.vertices.size());
    ShapePoint before{};
    for (const ShapePoint& vertex : piece.vertices) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            put_difference(bytes, static_cast<std::uint64_t>(before[axis]),
                           static_cast<std::uint64_t>(vertex[axis]));
        }
        before = vertex;
    }
    put_varint(bytes, piece.triangles.size());
    std::uint32_t highest = 0;
    for (const MeshTriangle& triangle : piece.triangles) {
        for (const std::uint32_t corner : triangle.corners) {
            put_difference(bytes, highest, corner);
            highest = std::max(highest, corner);
        }
    }
    for (std::size_t i = 0; piece.materials.size() > 1 && i < piece.triangles.size(); ++i) {
        put_varint(bytes, piece.triangles[i].material);
    }
    return bytes;
}

TriangleMesh decode_mesh(ByteSpan bytes) try {
    constexpr auto furthest = static_cast<std::int64_t>(limits::shape_coordinate * shape_steps_per_block);
    VarintReader reader(bytes);
    TriangleMesh piece;
    // Nothing is reserved from a count, so that a few bytes cannot claim much memory.
    for (std::size_t left = read_piece_count(reader, 1, limits::piece_triangles); left != 0; --left) {
        piece.materials.emplace_back(as_text(reader.take(read_piece_count(reader, 0, limits::name_bytes))));
        if (!is_name(piece.materials.back())) {
            throw Error("a material's name is not UTF-8");
        }
    }
    ShapePoint vertex{};
    for (std::size_t left = read_piece_count(reader, 1, 3 * limits::piece_triangles); left != 0; --left) {
        for (std::int32_t& steps : vertex) {
            const auto moved =
                static_cast<std::int64_t>(static_cast<std::uint64_t>(steps) + reader.difference());
            require_of_piece(moved >= -furthest && moved <= furthest);
            steps = static_cast<std::int32_t>(moved);
        }
        piece.vertices.push_back(vertex);
    }
    std::uint32_t highest = 0;
    for (std::size_t left = read_piece_count(reader, 1, limits::piece_triangles); left != 0; --left) {
        for (std::uint32_t& corner : piece.triangles.emplace_back().corners) {
            const std::uint64_t index = highest + reader.difference();
            require_of_piece(index < piece.vertices.size());
            corner = static_cast<std::uint32_t>(index);
            highest = std::max(highest, corner);
        }
    }
    for (std::size_t i = 0; piece.materials.size() > 1 && i < piece.triangles.size(); ++i) {
        piece.triangles[i].material =
            static_cast<std::uint32_t>(read_piece_count(reader, 0, piece.materials.size() - 1));
    }
    if (!reader.done()) {
        throw Error("bytes follow its end");
    }
    return piece;
} catch (const Error& error) {
    throw Error(std::string("a piece of a mesh is damaged: ") + error.what());
}

} // namespace sparkwire

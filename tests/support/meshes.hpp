// Meshes for tests, and what to measure them by.
#pragma once

#include "shared/effects/meshes/encoded_mesh.hpp"
#include "shared/simulation/world/transform.hpp"
#include "sparkwire/geometry.hpp"
#include "tests/support/seeded_random.hpp"

#include <cmath>
#include <cstring>
#include <map>

namespace sparkwire::test {

/// In blocks.
struct MeshMeasures {
    std::size_t triangles = 0;
    double area = 0;
    std::map<std::string, double> area_of_material;
    AlignedBox box{{1e9, 1e9, 1e9}, {-1e9, -1e9, -1e9}};

    explicit MeshMeasures(const EncodedMesh& mesh) {
        for (const EncodedPiece& encoded : *mesh) {
            const TriangleMesh piece = decode_mesh(*encoded.asset.bytes);
            for (const auto& [corners, material] : piece.triangles) {
                const Double3 a = in_blocks(piece.vertices[corners[0]]);
                const Double3 b = in_blocks(piece.vertices[corners[1]]);
                const Double3 c = in_blocks(piece.vertices[corners[2]]);
                const Double3 normal = cross(b - a, c - a);
                ++triangles;
                area += std::sqrt(dot(normal, normal)) / 2;
                area_of_material[piece.materials[material]] += std::sqrt(dot(normal, normal)) / 2;
                box = box | AlignedBox::between(a, b) | AlignedBox{c, c};
            }
        }
    }

    /// The lowest corner, and then the highest.
    [[nodiscard]] std::vector<double> corners() const {
        return {box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z};
    }
};

/// Two triangles for each of `side` by `side` squares of one block, at heights from 0 to 1.
inline MeshShape rough_ground(std::uint32_t side, std::uint64_t seed = 1) {
    SeededRandom rng(seed);
    MeshShape ground;
    for (std::uint32_t z = 0; z <= side; ++z) {
        for (std::uint32_t x = 0; x <= side; ++x) {
            const auto here = static_cast<std::uint32_t>(ground.vertices.size());
            ground.vertices.push_back({1.0 * x, rng.below(1000) / 1000.0, 1.0 * z});
            if (x < side && z < side) {
                ground.triangles.push_back({here, here + side + 1, here + side + 2});
                ground.triangles.push_back({here, here + side + 2, here + 1});
            }
        }
    }
    return ground;
}

inline std::string obj_text(const MeshShape& mesh) {
    std::string text;
    for (const auto& [x, y, z] : mesh.vertices) {
        text += "v " + std::to_string(x) + " " + std::to_string(y) + " " + std::to_string(z) + "\n";
    }
    for (const auto& [a, b, c] : mesh.triangles) {
        text +=
            "f " + std::to_string(a + 1) + " " + std::to_string(b + 1) + " " + std::to_string(c + 1) + "\n";
    }
    return text;
}

template <class Number>
std::string raw_numbers(const std::vector<Number>& numbers) {
    std::string bytes(numbers.size() * sizeof(Number), 0);
    std::memcpy(bytes.data(), numbers.data(), bytes.size());
    return bytes;
}

inline std::string glb_file(std::string json, std::string buffer) {
    json.resize((json.size() + 3) / 4 * 4, ' ');
    buffer.resize((buffer.size() + 3) / 4 * 4);
    const auto word = [](std::size_t number) {
        return raw_numbers<std::uint32_t>({static_cast<std::uint32_t>(number)});
    };
    return "glTF" + word(2) + word(28 + json.size() + buffer.size()) + word(json.size()) + "JSON" + json +
           word(buffer.size()) + "BIN" + '\0' + buffer;
}

/// A glTF file with one rectangle, 2 along x and 1 along y from the origin, unless its members are changed.
struct GltfSample {
    std::string buffer = raw_numbers<float>({0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 1, 0}) +
                         raw_numbers<std::uint16_t>({0, 1, 2, 0, 2, 3});
    std::map<std::string, std::string> members{
        {"bufferViews",
         R"([{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}])"},
        {"accessors", R"([{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                          {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}])"},
        {"meshes", R"([{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}])"},
        {"materials", R"([{"name": "steel"}])"},
        {"nodes", R"([{"mesh": 0}])"},
        {"scenes", R"([{"nodes": [0]}])"}};

    [[nodiscard]] std::string json(const std::string& uri = "") const {
        std::string text = R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": )" +
                           std::to_string(buffer.size()) + (uri.empty() ? "" : R"(, "uri": ")" + uri + '"') +
                           "}]";
        for (const auto& [key, value] : members) {
            text.append(", \"").append(key).append("\": ").append(value);
        }
        return text + "}";
    }
    [[nodiscard]] std::string glb() const { return glb_file(json(), buffer); }
};

} // namespace sparkwire::test

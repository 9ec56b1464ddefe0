// Reads a glTF or GLB file with tinygltf, and collects the triangles of its scene.
#include "shared/effects/meshes/gltf_checks.hpp"
#include "shared/effects/meshes/mesh_files.hpp"
#include "shared/simulation/engine/machine.hpp"
#include "shared/simulation/text/bytes.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/world/double3.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <fstream> // which the library uses, and leaves out under TINYGLTF_NO_FS

// With no name, the library's namespace is private to this file, and cannot clash with a game's own copy.
#define tinygltf
#define TINYGLTF_IMPLEMENTATION
#define TINYGLTF_NO_FS
#define TINYGLTF_NO_INCLUDE_JSON
#define TINYGLTF_NO_EXTERNAL_IMAGE
#define TINYGLTF_NO_STB_IMAGE
#define TINYGLTF_NO_STB_IMAGE_WRITE
#include <tiny_gltf.h>

#include <cstring>
#include <numeric>
#include <optional>
#include <set>

namespace sparkwire {
namespace {

template <class Callbacks>
Callbacks callbacks_for(const ReadBeside& read_beside) {
    Callbacks callbacks{};
    callbacks.user_data = const_cast<ReadBeside*>(&read_beside);
    callbacks.FileExists = [](const std::string& /*path*/, void* /*read*/) { return true; };
    callbacks.ExpandFilePath = [](const std::string& path, void* /*read*/) { return path; };
    callbacks.ReadWholeFile = [](Bytes* bytes, std::string* /*error*/, const std::string& path, void* read) {
        *bytes = (*static_cast<const ReadBeside*>(read))(path);
        return true;
    };
    // Later releases of the library insist on these.
    callbacks.WriteWholeFile = [](std::string*, const std::string&, const Bytes&, void*) { return false; };
    if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
        callbacks.GetFileSizeInBytes = [](std::size_t* size, std::string*, const std::string&, void*) {
            *size = 1; // `read_beside` keeps the limit
            return true;
        };
    }
    return callbacks;
}

tinygltf::Model load_gltf(ByteSpan content, const ReadBeside& read_beside) {
    tinygltf::TinyGLTF loader;
    loader.SetFsCallbacks(callbacks_for<tinygltf::FsCallbacks>(read_beside));
    loader.SetImageLoader([](tinygltf::Image*, int, std::string*, std::string*, int, int,
                             const unsigned char*, int, void*) { return true; },
                          nullptr);
    tinygltf::Model model;
    std::string error;
    std::string warning;
    const auto size = static_cast<unsigned>(content.size());
    if (!(is_glb(content)
              ? loader.LoadBinaryFromMemory(&model, &error, &warning, content.data(), size)
              : loader.LoadASCIIFromString(&model, &error, &warning, as_text(content).data(), size, ""))) {
        std::ranges::replace(error, '\n', ' ');
        error.erase(error.find_last_not_of(". ") + 1);
        throw Error("it is damaged: " + printable(shortened(error, 200)));
    }
    return model;
}

template <class Item>
const Item& gltf_item(const std::vector<Item>& items, int index, std::string_view what) {
    if (index < 0 || index >= std::ssize(items)) {
        throw Error(fmt::format("there is no {} {}", what, index));
    }
    return items[static_cast<std::size_t>(index)];
}

/// Elements of a buffer view, each of some numbers.
class GltfElements {
public:
    GltfElements(const tinygltf::Model& model, int view_index, std::size_t offset, std::size_t count,
                 int type, std::size_t numbers)
        : type_(type),
          width_(type == TINYGLTF_COMPONENT_TYPE_FLOAT || type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT ? 4
                 : type >= TINYGLTF_COMPONENT_TYPE_SHORT                                               ? 2
                                                                                                       : 1) {
        const tinygltf::BufferView& view = gltf_item(model.bufferViews, view_index, "buffer view");
        const Bytes& buffer = gltf_item(model.buffers, view.buffer, "buffer").data;
        const std::size_t size = numbers * width_;
        stride_ = view.byteStride != 0 ? view.byteStride : size;
        if (view.byteOffset + view.byteLength > buffer.size() || offset > view.byteLength ||
            size > view.byteLength - offset || count - 1 > (view.byteLength - offset - size) / stride_) {
            throw Error(fmt::format("buffer view {} is too short for {} elements", view_index, count));
        }
        first_ = &buffer[view.byteOffset + offset];
    }

    [[nodiscard]] double at(std::size_t element, std::size_t number, bool normalized = false) const {
        const auto read = [&](auto value) {
            std::memcpy(&value, first_ + element * stride_ + number * width_, sizeof(value));
            const double most = std::numeric_limits<decltype(value)>::max();
            return normalized && sizeof(value) < 4 ? std::max(value / most, -1.0)
                                                   : static_cast<double>(value);
        };
        switch (type_) {
        case TINYGLTF_COMPONENT_TYPE_BYTE:
            return read(std::int8_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
            return read(std::uint8_t{});
        case TINYGLTF_COMPONENT_TYPE_SHORT:
            return read(std::int16_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
            return read(std::uint16_t{});
        case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
            return read(std::uint32_t{});
        case TINYGLTF_COMPONENT_TYPE_FLOAT:
            return read(float{});
        default:
            throw Error(fmt::format("\"componentType\" cannot be {}", type_));
        }
    }

private:
    int type_;
    std::size_t width_;
    std::size_t stride_ = 0;
    const std::uint8_t* first_ = nullptr;
};

/// Reads only the elements that are asked for, since many primitives may share one large accessor.
class GltfAccessor {
public:
    GltfAccessor(const tinygltf::Model& model, int index, std::size_t numbers)
        : accessor_(gltf_item(model.accessors, index, "accessor")) {
        constexpr std::array types{TINYGLTF_TYPE_SCALAR, TINYGLTF_TYPE_VEC2, TINYGLTF_TYPE_VEC3,
                                   TINYGLTF_TYPE_VEC4};
        if (accessor_.type != types[numbers - 1]) {
            throw Error(fmt::format("accessor {} must be a {}", index,
                                    numbers == 1 ? "SCALAR" : fmt::format("VEC{}", numbers)));
        }
        if (accessor_.bufferView >= 0 && size() != 0) {
            dense_.emplace(model, accessor_.bufferView, accessor_.byteOffset, size(), accessor_.componentType,
                           numbers);
        }
        if (const auto& sparse = accessor_.sparse; sparse.isSparse) {
            const auto count = static_cast<std::size_t>(sparse.count);
            sparse_ = {count,
                       {model, sparse.indices.bufferView, static_cast<std::size_t>(sparse.indices.byteOffset),
                        count, sparse.indices.componentType, 1},
                       {model, sparse.values.bufferView, static_cast<std::size_t>(sparse.values.byteOffset),
                        count, accessor_.componentType, numbers}};
        }
    }

    [[nodiscard]] std::size_t size() const { return accessor_.count; }

    [[nodiscard]] double at(std::size_t element, std::size_t number) const {
        for (std::size_t low = 0, high = sparse_ ? sparse_->count : 0;
             sparse_ && low < high;) { // its indices rise
            const std::size_t middle = (low + high) / 2;
            const double index = sparse_->indices.at(middle, 0);
            if (index == static_cast<double>(element)) {
                return sparse_->values.at(middle, number, accessor_.normalized);
            }
            index < static_cast<double>(element) ? low = middle + 1 : high = middle;
        }
        return dense_ ? dense_->at(element, number, accessor_.normalized) : 0;
    }

    [[nodiscard]] Double3 vector_at(std::size_t element) const {
        return {at(element, 0), at(element, 1), at(element, 2)};
    }

private:
    struct Sparse {
        std::size_t count;
        GltfElements indices;
        GltfElements values;
    };

    const tinygltf::Accessor& accessor_;
    std::optional<GltfElements> dense_;
    std::optional<Sparse> sparse_;
};

/// A node's matrix, by its columns.
struct NodeMatrix {
    std::array<Double3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Double3 origin;

    [[nodiscard]] Double3 turned(const Double3& own) const {
        return axes[0] * own.x + axes[1] * own.y + axes[2] * own.z;
    }
    [[nodiscard]] bool mirrors() const { return dot(cross(axes[0], axes[1]), axes[2]) < 0; }

    /// It stays square to its surface under any scale.
    [[nodiscard]] Double3 turned_normal(const Double3& own) const {
        const NodeMatrix cofactors{
            {cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])}};
        return cofactors.turned(own) * (mirrors() ? -1 : 1);
    }
    NodeMatrix operator*(const NodeMatrix& child) const {
        return {{turned(child.axes[0]), turned(child.axes[1]), turned(child.axes[2])},
                turned(child.origin) + origin};
    }
};

// `check_gltf` has seen to the lengths of these lists.
NodeMatrix matrix_of_node(const tinygltf::Node& node) {
    const auto three = [](const std::vector<double>& list, std::size_t first = 0) {
        return Double3{list[first], list[first + 1], list[first + 2]};
    };
    if (!node.matrix.empty()) {
        return {{three(node.matrix), three(node.matrix, 4), three(node.matrix, 8)}, three(node.matrix, 12)};
    }
    NodeMatrix matrix{.origin = node.translation.empty() ? Double3() : three(node.translation)};
    for (std::size_t i = 0; i < 3; ++i) {
        Double3& axis = matrix.axes[i];
        if (!node.rotation.empty()) {
            const Double3 vector = three(node.rotation);
            const Double3 across = cross(vector, axis) * 2;
            axis = axis + across * node.rotation[3] + cross(vector, across);
        }
        axis = axis * (node.scale.empty() ? 1 : node.scale[i]);
    }
    return matrix;
}

/// glTF's colours are linear. The engine's own power gives the same bits everywhere.
double srgb_of_linear(double linear) {
    const Lane base = to_lane(static_cast<float>(std::clamp(linear, 0.0, 1.0)));
    return linear > 0.0031308 ? 1.055 * to_float(evaluate(Op::pow, base, to_lane(1 / 2.4F), 0)) - 0.055
                              : 12.92 * linear;
}

/// The vertices of one primitive.
class GltfVertices {
public:
    GltfVertices(const tinygltf::Model& model, const std::map<std::string, int>& attributes, bool has_looks)
        : positions_(model, attributes.at("POSITION"), 3) {
        for (const auto& [name, index] : attributes) {
            const auto open = [&, &what = name, accessor = index](std::optional<GltfAccessor>& values,
                                                                  std::size_t numbers) {
                if (values.emplace(model, accessor, numbers).size() < size()) {
                    throw Error(fmt::format("{} has fewer elements than POSITION", what));
                }
            };
            if (has_looks && name == "TEXCOORD_0") {
                open(uvs_, 2);
            } else if (has_looks && name == "NORMAL") {
                open(normals_, 3);
            } else if (has_looks && name == "COLOR_0") {
                has_alpha_ = gltf_item(model.accessors, index, "accessor").type == TINYGLTF_TYPE_VEC4;
                open(colors_, has_alpha_ ? 4 : 3);
            }
        }
    }

    [[nodiscard]] std::size_t size() const { return positions_.size(); }

    MeshCorner add(std::size_t index, const NodeMatrix& matrix, MeshCollector& mesh) const {
        Tint color = Vertex().color;
        for (std::size_t i = 0; colors_ && i < (has_alpha_ ? 4 : 3); ++i) {
            const double share = colors_->at(index, i);
            color[i] = color_byte(i == 3 ? share : srgb_of_linear(share));
        }
        MeshCorner corner{static_cast<std::uint32_t>(mesh.vertex_count())};
        const Double3 point = matrix.turned(positions_.vector_at(index)) + matrix.origin;
        mesh.add_vertex({point.x, point.y, point.z}, color);
        if (uvs_) {
            corner.uv = {static_cast<float>(uvs_->at(index, 0)), static_cast<float>(uvs_->at(index, 1))};
        }
        if (normals_) {
            corner.normal = matrix.turned_normal(normals_->vector_at(index));
        }
        return corner;
    }

private:
    GltfAccessor positions_;
    std::optional<GltfAccessor> uvs_;
    std::optional<GltfAccessor> normals_;
    std::optional<GltfAccessor> colors_;
    bool has_alpha_ = false;
};

class GltfScene {
public:
    GltfScene(const tinygltf::Model& model, MeshCollector& mesh) : model_(model), mesh_(mesh) {}

    void collect() {
        for (int mesh = 0; model_.nodes.empty() && mesh < std::ssize(model_.meshes); ++mesh) {
            add_mesh(mesh, {});
        }
        std::vector<std::pair<int, NodeMatrix>> waiting; // each with its parent's matrix
        for (const int root : roots()) {
            waiting.emplace_back(root, NodeMatrix());
        }
        std::vector<bool> is_visited(model_.nodes.size());
        while (!waiting.empty()) {
            const int index = waiting.back().first;
            const tinygltf::Node& node = gltf_item(model_.nodes, index, "node");
            if (is_visited[static_cast<std::size_t>(index)]) {
                throw Error(fmt::format("node {} has two parents, or is its own ancestor", index));
            }
            is_visited[static_cast<std::size_t>(index)] = true;
            const NodeMatrix matrix = waiting.back().second * matrix_of_node(node);
            waiting.pop_back();
            if (node.mesh != -1) {
                add_mesh(node.mesh,
                         node.skin == -1 ? matrix : NodeMatrix()); // glTF lets only joints place a skin
            }
            for (const int child : node.children) {
                waiting.emplace_back(child, matrix);
            }
        }
    }

private:
    [[nodiscard]] std::vector<int> roots() const {
        if (!model_.scenes.empty()) {
            return gltf_item(model_.scenes, std::max(model_.defaultScene, 0), "scene").nodes;
        }
        std::set<int> children;
        for (const tinygltf::Node& node : model_.nodes) {
            children.insert(node.children.begin(), node.children.end());
        }
        std::vector<int> nodes(model_.nodes.size());
        std::iota(nodes.begin(), nodes.end(), 0);
        std::erase_if(nodes, [&](int node) { return children.contains(node); });
        return nodes;
    }

    void add_mesh(int index, const NodeMatrix& matrix) {
        const std::vector<tinygltf::Primitive>& primitives =
            gltf_item(model_.meshes, index, "mesh").primitives;
        for (std::size_t i = 0; i < primitives.size(); ++i) {
            if (++primitives_ + model_.nodes.size() > limits::gltf_instances) {
                throw Error(fmt::format("a scene has a limit of {} nodes and primitives, counting each use",
                                        limits::gltf_instances));
            }
            try {
                add_primitive(primitives[i], matrix);
            } catch (const Error& error) {
                throw Error(fmt::format("meshes[{}].primitives[{}]: {}", index, i, error.what()));
            }
        }
    }

    void add_primitive(const tinygltf::Primitive& primitive, const NodeMatrix& matrix) {
        const int mode = primitive.mode;
        if (!primitive.attributes.contains("POSITION") || mode < TINYGLTF_MODE_TRIANGLES ||
            mode > TINYGLTF_MODE_TRIANGLE_FAN) {
            return;
        }
        const GltfVertices vertices(model_, primitive.attributes, mesh_.is_for_particles());
        const std::optional<GltfAccessor> indices =
            primitive.indices == -1 ? std::nullopt
                                    : std::optional(GltfAccessor(model_, primitive.indices, 1));
        const auto add_corner = [&](std::size_t corner) {
            const double index = indices ? indices->at(corner, 0) : static_cast<double>(corner);
            if (!(index >= 0 && index < static_cast<double>(vertices.size()))) {
                throw Error(fmt::format("there is no vertex {} among the {}", index, vertices.size()));
            }
            return vertices.add(static_cast<std::size_t>(index), matrix, mesh_);
        };
        const std::size_t corners = indices ? indices->size() : vertices.size();
        const std::size_t count =
            mode == TINYGLTF_MODE_TRIANGLES ? corners / 3 : std::max<std::size_t>(corners, 2) - 2;
        mesh_.require_room(count);
        mesh_.use_material(
            primitive.material == -1 ? "" : gltf_item(model_.materials, primitive.material, "material").name);
        // glTF reverses the winding under a matrix that mirrors.
        const std::size_t second = matrix.mirrors() ? 2 : 1;
        for (std::size_t i = 0; i < count; ++i) {
            const std::array<std::size_t, 3> three =
                mode == TINYGLTF_MODE_TRIANGLES        ? std::array{3 * i, 3 * i + 1, 3 * i + 2}
                : mode == TINYGLTF_MODE_TRIANGLE_STRIP ? std::array{i, i + 1 + i % 2, i + 2 - i % 2}
                                                       : std::array{std::size_t{0}, i + 1, i + 2};
            mesh_.add_triangle(
                {add_corner(three[0]), add_corner(three[second]), add_corner(three[3 - second])});
        }
    }

    const tinygltf::Model& model_;
    MeshCollector& mesh_;
    std::size_t primitives_ = 0;
};

} // namespace

void read_gltf_triangles(ByteSpan content, const Location& file, const ReadBeside& read_beside,
                         MeshCollector& mesh) {
    check_gltf(content, file);
    try {
        const tinygltf::Model model = load_gltf(content, read_beside);
        GltfScene(model, mesh).collect();
    } catch (const std::exception& error) { // the library lets the standard ones through
        throw Error(file, error.what());
    }
}

} // namespace sparkwire

#include "shared/effects/meshes/gltf_checks.hpp"

#include "shared/effects/json/fields.hpp"
#include "shared/simulation/text/bytes.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace sparkwire {
namespace {

/// A header of 12 bytes ends with the file's length. Each chunk is its length, its type and its content.
ByteSpan first_glb_chunk(ByteSpan content, const Location& file) {
    const auto require_up_to = [&](std::uint64_t end) {
        if (end > content.size()) {
            throw Error(
                file, fmt::format("it is cut short: it ends at byte {}, and needs {}", content.size(), end));
        }
    };
    const auto length_at = [&](std::size_t offset) {
        require_up_to(offset + 4);
        std::uint32_t length = 0;
        std::memcpy(&length, &content[offset], 4);
        return std::uint64_t{length};
    };
    require_up_to(length_at(8));
    for (std::uint64_t chunk = 12; chunk == 12 || chunk < length_at(8);) {
        chunk += 8 + length_at(chunk);
        require_up_to(chunk);
    }
    return content.subspan(20, length_at(12));
}

std::span<const Json> gltf_list(const Json& object, std::string_view key) {
    const Json* list = object.find(key);
    return list != nullptr ? list->items() : std::span<const Json>();
}

/// Refuses the extensions without which the triangles would be wrong.
void check_gltf_extensions(const Json& root) {
    for (const Json& name : gltf_list(root, "extensionsRequired")) {
        if (name.text().ends_with("_compression")) {
            name.fail(quote(name.text()) + " cannot be read; export the file without compressing its meshes");
        }
    }
    for (const Json& name : gltf_list(root, "extensionsUsed")) {
        if (name.text() == "EXT_mesh_gpu_instancing") {
            name.fail(quote(name.text()) + " cannot be read; export the file with a node for each instance");
        }
    }
}

void check_gltf_buffers(const Json& root) {
    std::vector<std::uint32_t> lengths;
    std::size_t total = 0;
    for (const Json& buffer : gltf_list(root, "buffers")) {
        lengths.push_back(Fields(buffer, "a buffer").need("byteLength").whole(1, UINT32_MAX));
        total += lengths.back();
        if (total > limits::mesh_file_bytes) {
            buffer.fail(fmt::format("the buffers are over the limit of {} MiB",
                                    limits::mesh_file_bytes / limits::mebibyte));
        }
    }
    for (const Json& view : gltf_list(root, "bufferViews")) {
        Fields fields(view, "a buffer view");
        const std::uint32_t buffer = fields.need("buffer").whole(0, UINT32_MAX);
        const Json* offset = fields.find("byteOffset");
        const std::uint64_t start = offset != nullptr ? offset->whole(0, UINT32_MAX) : 0;
        if (buffer >= lengths.size() ||
            start + fields.need("byteLength").whole(1, UINT32_MAX) > lengths[buffer]) {
            view.fail(fmt::format("this buffer view is not within buffer {}", buffer));
        }
    }
}

// An exporter that meets NaN may write null.
void check_gltf_nodes(const Json& root) {
    constexpr std::pair<std::string_view, std::size_t> lists[]{
        {"matrix", 16}, {"translation", 3}, {"rotation", 4}, {"scale", 3}};
    for (const Json& node : gltf_list(root, "nodes")) {
        for (const auto& [key, length] : lists) {
            if (const Json* list = node.find(key)) {
                std::ranges::for_each(list->items(length, length), &Json::number);
            }
        }
    }
}

} // namespace

bool is_glb(ByteSpan content) {
    return as_text(content).starts_with("glTF");
}

void check_gltf(ByteSpan content, const Location& file) {
    const Json root = Json::parse(as_text(is_glb(content) ? first_glb_chunk(content, file) : content), file);
    if (const Json& version = Fields(Fields(root, "a glTF file").need("asset"), "its asset").need("version");
        !version.text().starts_with('2')) {
        version.expected(R"("2.0")");
    }
    check_gltf_extensions(root);
    check_gltf_buffers(root);
    check_gltf_nodes(root);
}

} // namespace sparkwire

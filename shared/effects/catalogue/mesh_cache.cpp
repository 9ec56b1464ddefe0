#include "shared/effects/catalogue/mesh_cache.hpp"

#include "shared/effects/meshes/mesh_builder.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/wording.hpp"

#include <algorithm>

namespace sparkwire {

namespace fs = std::filesystem;

bool is_collider_file(const fs::path& path) {
    return format_by_name(path).read_triangles != nullptr;
}

ReadBeside buffers_beside(Files& files, const Origin& origin, std::vector<fs::path>* buffers) {
    return [&files, origin, buffers](const std::string& path) {
        const std::optional<fs::path> file =
            path.find('\0') == std::string::npos
                ? files.find(origin.file.parent_path() / portable_path(path), origin.root)
                : std::nullopt;
        if (!file) {
            throw Error("there is no buffer " + quote(path) +
                        " beside it, within the same folder of effects");
        }
        if (buffers != nullptr) {
            buffers->push_back(*file);
        }
        return files.read(*file, limits::mesh_file_bytes);
    };
}

EncodedMesh read_collider_file(Files& files, const Origin& origin, std::vector<fs::path>* buffers) {
    const FloatMode mode;
    const Location where = Location::of_file(origin.file.string());
    const auto read = format_by_name(origin.file).read_triangles;
    if (read == nullptr) { // a name that differs only in case can be a link to anything
        throw Error(where, "this is not an .obj, .gltf or .glb file");
    }
    MeshBuilder mesh;
    read(files.read(origin.file, limits::mesh_file_bytes), where, buffers_beside(files, origin, buffers),
         mesh);
    try {
        return encode_in_pieces(mesh.take());
    } catch (const Error& error) {
        throw Error(where, error.what());
    }
}

bool MeshCache::has(const fs::path& file) {
    return find(file).has_value();
}

EncodedMesh MeshCache::mesh(Files& files, const Origin& origin) {
    const Reading reading = find_or_read(files, origin);
    if (!reading.mesh) {
        const std::lock_guard lock(mutex_);
        forget(origin.file);
        throw Error(reading.fault);
    }
    keep(reading);
    return reading.mesh;
}

std::optional<MeshCache::Reading> MeshCache::find(const fs::path& file) {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(readings_, [&](const Reading& each) { return each.paths[0] == file; });
    return found != readings_.end() && found->stamps == stamps_of(found->paths) ? std::optional(*found)
                                                                                : std::nullopt;
}

MeshCache::Reading MeshCache::find_or_read(Files& files, const Origin& origin) {
    if (std::optional<Reading> found = find(origin.file)) {
        return std::move(*found);
    }
    Reading reading{{origin.file}};
    reading.stamps = stamps_of(reading.paths); // first, in case it changes while it is read
    try {
        reading.mesh = read_collider_file(files, origin, &reading.paths);
        for (const EncodedPiece& piece : *reading.mesh) {
            reading.bytes += piece.asset.bytes->size();
        }
    } catch (const Error& error) {
        reading.fault = error.what();
    }
    reading.stamps.merge(stamps_of(reading.paths));
    return reading;
}

void MeshCache::keep(Reading reading) {
    const std::lock_guard lock(mutex_);
    forget(reading.paths[0]);
    std::size_t bytes = reading.bytes;
    readings_.remove_if(
        [&](const Reading& older) { return (bytes += older.bytes) > limits::cached_asset_bytes; });
    readings_.push_front(std::move(reading));
}

void MeshCache::forget(const fs::path& file) {
    readings_.remove_if([&](const Reading& each) { return each.paths[0] == file; });
}

} // namespace sparkwire

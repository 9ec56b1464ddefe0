// The colliders' files that have been read, so that placing one many times reads it once.
#pragma once

#include "shared/effects/assets/stamps.hpp"
#include "shared/effects/catalogue/files.hpp"
#include "shared/effects/meshes/encoded_mesh.hpp"
#include "shared/effects/meshes/mesh_files.hpp"

#include <list>
#include <mutex>

namespace sparkwire {

/// Whether its name is that of an OBJ, glTF or GLB file.
bool is_collider_file(const std::filesystem::path& path);

/// Reads the buffers of the mesh at `origin`, and adds their paths to `buffers`. They must be within
/// `origin.root`.
ReadBeside buffers_beside(Files& files, const Origin& origin,
                          std::vector<std::filesystem::path>* buffers = nullptr);

/// Reads a collider's file, and its `buffers_beside`.
/// Throws an Error that names the file, the place and the cause.
EncodedMesh read_collider_file(Files& files, const Origin& origin,
                               std::vector<std::filesystem::path>* buffers = nullptr);

/// Safe to use from any thread, each with its own `Files`. A file that has changed on the disk is read again.
class MeshCache {
public:
    /// `mesh` would not have to read it.
    [[nodiscard]] bool has(const std::filesystem::path& file);

    /// Keeps the mesh, or else its fault, for `mesh`.
    void prepare(Files& files, const Origin& origin) { keep(find_or_read(files, origin)); }

    /// Throws as `read_collider_file`. A fault is forgotten once it has been thrown, since it may pass.
    EncodedMesh mesh(Files& files, const Origin& origin);

private:
    struct Reading {
        std::vector<std::filesystem::path> paths; ///< the file, and then its buffers
        Stamps stamps;
        EncodedMesh mesh;
        std::string fault;
        std::size_t bytes = 0;
    };

    std::optional<Reading> find(const std::filesystem::path& file);
    Reading find_or_read(Files& files, const Origin& origin);
    void keep(Reading reading);
    void forget(const std::filesystem::path& file);

    std::mutex mutex_;
    std::list<Reading> readings_; ///< from the most recently used
};

} // namespace sparkwire

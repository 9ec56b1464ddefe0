// The table of file formats: how each is recognised, what it holds, and the function that reads it. A new
// importer is a file in this folder and a row in formats.cpp.
#pragma once

#include "shared/effects/import/imported.hpp"
#include "shared/effects/meshes/mesh_files.hpp"

#include <filesystem>

namespace sparkwire {

struct Model;

/// A pack is an archive that is surely meant to hold effects. A mesh is the shape of one particle, or of a
/// collider.
enum class FileKind : std::uint8_t { effect, script, log, model, mesh, archive, pack, other };

/// A row sets the fields for its kind. Each reader throws an Error that names the place and the cause.
struct FileFormat {
    std::string_view extension; ///< in lower case, with its dot
    FileKind kind = FileKind::other;

    // An effect is JSON, and its content tells its format.
    bool allows_repeated_keys = false;
    std::string_view title;                        ///< for messages
    bool (*matches)(const Json&) = nullptr;        ///< even if the effect is faulty
    std::string (*name_in)(const Json&) = nullptr; ///< empty if the file gives no name
    Imported (*read_effect)(const Json&, Library&, const Location& model) = nullptr;

    std::size_t most_bytes = 0; ///< in the file of a model or a particle's mesh
    Model (*read_model)(std::string_view content, const Location&) = nullptr;
    Mesh (*read_mesh)(ByteSpan) = nullptr; ///< for a particle only
    /// For a particle or a collider.
    void (*read_triangles)(ByteSpan, const Location&, const ReadBeside&, MeshCollector&) = nullptr;
};

/// By the extension, in any case. The kind is `other` if no row has that extension.
const FileFormat& format_by_name(const std::filesystem::path& path);

/// The first format of effects that matches, or else our own.
const FileFormat& effect_format(const Json& json);

bool is_archive(const std::filesystem::path& path);

} // namespace sparkwire

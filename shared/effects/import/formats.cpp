#include "shared/effects/import/formats.hpp"

#include "shared/effects/import/bedrock.hpp"
#include "shared/effects/import/blockbench.hpp"
#include "shared/effects/import/mesh.hpp"
#include "shared/effects/import/native.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"

namespace sparkwire {
namespace {

constexpr FileFormat native_format{.extension = ".json",
                                   .kind = FileKind::effect,
                                   .title = "Sparkwire",
                                   .matches = is_native_effect,
                                   .name_in = native_name,
                                   .read_effect = import_native};

constexpr FileFormat file_formats[]{{.extension = ".json",
                                     .kind = FileKind::effect,
                                     .allows_repeated_keys = true,
                                     .title = "Bedrock",
                                     .matches = is_bedrock_effect,
                                     .name_in = bedrock_identifier,
                                     .read_effect = import_bedrock},
                                    native_format,
                                    {.extension = ".bbmodel",
                                     .kind = FileKind::model,
                                     .most_bytes = limits::model_file_bytes,
                                     .read_model = read_blockbench},
                                    {.extension = ".obj",
                                     .kind = FileKind::mesh,
                                     .most_bytes = limits::asset_bytes,
                                     .read_triangles = read_obj_triangles},
                                    {.extension = ".gltf",
                                     .kind = FileKind::mesh,
                                     .most_bytes = limits::model_file_bytes,
                                     .read_triangles = read_gltf_triangles},
                                    {.extension = ".glb",
                                     .kind = FileKind::mesh,
                                     .most_bytes = limits::model_file_bytes,
                                     .read_triangles = read_gltf_triangles},
                                    {.extension = ".vox",
                                     .kind = FileKind::mesh,
                                     .most_bytes = limits::vox_file_bytes,
                                     .read_mesh = read_vox_mesh},
                                    {".jsonl", FileKind::script},
                                    {".swlog", FileKind::log},
                                    {".mcpack", FileKind::pack},
                                    {".mcaddon", FileKind::pack},
                                    {".zip", FileKind::archive}};

} // namespace

const FileFormat& format_by_name(const std::filesystem::path& path) {
    static constexpr FileFormat unknown;
    const auto* found =
        std::ranges::find(file_formats, lower_case(path.extension().string()), &FileFormat::extension);
    return found != std::end(file_formats) ? *found : unknown;
}

const FileFormat& effect_format(const Json& json) {
    const auto* found = std::ranges::find_if(file_formats, [&](const FileFormat& format) {
        return format.kind == FileKind::effect && format.matches(json);
    });
    return found != std::end(file_formats) ? *found : native_format;
}

bool is_archive(const std::filesystem::path& path) {
    const FileKind kind = format_by_name(path).kind;
    return kind == FileKind::archive || kind == FileKind::pack;
}

} // namespace sparkwire

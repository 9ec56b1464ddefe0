// Reads a texture pack's folder.
#include "client/sources/texture_pack.hpp"
#include "shared/effects/assets/texture_file.hpp"
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/report.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// In hexadecimal, for a built-in texture's name or a hash.
std::optional<std::string> hash_named(const std::string& name) {
    if (const BuiltinFile* file = find_builtin("textures/" + name + ".png")) {
        return to_hex(make_asset({file->content.begin(), file->content.end()}).hash);
    }
    const std::string digits = lower_case(name);
    const bool is_hash = digits.size() == 2 * sizeof(ContentHash) &&
                         digits.find_first_not_of("0123456789abcdef") == std::string::npos;
    return is_hash ? std::optional(digits) : std::nullopt;
}

} // namespace

TexturePack::TexturePack(const std::optional<std::filesystem::path>& folder) {
    if (!folder) {
        return;
    }
    std::size_t bytes = 0;
    for (const std::filesystem::path& file : files_in(*folder)) {
        if (std::ranges::count(texture_extensions, lower_case(file.extension().string())) == 0) {
            continue;
        }
        const Location where = Location::of_file(file.string());
        const std::optional<std::string> hash = hash_named(file.stem().string());
        if (!hash) {
            messages().warn(
                "{}", where.describe(
                          "it replaces nothing: its name is neither a built-in texture's nor a SHA-256"));
            continue;
        }
        Bytes image = read_file(file, texture_file_limit(file));
        try {
            image = as_png(std::move(image));
        } catch (const Error& error) {
            throw Error(where, error.what());
        }
        if ((bytes += image.size()) > limits::texture_pack_bytes) {
            throw Error(where, fmt::format("it takes the pack over the limit of {} MiB",
                                           limits::texture_pack_bytes / limits::mebibyte));
        }
        replacements_[*hash] = std::make_shared<const Bytes>(std::move(image));
    }
}

} // namespace sparkwire

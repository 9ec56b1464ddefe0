// Finds the images and models that effects and commands name. Whatever is found goes to every viewer, so a
// name never leads outside the folders that the user gave, and only images that decode are returned.
#pragma once

#include "shared/json/json.hpp"
#include "shared/timeline/assets.hpp"

#include <filesystem>
#include <map>
#include <set>

namespace sparkwire {

/// Where a file that names others is. Both are empty for a built-in one.
struct Origin {
    std::filesystem::path file;
    std::filesystem::path root; ///< the folder that the user named, or the file's own
};

class FileFinder {
public:
    /// The file at `relative` from the folder of the first origin that has one within its root.
    std::optional<std::filesystem::path> find(const std::filesystem::path& relative,
                                              std::span<const Origin> origins);

    /// A PNG found in that way, or else a built-in texture. This and the next throw an Error that names the
    /// place of `name` if they have no image to give.
    Asset texture(const Json& name, std::span<const Origin> origins);

    /// A PNG by its path within a resource pack, or else by its last segment beside the effect.
    Asset in_pack(const Json& name, const Origin& origin);

    /// The files that have been looked for, whether or not they were there.
    [[nodiscard]] const std::set<std::filesystem::path>& sought() const { return sought_; }

private:
    /// With links followed; nothing if there is no such file within `root`.
    std::optional<std::filesystem::path> within(const std::filesystem::path& path,
                                                const std::filesystem::path& root);
    Asset load(const std::filesystem::path& file, const Json& name);

    std::map<std::filesystem::path, Asset> loaded_;
    std::set<std::filesystem::path> sought_;
};

} // namespace sparkwire

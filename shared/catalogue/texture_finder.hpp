// Finds the image that an effect names. Whatever is found goes to every viewer, so a name never leads outside
// the folders that the user gave, and only images that decode are returned.
#pragma once

#include "shared/json/json.hpp"
#include "shared/timeline/assets.hpp"

#include <filesystem>
#include <map>
#include <set>

namespace sparkwire {

/// Where an effect file is. Both are empty for a built-in one.
struct Origin {
    std::filesystem::path file;
    std::filesystem::path root; ///< the folder that the user named, or the file's own
};

/// Each function throws an Error that names the place of `name` if it has no image to give.
class TextureFinder {
public:
    /// A PNG by its path from the effect's folder, or else a built-in texture.
    Asset beside_effect(const Json& name, const Origin& origin);

    /// A PNG by its path within a resource pack, or else by its last segment beside the effect.
    Asset in_pack(const Json& name, const Origin& origin);

    /// The files that have been looked for, whether or not they were there.
    [[nodiscard]] const std::set<std::filesystem::path>& sought() const { return sought_; }

private:
    /// Nothing if there is no such file within `root`.
    std::optional<Asset> load(const std::filesystem::path& path, const std::filesystem::path& root,
                              const Json& name);

    std::map<std::filesystem::path, Asset> loaded_;
    std::set<std::filesystem::path> sought_;
};

} // namespace sparkwire

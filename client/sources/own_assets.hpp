// The effects, textures and meshes that a viewer has without fetching them.
#pragma once

#include "client/sources/own_meshes.hpp"
#include "shared/protocol/wire/viewer_end.hpp"
#include "sparkwire/archive_reader.hpp"

namespace sparkwire {

/// The built-in ones, those in `effects`, `archives` and any `meshes`, and the user's cache on the disk. Each
/// is used only if its hash is the one that the server names. Throws an Error if a path cannot be read.
std::unique_ptr<AssetCache> own_assets(const std::vector<std::filesystem::path>& effects,
                                       const ArchiveReaders& archives,
                                       const std::shared_ptr<OwnMeshes>& meshes);

} // namespace sparkwire

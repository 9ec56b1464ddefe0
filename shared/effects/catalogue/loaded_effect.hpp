// An effect, and the assets that a timeline carries for it.
#pragma once

#include "shared/effects/import/imported.hpp"
#include "shared/simulation/timeline/compiled_effect.hpp"

namespace sparkwire {

struct LoadedEffect {
    /// Each throws an Error, which names no place, if the effect cannot be compiled or is not safe to run.
    LoadedEffect(Effect given, std::uint32_t tick_rate);
    LoadedEffect(Bytes compiled_effect, std::vector<Asset> its_textures);

    /// Its Error says that `what`, which is at `where`, cannot be compiled.
    static LoadedEffect of(Imported imported, std::uint32_t tick_rate, const Location& where,
                           const std::string& what);

    std::shared_ptr<const Effect> model; ///< null if it came compiled
    std::shared_ptr<const CompiledEffect> effect;
    Asset compiled;
    std::vector<Asset> textures;
    CullingSettings culling;
    Warnings warnings;
};

/// Throws an Error, which names no place, if the effect could have too many particles to be essential.
void require_essential_bound(const CompiledEffect& effect);

} // namespace sparkwire

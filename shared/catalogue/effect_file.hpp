// From an effect file of either format to the assets that a timeline carries.
#pragma once

#include "shared/catalogue/texture_finder.hpp"
#include "shared/timeline/compiled_effect.hpp"
#include "shared/timeline/entry.hpp"

namespace sparkwire {

struct LoadedEffect {
    Asset compiled;
    std::vector<Asset> textures;
    std::vector<Parameter> parameters;
    Standing standing;
    Warnings warnings;
};

class EffectFile {
public:
    /// Throws an Error if the file cannot be read or is not JSON.
    explicit EffectFile(Origin origin);

    /// An effect that is in no file of its own, and so can use only the built-in textures.
    explicit EffectFile(Json json) : json_(std::move(json)) {}

    /// False for the other JSON files that share a folder with effects.
    [[nodiscard]] bool is_effect() const;

    /// A Bedrock file's identifier, or else the file's `stem`.
    [[nodiscard]] std::string name() const;

    /// Throws an Error that names the place and the cause.
    [[nodiscard]] LoadedEffect load(std::uint32_t tick_rate, TextureFinder& textures) const;

private:
    Origin origin_;
    Warnings repeated_keys_;
    Json json_;
};

/// The file's name without any of its extensions: "smoke" for "fx/smoke.particle.json".
std::string stem(const std::filesystem::path& path);

/// Whatever the case of the letters. `extension` is in lower case, with its dot.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

} // namespace sparkwire

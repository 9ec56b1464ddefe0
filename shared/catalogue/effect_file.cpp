#include "shared/catalogue/effect_file.hpp"

#include "shared/asset/content.hpp"
#include "shared/asset/file.hpp"
#include "shared/effect/compiler.hpp"
#include "shared/import/bedrock.hpp"
#include "shared/import/native.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {

EffectFile::EffectFile(Origin origin)
    : origin_(std::move(origin)),
      json_(Json::parse(as_text(read_file(origin_.file, limits::effect_file_bytes)),
                        Location::of_file(origin_.file.string()), &repeated_keys_)) {}

bool EffectFile::is_effect() const {
    return is_bedrock_effect(json_) || is_native_effect(json_);
}

std::string EffectFile::name() const {
    const std::string identifier = bedrock_identifier(json_);
    return identifier.empty() ? stem(*json_.where().file) : identifier;
}

LoadedEffect EffectFile::load(std::uint32_t tick_rate, TextureFinder& textures) const {
    const bool bedrock = is_bedrock_effect(json_);
    LoadedEffect loaded;
    for (const std::string& message : repeated_keys_) {
        if (!bedrock) {
            throw Error(message);
        }
        loaded.warnings.push_back(message + "; the last one counts");
    }
    Imported imported = bedrock ? import_bedrock(json_) : import_native(json_);
    std::ranges::move(imported.warnings, std::back_inserter(loaded.warnings));

    loaded.standing = imported.standing;

    if (imported.texture != nullptr && !bedrock) {
        loaded.textures.push_back(textures.beside_effect(*imported.texture, origin_));
    } else if (imported.texture != nullptr) {
        // Packs lean on the game's own textures, which we do not have.
        try {
            loaded.textures.push_back(textures.in_pack(*imported.texture, origin_));
        } catch (const Error& error) {
            loaded.warnings.push_back(std::string(error.what()) + ", so the sprite is plain white");
        }
    }
    if (!loaded.textures.empty()) {
        imported.effect.look.material.texture = loaded.textures.front().hash;
    }

    try {
        const CompiledEffect compiled = compile(imported.effect, tick_rate);
        loaded.compiled = make_asset(encode(compiled));
        loaded.parameters = compiled.parameters;
    } catch (const Error& error) {
        throw Error({json_.where().file}, std::string("the effect cannot be compiled: ") + error.what());
    }
    return loaded;
}

std::string stem(const std::filesystem::path& path) {
    const std::string name = path.filename().string();
    return name.substr(0, name.find('.', 1));
}

bool has_extension(const std::filesystem::path& path, std::string_view extension) {
    return lower_case(path.extension().string()) == extension;
}

} // namespace sparkwire

#include "shared/effects/catalogue/loaded_effect.hpp"

#include "shared/effects/compiler/compiler.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

void list_textures(const Effect& effect, std::vector<Asset>& textures) {
    const auto list = [&](const Asset& texture) {
        if (std::ranges::count(textures, texture.hash, &Asset::hash) == 0) {
            textures.push_back(texture);
        }
    };
    effect.each_emitter([&](const Effect& emitter) {
        if (emitter.look.texture) {
            list(*emitter.look.texture);
        }
        std::ranges::for_each(emitter.look.maps, list);
        if (emitter.rig) {
            std::ranges::for_each(emitter.rig->textures, list);
        }
        for (const Offspring& offspring : emitter.offspring) {
            list_textures(*offspring.effect, textures);
        }
    });
}

bool has_essential_emitter(const Effect& effect) {
    const auto is_essential = [](const Offspring& offspring) {
        return has_essential_emitter(*offspring.effect);
    };
    return effect.essential || std::ranges::any_of(effect.companions, has_essential_emitter) ||
           std::ranges::any_of(effect.offspring, is_essential);
}

Bytes encode_within_limit(const CompiledEffect& effect) {
    Bytes bytes = encode(effect);
    if (bytes.size() > limits::asset_bytes) {
        throw Error(
            fmt::format("it compiles to {} bytes, but the limit is {}; meshes are the likely cause, so "
                        "give them fewer triangles, or use them in fewer emitters",
                        bytes.size(), limits::asset_bytes));
    }
    return bytes;
}

} // namespace

void require_essential_bound(const CompiledEffect& effect) {
    if (effect.most_particles == Part::unbounded) {
        throw Error(
            R"(it is essential, so it needs a bounded count of particles; add "max_particles", or give a "max" )"
            "to each parameter that sets their number");
    }
    if (effect.most_particles > limits::essential_particles) {
        throw Error(fmt::format(
            R"(it is essential, and could have {} particles at once, but the limit is {}; make fewer, )"
            R"(shorten their lives, or lower "max_particles" or the command's "count")",
            effect.most_particles, limits::essential_particles));
    }
}

// Decoding it again holds our own compiler to the checks that every viewer will make.
LoadedEffect::LoadedEffect(Effect given, std::uint32_t tick_rate)
    : LoadedEffect(encode_within_limit(compile(given, tick_rate)), {}) {
    list_textures(given, textures);
    model = std::make_shared<const Effect>(std::move(given));
}

LoadedEffect::LoadedEffect(Bytes compiled_effect, std::vector<Asset> its_textures)
    : effect(std::make_shared<const CompiledEffect>(decode_effect(compiled_effect))),
      compiled(make_asset(std::move(compiled_effect))), textures(std::move(its_textures)) {}

LoadedEffect LoadedEffect::of(Imported imported, std::uint32_t tick_rate, const Location& where,
                              const std::string& what) try {
    LoadedEffect loaded(std::move(imported.effect), tick_rate);
    loaded.culling = imported.culling;
    loaded.culling.essential = loaded.effect->occludes() || has_essential_emitter(*loaded.model);
    if (loaded.culling.essential) {
        require_essential_bound(*loaded.effect);
    }
    loaded.warnings = std::move(imported.warnings);
    return loaded;
} catch (const Error& error) {
    throw Error(where, what + " cannot be compiled: " + error.what());
}

} // namespace sparkwire

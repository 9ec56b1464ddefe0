#include "shared/commands/authority/effect_table.hpp"

#include "shared/effects/assets/image.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

LoadedEffect load_compiled(const DefineCommand& command) try {
    std::vector<Asset> textures;
    for (const Bytes& png : command.textures) {
        decode_png(png);
        textures.push_back(make_asset(png));
    }
    return {*command.compiled, std::move(textures)};
} catch (const Error& error) {
    throw Error("the compiled effect " + quote(command.effect) + " cannot be used: " + error.what());
}

/// An effect that occludes is essential, whatever a command says.
CullingSettings changed_culling(const LoadedEffect& loaded, const CullingChange& change) {
    CullingSettings culling = change.applied_to(loaded.culling);
    culling.essential = culling.essential || loaded.effect->occludes();
    return culling;
}

} // namespace

void EffectTable::require_bound(const std::string& name, const CompiledEffect& compiled) try {
    require_essential_bound(compiled);
} catch (const Error& error) {
    throw Error(quote(name) + " cannot be played like this: " + error.what());
}

const LoadedEffect& EffectTable::effect(const std::string& name,
                                        const std::optional<AnimationChoice>& animation_choice) {
    if (animation_choice) {
        return catalogue_.model_effect(name, *animation_choice);
    }
    const auto found = bindings_.find(name);
    return found != bindings_.end() && found->second.own ? *found->second.own : catalogue_.loaded(name);
}

CullingSettings EffectTable::culling(const EmitCommand& command) {
    const LoadedEffect& loaded = effect(command.effect, command.options->animation_choice);
    const auto binding = command.options->animation_choice ? bindings_.end() : bindings_.find(command.effect);
    return binding == bindings_.end() ? loaded.culling : changed_culling(loaded, binding->second.culling);
}

ResolvedEffect EffectTable::resolve(const EmitCommand& command, Frame& frame, Warnings& warnings,
                                    bool is_started, const std::string* world) {
    const LoadedEffect& base = effect(command.effect, command.options->animation_choice);
    ResolvedEffect resolved_effect;
    const std::shared_ptr<const LoadedEffect> varied =
        choose_version(command, base, is_started, resolved_effect, warnings);
    const LoadedEffect& loaded = varied ? *varied : base;
    Numbered& numbered = number(command, base, loaded, frame);
    resolved_effect.version = numbered.version;
    if (world != nullptr && numbered.would_preload(*world)) {
        resolved_effect.unplayed = {command.effect, loaded.compiled.hash, numbered.version->define.culling};
    }
    return resolved_effect;
}

std::string EffectTable::culling_members(const std::string& name) const {
    const CullingChange& culling = bindings_.at(name).culling;
    const auto value = [](const auto& given) { return given ? fmt::format("{}", *given) : "null"; };
    return fmt::format(
        R"("priority":{},"layer":{},"view_distance":{},"range":{},"essential":{},"preload":{})",
        value(culling.priority), value(culling.layer), value(culling.view_distance), value(culling.range),
        value(culling.essential), value(bindings_.at(name).preloads));
}

Warnings EffectTable::define(const DefineCommand& command, Frame& frame) {
    const auto known = bindings_.find(command.effect);
    if (known == bindings_.end() && bindings_.size() == limits::effects) {
        throw Error(
            fmt::format("{} names have been defined, which is the limit; define one of them again instead",
                        limits::effects));
    }
    NameBinding binding = known != bindings_.end() ? known->second : NameBinding();
    const auto own_bytes = [&] { return binding.own ? binding.own->compiled.bytes->size() : 0; };
    std::size_t bytes = bindings_bytes_ - own_bytes();
    const bool is_written = command.source || command.compiled;
    if (is_written) {
        binding.own = command.source ? catalogue_.load(EffectFile(*command.source)) : load_compiled(command);
        binding.culling = command.culling;
        binding.shown_as = command.shown_as;
    } else {
        const CullingChange& change = command.culling;
        CullingChange& culling = binding.culling;
        culling = {change.priority ? change.priority : culling.priority,
                   change.layer ? change.layer : culling.layer,
                   change.view_distance ? change.view_distance : culling.view_distance,
                   change.range || change.view_distance ? change.range : culling.range,
                   change.essential ? change.essential : culling.essential};
    }
    if (const LoadedEffect& loaded = binding.own ? *binding.own : effect(command.effect);
        changed_culling(loaded, binding.culling).essential) {
        require_bound(command.effect, *loaded.effect);
    }
    if ((bytes += own_bytes()) > limits::timeline_asset_bytes) {
        throw Error(fmt::format("the effects that have been defined would take over {} MiB",
                                limits::timeline_asset_bytes / limits::mebibyte));
    }
    bindings_bytes_ = bytes;
    binding.preloads = command.preload ? command.preload : binding.preloads;
    Warnings warnings = is_written ? binding.own->warnings : Warnings();
    bindings_[command.effect] = std::move(binding);
    supersede(command.effect, std::nullopt, frame);
    try_to_preload(command.effect, frame, warnings);
    return warnings;
}

} // namespace sparkwire

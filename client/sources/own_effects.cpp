#include "client/sources/own_effects.hpp"

#include "shared/platform/report.hpp"
#include "shared/simulation/engine/float_mode.hpp"

namespace sparkwire {

OwnEffects::OwnEffects(std::vector<std::filesystem::path> paths, ArchiveReaders archives,
                       std::uint32_t tick_rate, Assets& assets, EffectTable::Narrowing narrowing)
    : paths_(std::move(paths)), archives_(std::move(archives)), assets_(assets), narrowing_(narrowing),
      compiled_(std::make_unique<Compiled>(Catalogue(paths_, tick_rate, archives_), assets, narrowing)) {}

void OwnEffects::set_tick_rate(std::uint32_t tick_rate) {
    if (tick_rate == compiled_->catalogue.tick_rate()) {
        return;
    }
    const FloatMode mode;
    auto compiled = std::make_unique<Compiled>(Catalogue(paths_, tick_rate, archives_), assets_, narrowing_);
    Frame unused;
    for (const auto& [name, command] : defined_) {
        compiled->effect_table.define(command, unused);
    }
    compiled_ = std::move(compiled);
}

void OwnEffects::define(DefineCommand command) {
    const FloatMode mode;
    command.preload = false; // `resolve` must see each version's `Define`
    Frame unused;
    report(compiled_->effect_table.define(command, unused));
    defined_.insert_or_assign(command.effect, command);
}

void OwnEffects::compile(const std::string& name) {
    Start unused;
    if (catalogue().has_model(name)) {
        resolve({.effect = name, .options = EmitOptions{.animation_choice = AnimationChoice()}}, unused);
        for (const std::string& animation : catalogue().animations(name)) {
            resolve({.effect = name, .options = EmitOptions{.animation_choice = AnimationChoice{animation}}},
                    unused);
        }
    }
    if (catalogue().has_effect(name)) {
        resolve({name}, unused);
        unused.once = true;
        resolve({name}, unused);
    }
}

std::shared_ptr<const Definition> OwnEffects::resolve(const EmitCommand& command, Start& start) {
    const FloatMode mode;
    Frame frame;
    Warnings warnings;
    ResolvedEffect resolved_effect = compiled_->effect_table.resolve(command, frame, warnings, !start.once);
    if (!frame.entries.empty()) { // once for each version, and not at every shot
        report(warnings);
        compiled_->effect_table.forget_unused(frame, limits::mebibyte);
    }
    for (const Entry& entry : frame.entries) {
        if (const auto* define = std::get_if<Define>(&entry)) {
            compiled_->definitions.add(*define, assets_);
        } else if (const auto* forget = std::get_if<Forget>(&entry)) {
            compiled_->definitions.forget(forget->effect);
        }
    }
    start.effect = resolved_effect.version->define.number;
    start.arguments = std::move(resolved_effect.arguments);
    start.extent = resolved_effect.extent;
    if (!resolved_effect.version->effect->has_target()) {
        start.target = {};
    }
    return compiled_->definitions.at(start.effect);
}

} // namespace sparkwire

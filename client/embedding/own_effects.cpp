#include "client/embedding/own_effects.hpp"

#include "shared/engine/float_mode.hpp"
#include "shared/messages/report.hpp"

namespace sparkwire {

OwnEffects::OwnEffects(std::vector<std::filesystem::path> paths, std::uint32_t tick_rate, Assets& assets)
    : paths_(std::move(paths)), assets_(assets),
      compiled_(std::make_unique<Compiled>(paths_, tick_rate, assets)) {
    report(compiled_->catalogue.take_warnings());
}

void OwnEffects::set_tick_rate(std::uint32_t tick_rate) {
    if (tick_rate == compiled_->catalogue.tick_rate()) {
        return;
    }
    const FloatMode mode;
    auto compiled = std::make_unique<Compiled>(paths_, tick_rate, assets_);
    for (const auto& [name, command] : defined_) {
        compiled->repertoire.define(command);
    }
    compiled_ = std::move(compiled);
}

void OwnEffects::define(const DefineCommand& command) {
    const FloatMode mode;
    report(compiled_->repertoire.define(command));
    defined_.insert_or_assign(command.effect, command);
}

std::shared_ptr<const Definition> OwnEffects::cast(const EmitCommand& command, Start& start) {
    const FloatMode mode;
    Frame frame;
    Warnings warnings;
    Casting casting = compiled_->repertoire.cast(command, frame, warnings);
    for (const Entry& entry : frame.entries) {
        compiled_->definitions.add(std::get<Define>(entry), assets_);
        report(warnings); // once for each version, and not at every shot
    }
    start.effect = casting.number;
    start.arguments = std::move(casting.arguments);
    return compiled_->definitions.at(casting.number);
}

} // namespace sparkwire

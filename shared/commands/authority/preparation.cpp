#include "shared/commands/authority/preparation.hpp"

#include "shared/commands/authority/authority.hpp"
#include "shared/simulation/engine/float_mode.hpp"

namespace sparkwire {
namespace {

std::pair<std::string, AnimationChoice> compilation_key(const EmitCommand& command) {
    return {command.effect, command.options->animation_choice.value_or(AnimationChoice())};
}

} // namespace

void Preparation::run() try {
    const FloatMode mode;
    if (const auto* play = std::get_if<EmitCommand>(&subject)) {
        BlockTypeTable blocks(catalogue);
        Assets assets;
        Frame frame;
        Warnings warnings;
        EffectTable(catalogue, blocks, assets).resolve(*play, frame, warnings, true);
    } else {
        catalogue.prepare_mesh(std::get<Json>(subject));
    }
    has_succeeded = true;
} catch (const std::exception&) {
    has_succeeded = false;
}

std::shared_ptr<Preparation> Authority::preparation_for(const Command& command) const {
    if (const Json* file = mesh_file_in(command)) {
        return catalogue_.is_mesh_unread(*file)
                   ? std::make_shared<Preparation>(Preparation{*file, catalogue_})
                   : nullptr;
    }
    std::optional<EmitCommand> played;
    const auto* animate = std::get_if<AnimateCommand>(&command);
    if (const auto* start = std::get_if<StartCommand>(&command)) {
        played = start->emitter;
    } else if (animate != nullptr && running_.contains(animate->id)) {
        played = running_.at(animate->id).command;
    }
    if (!played || !played->options->animation_choice || !catalogue_.has_model(played->effect)) {
        return nullptr;
    }
    if (animate != nullptr) {
        played->options.edit().animation_choice->animation = animate->animation;
    }
    return compiled_models_.contains(compilation_key(*played))
               ? nullptr
               : std::make_shared<Preparation>(Preparation{std::move(*played), catalogue_});
}

void Authority::take(const Preparation& preparation) {
    const auto* play = std::get_if<EmitCommand>(&preparation.subject);
    if (play == nullptr) {
        return; // a catalogue shares its meshes with its copies
    }
    constexpr std::size_t most_remembered = 4096; // there is no end to the names that fail
    if (!preparation.has_succeeded && compiled_models_.size() >= most_remembered) {
        compiled_models_.clear();
    }
    if (catalogue_.take_models_from(preparation.catalogue)) {
        compiled_models_.insert(compilation_key(*play));
    }
}

} // namespace sparkwire

#include "shared/simulation/definitions.hpp"

#include "shared/text/error.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {

Definition::Definition(Define given, CompiledEffect compiled)
    : define(std::move(given)), effect(std::move(compiled)) {
    for (const Part& part : effect.parts) {
        senses = senses | part.senses();
    }
}

void Definitions::add(const Define& define, const Assets& assets) {
    if (by_number_.contains(define.number)) {
        return;
    }
    const SharedBytes bytes = assets.find(define.effect);
    if (!bytes) {
        throw Error("the effect " + quote(define.name) + " is missing");
    }
    try {
        const auto definition = std::make_shared<const Definition>(define, decode_effect(*bytes));
        by_number_.emplace(define.number, definition);
        longest_horizon_ = std::max(longest_horizon_, definition->horizon);
    } catch (const Error& error) {
        throw Error("the effect " + quote(define.name) + " cannot be used: " + error.what());
    }
}

const std::shared_ptr<const Definition>& Definitions::at(EffectNumber number) const {
    const auto found = by_number_.find(number);
    if (found == by_number_.end()) {
        throw Error("an emitter's effect has not been defined");
    }
    return found->second;
}

const Definition* Definitions::find(EffectNumber number) const {
    const auto found = by_number_.find(number);
    return found == by_number_.end() ? nullptr : found->second.get();
}

void validate(const Start& start, const CompiledEffect& effect) {
    if (start.id == 0 || (start.id & derived_id_bit) != 0) {
        throw Error("an emitter's id is out of range");
    }
    if (std::ranges::any_of(start.arguments,
                            [&](Argument a) { return a.parameter >= effect.parameters.size(); })) {
        throw Error("an event sets a parameter that its effect does not have");
    }
}

void validate(const Story& story, const CompiledEffect& effect, Tick now) {
    validate(story.start, effect);
    const auto fits_part = [&](const PartState& state) {
        return state.part < effect.parts.size() && effect.parts[state.part].is_root &&
               state.row.size() == effect.parts[state.part].tick.columns &&
               std::ranges::is_sorted(state.deaths, {}, &Deaths::tick);
    };
    const auto fits = [&](const std::optional<Checkpoint>& checkpoint) {
        return !checkpoint || (!checkpoint->empty() && std::ranges::all_of(*checkpoint, fits_part) &&
                               std::ranges::adjacent_find(*checkpoint, std::greater_equal(),
                                                          &PartState::part) == checkpoint->end());
    };
    if (!fits(story.checkpoint) || !std::ranges::all_of(story.turns, fits, &Turn::checkpoint)) {
        throw Error("a checkpoint does not fit its effect");
    }
    const auto in_story = [&](Tick tick) { return tick >= story.since && tick <= now; };
    if (story.since > now || now - story.since > limits::story_ticks || !in_story(story.stop.value_or(now)) ||
        !std::ranges::all_of(story.path, in_story, &Sample::tick) ||
        !std::ranges::is_sorted(story.path, {}, &Sample::tick) ||
        !std::ranges::all_of(story.turns, in_story, &Turn::tick) ||
        !std::ranges::is_sorted(story.turns, {}, &Turn::tick)) {
        throw Error("an emitter's story is out of order");
    }
}

} // namespace sparkwire

#include "shared/simulation/definitions.hpp"

#include "shared/text/error.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {

void Definitions::add(const Define& define, const Assets& assets) {
    if (by_number_.contains(define.number)) {
        return;
    }
    const SharedBytes bytes = assets.find(define.effect);
    if (!bytes) {
        throw Error("the effect " + quote(define.name) + " is missing");
    }
    try {
        const auto definition = std::make_shared<const Definition>(Definition{define, decode_effect(*bytes)});
        by_number_.emplace(define.number, definition);
        longest_horizon_ = std::max(longest_horizon_, definition->effect.horizon);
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

void validate(const Start& start, const CompiledEffect& effect) {
    if (start.id == 0) {
        throw Error("an emitter has no id");
    }
    if (std::ranges::any_of(start.arguments,
                            [&](Argument a) { return a.parameter >= effect.parameters.size(); })) {
        throw Error("an event sets a parameter that its effect does not have");
    }
}

void validate(const Story& story, const CompiledEffect& effect, Tick now) {
    validate(story.start, effect);
    const auto fits = [&](const std::optional<Checkpoint>& checkpoint) {
        return !checkpoint || (checkpoint->row.size() == effect.tick.columns &&
                               std::ranges::is_sorted(checkpoint->deaths, {}, &Deaths::tick));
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

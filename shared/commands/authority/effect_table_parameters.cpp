// Turns the parameters that commands give into a version of an effect, arguments, a horizon and a reach.
#include "shared/commands/authority/effect_table.hpp"
#include "shared/effects/compiler/compiler.hpp"
#include "shared/effects/expression/parser.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/amount.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sparkwire {
namespace {

/// A number, true or false, or a Molang string with its single quotes.
float read_value(const Json& json) {
    if (!json.is(Json::Kind::text)) {
        return json.is(Json::Kind::boolean) ? static_cast<float>(json.boolean()) : json.real();
    }
    const std::string_view text = json.text();
    if (text.size() < 2 || !text.starts_with('\'') || !text.ends_with('\'')) {
        json.expected(R"(a number, or a string in single quotes such as "'ice'")");
    }
    return string_number(text.substr(1, text.size() - 2));
}

/// {"color": {"r": 1}} sets variable.color.r.
void add_by_full_name(const std::string& name, const Json& value,
                      std::map<std::string, const Json*>& values) {
    if (!value.is(Json::Kind::object)) {
        values[full_variable_name(name)] = &value;
        return;
    }
    for (const Json& member : value.members()) {
        add_by_full_name(name + "." + member.key(), member, values);
    }
}

void check_value(const Effect& effect, const std::string& name, float value) {
    effect.each_emitter([&](const Effect& emitter) {
        const auto range = emitter.ranges.find(name);
        if (const std::string fault = range != emitter.ranges.end()
                                          ? unfit(value, range->second, emitter.wholes.contains(name))
                                          : "";
            !fault.empty()) {
            throw Error(fmt::format("{} must be {}, not {}", quote(short_variable_name(name)), fault, value));
        }
    });
}

/// The parameter that names a type of block, and its default.
std::optional<std::pair<std::string, std::string>> block_of(const Effect* model) {
    std::optional<std::pair<std::string, std::string>> block;
    if (model != nullptr) {
        model->each_emitter([&](const Effect& emitter) { block = block ? block : emitter.block; });
    }
    return block;
}

bool reads_target(const CompiledEffect& effect) {
    return std::ranges::any_of(vector_variable(target_variable), [&](const Expression& part) {
        return std::ranges::count(effect.parameters, part->name) != 0;
    });
}

std::optional<ContentHash> texture_in(const EffectOverrides& overrides) {
    return overrides.texture ? std::optional(overrides.texture->hash) : std::nullopt;
}

/// Leaves out what the effect does not read.
std::vector<Argument> arguments_for(const Versions::Values& values, const CompiledEffect& effect) {
    std::vector<Argument> arguments;
    for (const auto& [name, value] : values) {
        if (const auto found = std::ranges::find(effect.parameters, name); found != effect.parameters.end()) {
            // Adding zero turns -0 into the 0 that a reader would decode.
            arguments.push_back(
                {static_cast<std::uint32_t>(found - effect.parameters.begin()), value + 0.0F});
        }
    }
    return arguments;
}

/// The longest line of an emitter and its sub-emitters that ends in one that senses the world.
std::uint32_t sensing_generations(const CompiledEffect& effect) {
    std::vector<std::uint32_t> generations(effect.parts.size(), 1);
    std::uint32_t most = 0;
    for (std::size_t index = 0; index < effect.parts.size(); ++index) {
        const Part& part = effect.parts[index];
        most = part.senses().any() ? std::max(most, generations[index]) : most;
        for (const auto* firings : {&part.firings, &part.emitter_firings}) {
            for (const Firing& firing : *firings) {
                if (firing.sound.empty()) {
                    generations[firing.part] = generations[index] + 1;
                }
            }
        }
    }
    return most;
}

/// Of an emitter that runs `effect`, and whose parameters are those that `narrow` was compiled for.
EmitterExtent extent_within(const CompiledEffect& effect, const CompiledEffect& narrow) {
    // Each generation is held to the same leash, from its own emitter.
    const std::uint32_t sensed = std::min(sensing_generations(effect) * narrow.reach, effect.reach);
    return {std::min(narrow.horizon(), effect.horizon()), std::max(narrow.reach, sensed)};
}

float leash_within(const CompiledEffect& narrow) {
    return static_cast<float>(narrow.reach - std::min(narrow.reach, leash_margin));
}

/// None if the emitter is not held to a leash of its own.
std::optional<float> leash_of(const Start& start, const CompiledEffect& effect) {
    const auto found = std::ranges::find(start.arguments, leash_parameter,
                                         [&](const Argument& argument) -> const std::string& {
                                             return effect.parameters[argument.parameter];
                                         });
    return found != start.arguments.end() ? std::optional(found->value) : std::nullopt;
}

[[noreturn]] void refuse_change(const SetCommand& command, const std::string& change) {
    throw Error(fmt::format(
        R"({} would need another compiled version of the effect; "start" or "play" {} again instead)", change,
        quote(command.id)));
}

void require_adjustable(const SetCommand& command, const Argument& argument, const CompiledEffect& effect) {
    const auto range = std::ranges::find(effect.adjustable, argument.parameter, &ParameterRange::parameter);
    if (range == effect.adjustable.end() || argument.value < range->low || argument.value > range->high) {
        refuse_change(command, fmt::format("setting {} to {}",
                                           quote(short_variable_name(effect.parameters[argument.parameter])),
                                           argument.value));
    }
}

} // namespace

EffectTable::GivenValues EffectTable::read_values(const Parameters& params, const std::string& effect_name,
                                                  const Effect* model, const CompiledEffect& base,
                                                  Warnings& warnings) {
    const auto block = block_of(model);
    const std::optional<std::string> block_parameter = block ? std::optional(block->first) : std::nullopt;
    const std::vector<std::string>& known = base.parameters;
    GivenValues result;
    const auto set = [&](const std::string& name, float value) {
        const bool is_taken = std::ranges::count(known, name) != 0;
        if (is_taken) {
            result.values[name] = value;
        }
        return is_taken;
    };
    std::map<std::string, const Json*> by_name;
    for (const auto& [name, value] : params) {
        add_by_full_name(name, value, by_name);
    }
    const auto take = [&](const std::string& name, const Json& json) {
        if (name == block_parameter) {
            result.block = {name, read_name(json)};
            return;
        }
        bool is_taken = false;
        if (std::ranges::count(known, name) != 0) {
            is_taken = set(name, read_value(json));
        } else if (std::ranges::any_of(
                       known, [stem = name + "."](const std::string& k) { return k.starts_with(stem); })) {
            const Json& given =
                json.is(Json::Kind::text) && json.text().starts_with('@') ? catalogue_.color(json) : json;
            const ColorExpression color =
                given.is(Json::Kind::text) ? read_hex_color(given, AlphaDigits::last) : ColorExpression();
            const std::size_t count = given.is(Json::Kind::text) ? 4 : given.items(3, 4).size();
            for (std::size_t i = 0; i < count; ++i) {
                const float part = given.is(Json::Kind::text) ? color[i]->number : given.items()[i].real();
                is_taken |= set(name + "." + "rgba"[i], part) || set(name + "." + "xyzw"[i], part);
            }
        }
        // A query's plain name sets it for all arguments. Names are in order, so one with arguments then
        // wins.
        for (const std::string& other : known) {
            if (other.starts_with(name) && other[name.size()] == '(' && other.ends_with(')')) {
                is_taken |= set(other, read_value(json));
            }
        }
        if (!is_taken) {
            warnings.push_back(fmt::format(
                "{} does not take {} from its event{}", quote(effect_name), quote(short_variable_name(name)),
                suggestion_or_choices(short_variable_name(name), parameter_names(known))));
        }
    };
    for (const auto& [name, json] : by_name) {
        try {
            take(name, *json);
        } catch (const Error& error) {
            if (json->key().empty()) { // a value from C++ has neither a name nor a place
                throw Error("the parameter " + quote(short_variable_name(name)) + ": " + error.what());
            }
            throw;
        }
    }
    for (auto value = result.values.begin(); model != nullptr && value != result.values.end(); ++value) {
        check_value(*model, value->first, value->second);
    }
    return result;
}

void EffectTable::take_look(const std::string& block, EffectOverrides& overrides) {
    const BlockTypeTable::TypeInfo& type_info = blocks_.type_info(block);
    const auto part = [&](std::size_t i) {
        return static_cast<float>(type_info.command.type.color[i]) / 255;
    };
    overrides.texture = type_info.texture;
    overrides.tint =
        type_info.texture ? std::nullopt : std::optional(VectorExpression{part(0), part(1), part(2)});
}

std::shared_ptr<const LoadedEffect> EffectTable::choose_version(const EmitCommand& command,
                                                                const LoadedEffect& base, bool is_started,
                                                                ResolvedEffect& resolved,
                                                                Warnings& warnings) {
    EffectOverrides overrides = command.options->overrides;
    if (command.normal) {
        overrides.normal = constant_expression(*command.normal);
    }
    overrides.turns = overrides.turns && base.model; // a compiled one turns, or does not, as it is
    if (command.options->target) {
        overrides.has_target = base.model && reads_target(*base.effect);
        if (!overrides.has_target && !base.effect->has_target()) {
            warnings.push_back(quote(command.effect) +
                               R"( has no "beam" and reads no target, so "target" does nothing)");
        }
    }
    overrides.bounds_counts = (overrides.count || overrides.pattern) && culling(command).essential;
    GivenValues given = read_values(command.params, command.effect, base.model.get(), *base.effect, warnings);
    if (const auto block = given.block ? given.block : block_of(base.model.get())) {
        take_look(block->second, overrides);
    }
    if (is_started) {
        resolved.parameters = std::make_unique<EmitterParameters>(
            EmitterParameters{base.model, base.effect, texture_in(overrides)});
    }
    Variation variation(std::move(overrides));
    if (!base.model && !variation.key().empty()) {
        throw Error(R"(an effect that was defined as "compiled" can only be played as it is)");
    }
    Values& values = given.values;
    values.insert(variation.values().begin(), variation.values().end());

    Versions& versions = catalogue_.versions();
    std::shared_ptr<const LoadedEffect> varied;
    const bool is_narrowest = narrowing_ == Narrowing::all_parameters;
    if (is_started && base.model && !is_narrowest) {
        resolved.parameters->adjustable = versions.adjustable(base, variation, values);
    }
    if (is_started && resolved.parameters->adjustable) {
        const AdjustableVersion& adjustable = *resolved.parameters->adjustable;
        const std::shared_ptr<const LoadedEffect> narrow = versions.narrowed(adjustable, adjustable.spans);
        varied = adjustable.loaded;
        resolved.extent = extent_within(*varied->effect, *narrow->effect);
        if (narrow->effect->reach < varied->effect->reach) {
            values[leash_parameter] = leash_within(*narrow->effect);
        }
    } else if (base.model) {
        varied = is_narrowest ? versions.narrowest(base, std::move(variation), values)
                              : versions.of(base, std::move(variation), values);
    } else if (is_started && !base.effect->adjustable.empty()) {
        resolved.extent = {base.effect->horizon(), base.effect->reach};
    }
    resolved.arguments = arguments_for(values, *(varied ? *varied : base).effect);
    if (resolved.arguments.size() > limits::arguments) {
        throw Error(fmt::format("a command can set {} numbers at most", limits::arguments));
    }
    return varied;
}

// The effect's file may have changed or gone. The compiled effect then says all that is known.
std::unique_ptr<EmitterParameters> EffectTable::recover_parameters(const EmitCommand& command,
                                                                   const EffectVersion& version) {
    auto compiled_only = std::make_unique<EmitterParameters>(EmitterParameters{nullptr, version.effect});
    if (version.effect->adjustable.empty()) {
        return compiled_only;
    }
    try {
        ResolvedEffect resolved;
        Warnings said_already;
        const auto varied = choose_version(command, effect(command.effect, command.options->animation_choice),
                                           true, resolved, said_already);
        return std::move(varied && varied->compiled.hash == version.define.effect ? resolved.parameters
                                                                                  : compiled_only);
    } catch (const Error&) {
        return compiled_only;
    }
}

Adjustment EffectTable::adjust(const SetCommand& command, const EmitCommand& began, const Start& start,
                               const CompiledEffect& effect, const EmitterParameters& parameters,
                               Warnings& warnings) {
    GivenValues given =
        read_values(command.params, began.effect, parameters.model.get(), *parameters.base, warnings);
    Adjustment adjustment{
        {start.id}, {}, parameters.adjustable ? parameters.adjustable->spans : ParameterSpans()};
    bool has_grown = false;
    for (const auto& [name, value] : given.values) {
        adjustment.params.emplace_back(name, Json::of(Amount(double{value})));
        if (const auto span = adjustment.spans.find(name); span != adjustment.spans.end()) {
            Bounds& bounds = span->second;
            has_grown = has_grown || value < bounds.low || value > bounds.high;
            bounds = {std::min(bounds.low, value), std::max(bounds.high, value)};
        }
    }
    if (given.block) {
        EffectOverrides look;
        take_look(given.block->second, look);
        if (texture_in(look) != parameters.block_texture) {
            refuse_change(command, "the texture of " + quote(given.block->second));
        }
        for (std::size_t i = 0; look.tint && i < tint_parameters.size(); ++i) {
            given.values[tint_parameters[i]] = (*look.tint)[i]->number;
        }
        adjustment.params.emplace_back(given.block->first, Json::of(Amount(given.block->second)));
    }
    std::vector<Argument>& arguments = adjustment.entry.arguments = arguments_for(given.values, effect);
    for (const Argument& argument : arguments) {
        require_adjustable(command, argument, effect);
    }

    // With nothing but the compiled effect to go by, the emitter takes all of its extent. A dump says how
    // much.
    std::optional<EmitterExtent> extent = command.extent;
    const auto narrowed =
        has_grown ? catalogue_.versions().narrowed(*parameters.adjustable, adjustment.spans) : nullptr;
    const bool is_unknown = !parameters.model && !began.options->extent && !arguments.empty();
    if (const CompiledEffect* narrow = narrowed ? narrowed->effect.get() : is_unknown ? &effect : nullptr) {
        if (narrow->horizon() > effect.horizon()) {
            refuse_change(command, "so long a lifetime");
        }
        extent = extent_within(effect, *narrow);
        if (const std::optional<float> leash = leash_of(start, effect);
            leash && *leash < leash_within(*narrow)) {
            assign_argument(arguments,
                            arguments_for({{leash_parameter, leash_within(*narrow)}}, effect).at(0));
        }
    }
    if (extent && start.extent && start.extent->widened_to(*extent) != *start.extent) {
        adjustment.entry.extent = start.extent->widened_to(*extent);
    }
    return adjustment;
}

} // namespace sparkwire

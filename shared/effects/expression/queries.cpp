#include "shared/effects/expression/queries.hpp"

#include "shared/effects/expression/functions.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/cell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace sparkwire {
namespace {

using Kind = Expression::Kind;

/// Viewers draw frames at their own rates, so a tick stands for a frame.
constexpr std::array<std::string_view, 5> frame_time_queries{
    "query.delta_time", "query.last_frame_time", "query.average_frame_time", "query.minimum_frame_time",
    "query.maximum_frame_time"};

constexpr std::array<std::string_view, 3> entity_array_queries{
    "query.get_nearby_entities", "query.get_nearby_entities_except_self", "query.combine_entities"};

/// An argument that is worked out is usually an axis, a channel of a colour, or a slot of armour.
constexpr int argument_indices = 5;

/// Nothing unless it is a number or a string.
std::optional<std::string> literal_text(const Expression& argument) {
    const bool is_negated =
        argument->kind == Kind::call && argument->function->name == "-" && argument->operands[0].is_zero();
    const Expression& literal = is_negated ? argument->operands[1] : argument;
    if (literal->kind != Kind::number) {
        return std::nullopt;
    }
    return literal->name.empty() ? fmt::format("{}", is_negated ? 0 - literal->number : literal->number)
                                 : lower_case(literal->name);
}

/// The parameters that differ in one argument.
struct ParameterFamily {
    std::string before;
    std::string after;
    Expression other; ///< for an argument that has no parameter of its own

    [[nodiscard]] Expression chosen_by(const Expression& argument) const {
        const auto& operands = argument->operands;
        if (const std::optional<std::string> text = literal_text(argument)) {
            const std::string name = before + *text + after;
            return name.size() <= limits::name_bytes ? Expression::variable(name) : other;
        }
        if (argument->kind == Kind::conditional) {
            return Expression({.kind = Kind::conditional,
                               .operands = {operands[0], chosen_by(operands[1]), chosen_by(operands[2])}});
        }
        std::vector<Expression> choices{argument, other};
        for (int index = 0; index < argument_indices; ++index) {
            choices.push_back(chosen_by(static_cast<float>(index)));
        }
        return Expression::call("[]", std::move(choices));
    }
};

/// Nothing if two arguments are worked out, or the name would be too long.
std::optional<Expression> parameter_for(const Query& query, const std::vector<Expression>& arguments,
                                        const Expression& other) {
    const auto chooser = std::find_if_not(arguments.begin(), arguments.end() - 1, literal_text);
    ParameterFamily family{query.name + "(", "", other};
    for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
        if (argument == chooser) {
            continue;
        }
        const std::optional<std::string> text = literal_text(*argument);
        if (!text) {
            return std::nullopt;
        }
        (argument < chooser ? family.before : family.after) += argument < chooser ? *text + "," : "," + *text;
    }
    family.after += ")" + query.members;
    if (family.before.size() + family.after.size() > limits::name_bytes) {
        return std::nullopt;
    }
    const Expression chosen = family.chosen_by(*chooser);
    return chosen.is(other) ? std::nullopt : std::optional(chosen);
}

/// Nothing unless there are arguments, and each is a string.
std::optional<Expression> is_last_surface(const std::vector<Expression>& names) {
    std::optional<Expression> is_any;
    for (const Expression& name : names) {
        if (name->kind != Kind::number || name->name.empty()) {
            return std::nullopt;
        }
        const float number = medium_number(std::string_view(name->name).substr(1, name->name.size() - 2));
        const Expression is_this =
            Expression::call("==", {Expression::variable(last_surface_variable), number});
        is_any = is_any ? Expression::call("math.max", {*is_any, is_this}) : is_this;
    }
    return is_any;
}

} // namespace

Expression resolve_query(const Query& query, const std::function<void(std::string_view)>& warn) {
    if (std::ranges::count(frame_time_queries, query.name) != 0) {
        return Expression::variable(delta_time_query);
    }
    if (std::ranges::count(entity_array_queries, query.name) != 0) {
        warn("there are no entities, so " + query.name + " finds none");
        return Expression({.kind = Kind::absent});
    }
    if (query.name == "query.last_surface") {
        const std::optional<Expression> test =
            is_last_surface(query.arguments.value_or(std::vector<Expression>()));
        if (!test) {
            warn("query.last_surface takes the names of surfaces, such as 'metal', so it reads as 0");
        }
        return test.value_or(0.0F);
    }
    Expression plain = Expression::variable(query.name + query.members);
    if (!query.arguments) {
        return plain;
    }
    const std::vector<Expression>& arguments = *query.arguments;
    if (query.name == "query.count") {
        return Expression({.kind = Kind::count, .operands = arguments});
    }
    if (const Function* function = find_function(query.name)) {
        if (function->takes(arguments.size())) {
            return Expression::call(query.name, arguments);
        }
        warn(function->arity_fault(arguments.size()) + ", so it reads as 0");
        return 0.0F;
    }
    const std::optional<Expression> parameter =
        arguments.empty() ? plain : parameter_for(query, arguments, plain);
    if (!parameter) {
        warn("these arguments cannot be part of a name, so the parameter is " + quote(plain->name));
    }
    return parameter.value_or(plain);
}

} // namespace sparkwire

#include "shared/effects/import/variable_uses.hpp"

#include "shared/effects/expression/parser.hpp"
#include "shared/effects/expression/struct_members.hpp"
#include "shared/simulation/text/wording.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

constexpr std::array provided{
    "emitter_age",         "emitter_lifetime",    "emitter_random_1",    "emitter_random_2",
    "emitter_random_3",    "emitter_random_4",    "particle_age",        "particle_lifetime",
    "particle_random_1",   "particle_random_2",   "particle_random_3",   "particle_random_4",
    "particle_position.x", "particle_position.y", "particle_position.z", "particle_velocity.x",
    "particle_velocity.y", "particle_velocity.z", "particle_speed",      "particle_on_ground",
    "particle_contacts",   "particle_phase",      "particle_phase_age",  "particle_last_surface",
    "particle_along",      "particle_branch"};

/// Those that have a default, or that a parent passes.
void list_parameters(const Effect& effect, std::set<std::string>& names) {
    effect.each_emitter([&](const Effect& emitter) {
        for (const auto& entry : emitter.defaults) {
            names.insert(entry.first);
        }
        for (const Offspring& offspring : emitter.offspring) {
            for (const auto& entry : offspring.params) {
                names.insert(entry.first);
            }
            list_parameters(*offspring.effect, names);
        }
    });
}

bool is_member_of(const std::set<std::string>& structs, const std::string& name) {
    for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
        if (structs.contains(name.substr(0, dot))) {
            return true;
        }
    }
    return false;
}

} // namespace

void VariableUses::note(const Expression& expression, const Location& where) {
    using Kind = Expression::Kind;
    if (expression->kind == Kind::variable && expression->name.starts_with("variable.")) {
        read_.try_emplace(expression->name, where);
    } else if (const std::string& name = expression->name;
               expression->kind == Kind::variable && name.find('(') != std::string::npos) {
        plain_queries_[name] = name.substr(0, name.find('(')) + name.substr(name.rfind(')') + 1);
    } else if (expression->kind == Kind::assignment) {
        assigned_.insert(expression->name);
        for (const std::string& source : copied_variables(expression->operands[0])) {
            copied_.insert(source);
            copies_.insert(expression->name);
        }
    }
    // What is left of `??` is meant to be unset at times.
    for (std::size_t i = expression->kind == Kind::fallback ? 1 : 0; i < expression->operands.size(); ++i) {
        note(expression->operands[i], where);
    }
}

void VariableUses::declare_query_arguments(Effect& emitter) const {
    for (const auto& [name, plain] : plain_queries_) {
        if (!emitter.defaults.contains(plain) || emitter.defaults.contains(name)) {
            continue;
        }
        emitter.defaults[name] = emitter.defaults[plain];
        if (emitter.ranges.contains(plain)) {
            emitter.ranges[name] = emitter.ranges[plain];
        }
        if (emitter.wholes.contains(plain)) {
            emitter.wholes.insert(name);
        }
    }
}

void VariableUses::warn_of_unset(const Effect& effect, Warnings& warnings) const {
    std::set<std::string> known = assigned_;
    list_parameters(effect, known);
    for (const char* name : provided) {
        known.insert(full_variable_name(name));
    }
    std::vector<std::string_view> choices;
    std::ranges::transform(known, std::back_inserter(choices), short_variable_name);
    std::set<std::string_view> warned;
    for (const auto& [name, where] : read_) {
        const auto member = known.lower_bound(name + ".");
        const bool is_struct =
            copied_.contains(name) && member != known.end() && member->starts_with(name + ".");
        if (known.contains(name) || is_struct || is_member_of(copies_, name) ||
            !warned.insert(parameter_name(name)).second) {
            continue;
        }
        const bool is_of_another_type = std::ranges::count(known, parameter_name(name), parameter_name) != 0;
        warnings.push_back(where.describe(
            is_of_another_type
                ? quote(parameter_name(name)) + " is not of the type that is read here, and so gives 0"
                : quote(parameter_name(name)) + R"( is not in "params", so it is 0 unless an event sets it)" +
                      suggestion(short_variable_name(name), choices)));
    }
}

} // namespace sparkwire

// What a particle or an emitter does when its moment comes.
#include "shared/effects/compiler/lowering.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {
namespace {

class ReactionLowering {
public:
    ReactionLowering(Lowering& lowering, const EmitterTransform& transform, bool by_emitter,
                     const ReactionTrigger& trigger, Scope& scope)
        : lowering_(lowering), transform_(transform), by_emitter_(by_emitter), trigger_(trigger),
          scope_(scope) {}

    void lower(const Action& action, Value due) {
        scope_.evaluate_if(due, action.statement);
        const FiringValues firing{.by_emitter = by_emitter_,
                                  .flag = due,
                                  .position = trigger_.position,
                                  .most_times = trigger_.most_times,
                                  .repeats = trigger_.repeats};
        if (action.offspring) {
            lowering_.firings.push_back(of_offspring(firing, *action.offspring));
        }
        if (!action.sound.empty()) {
            FiringValues& sound = lowering_.firings.emplace_back(firing);
            sound.sound = action.sound;
            sound.contact = trigger_.contact;
        }
        for (const Action& next : action.sequence) {
            lower(next, due);
        }
        if (!action.choices.empty()) {
            choose(action.choices, due);
        }
    }

private:
    void choose(const std::vector<Action>& choices, Value due) {
        double total = 0;
        for (const Action& choice : choices) {
            total += choice.weight;
        }
        const Value roll = lowering_.compilation.draw(trigger_.key);
        double passed = 0;
        for (const Action& choice : choices) {
            if (choice.weight > 0) {
                const Value is_above = at_least(roll, static_cast<float>(passed / total));
                const Value is_below = less(roll, static_cast<float>((passed += choice.weight) / total));
                lower(choice, both(due, both(is_above, is_below)));
            }
        }
    }

    FiringValues of_offspring(FiringValues firing, std::size_t index) {
        const Offspring& offspring = lowering_.effect.offspring[index];
        firing.offspring = index;
        if (trigger_.lift) {
            firing.position = firing.position + *trigger_.lift;
        }
        const auto pass = [&](const std::string& name, Value value) {
            firing.params[name] = {value, value.bounds()};
        };
        const auto pass_vector = [&](const std::string& name, const Vector& vector, float size) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                firing.params[name + "." + "xyz"[axis]] = {vector[axis], {-size, size}};
            }
        };
        if (offspring.reads_model) {
            for (const auto& [name, binding] : lowering_.model.variables) {
                pass(name, binding.value);
            }
        }
        for (const auto& [name, expression] : offspring.params) {
            Value value = scope_.evaluate(expression);
            offspring.effect->each_emitter([&, &key = name](const Effect& emitter) {
                const auto range = emitter.ranges.find(key);
                value = range != emitter.ranges.end() ? clamp(value, range->second.low, range->second.high)
                                                      : value;
            });
            pass(name, value);
        }
        if (!offspring.inherit.is_zero()) {
            const Value inherit = scope_.evaluate(offspring.inherit);
            pass_vector(inherited_velocity, trigger_.velocity * inherit,
                        inherit.is(0) ? 0 : most(inherit) * trigger_.most_speed);
            // The child's first step is in this tick, and must not carry it past its parent.
            firing.position = firing.position - trigger_.move * clamp(inherit, 0, 1);
        }
        if (offspring.aligned) {
            pass_vector(inherited_normal, trigger_.normal, 1);
        }
        if (const Value leash = lowering_.leash(limits::leash); !leash.constant()) {
            pass(leash_parameter, leash);
        }
        // The child works the same chain out for itself, from the anchor.
        if (const std::optional<Mount>& mount = lowering_.effect.mount;
            offspring.bound && mount && mount->is_on_model) {
            firing.position = firing.position - transform_.space.origin;
            std::set<std::string> names;
            for (const Joint& joint : mount->joints) {
                list_names(joint, names);
            }
            for (const std::string& name : names) {
                pass(inherited_names(name)[0], lowering_.model.of_joints.at(name).value);
                pass(inherited_names(name)[1], lowering_.model.of_joints.at(name).given);
            }
        }
        return firing;
    }

    Lowering& lowering_;
    const EmitterTransform& transform_;
    bool by_emitter_;
    const ReactionTrigger& trigger_;
    Scope& scope_;
};

} // namespace

void lower_reaction(Lowering& lowering, const EmitterTransform& transform, const Reaction& reaction,
                    ReactionTrigger trigger, Scope& scope) {
    const Value chance = reaction.rate ? scope.evaluate(*reaction.rate) * lowering.step_seconds()
                                       : scope.evaluate(reaction.chance);
    trigger.repeats = trigger.most_times > 1;
    if (!(chance.bounds().low >= 1)) {
        trigger.due = both(trigger.due, less(lowering.compilation.draw(trigger.key), chance));
        trigger.most_times = std::max(trigger.most_times * std::min(chance.bounds().high, 1.0F), 1.0F);
    }
    ReactionLowering(lowering, transform, reaction.is_of_emitter(), trigger, scope)
        .lower(*reaction.action, trigger.due);
}

} // namespace sparkwire

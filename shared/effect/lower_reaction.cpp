// What a particle or an emitter does when its moment comes.
#include "shared/effect/lowering.hpp"

namespace sparkwire {
namespace {

class Reactor {
public:
    Reactor(Lowering& lowering, const Stance& stance, bool by_emitter, const Occasion& occasion, Scope& scope)
        : lowering_(lowering), stance_(stance), by_emitter_(by_emitter), occasion_(occasion), scope_(scope) {}

    void lower(const Deed& deed, Value due) {
        scope_.evaluate_if(due, deed.statement);
        const FiringValues firing{.by_emitter = by_emitter_,
                                  .flag = due,
                                  .position = occasion_.position,
                                  .most_times = occasion_.most_times};
        if (deed.offspring) {
            lowering_.firings.push_back(of_offspring(firing, *deed.offspring));
        }
        if (!deed.sound.empty()) {
            lowering_.firings.emplace_back(firing).sound = deed.sound;
        }
        for (const Deed& next : deed.sequence) {
            lower(next, due);
        }
        if (!deed.choices.empty()) {
            choose(deed.choices, due);
        }
    }

private:
    void choose(const std::vector<Deed>& choices, Value due) {
        double total = 0;
        for (const Deed& choice : choices) {
            total += choice.weight;
        }
        const Value roll = lowering_.compilation.draw(occasion_.key);
        double passed = 0;
        for (const Deed& choice : choices) {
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
        const auto pass = [&](const std::string& name, Value value) {
            firing.params[name] = {value, value.bounds()};
        };
        const auto pass_vector = [&](const std::string& name, const Vector& vector, float size) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                firing.params[name + "." + "xyz"[axis]] = {vector[axis], {-size, size}};
            }
        };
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
            pass_vector(inherited_velocity, occasion_.velocity * inherit,
                        inherit.is(0) ? 0 : most(inherit) * occasion_.most_speed);
        }
        if (offspring.aligned) {
            pass_vector(inherited_normal, occasion_.normal, 1);
        }
        // The child works the same chain out for itself, from the anchor.
        if (const std::optional<Mount>& mount = lowering_.effect.mount;
            offspring.bound && mount && mount->playback) {
            firing.position = firing.position - stance_.space.origin;
            pass(inherited_phase, stance_.phase + occasion_.lag);
            pass(inherited_ticks, stance_.ticks + occasion_.lag);
            std::set<std::string> names;
            for (const Joint& joint : mount->joints) {
                list_parameters(joint, names);
            }
            for (const std::string& name : names) {
                pass(name, Scope(lowering_.compilation).binding(name).value);
            }
        }
        return firing;
    }

    Lowering& lowering_;
    const Stance& stance_;
    bool by_emitter_;
    const Occasion& occasion_;
    Scope& scope_;
};

} // namespace

void lower_reaction(Lowering& lowering, const Stance& stance, const Reaction& reaction, Occasion occasion,
                    Scope& scope) {
    const Value chance = reaction.rate ? scope.evaluate(*reaction.rate) * lowering.step_seconds()
                                       : scope.evaluate(reaction.chance);
    if (!(chance.bounds().low >= 1)) {
        occasion.due = both(occasion.due, less(lowering.compilation.draw(occasion.key), chance));
        occasion.most_times = std::max(occasion.most_times * std::min(chance.bounds().high, 1.0F), 1.0F);
    }
    Reactor(lowering, stance, reaction.is_of_emitter(), occasion, scope).lower(*reaction.deed, occasion.due);
}

} // namespace sparkwire

// An effect is a tree of emitters. Each becomes a part, compiled for the values that its parent can pass it.
#include "shared/effects/compiler/compiler.hpp"

#include "shared/effects/compiler/part_compiler.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

bool senses_itself(const Effect& emitter) {
    const Motion& motion = emitter.motion;
    return motion.collision || motion.channels != 0 || !motion.media.empty() || !motion.fatal_media.empty() ||
           (emitter.birth.pattern && emitter.birth.pattern->kind == Pattern::Kind::rubble);
}

bool family_senses(const Effect& emitter) {
    return senses_itself(emitter) || std::ranges::any_of(emitter.offspring, [](const Offspring& child) {
               return family_senses(*child.effect) ||
                      std::ranges::any_of(child.effect->companions, family_senses);
           });
}

/// Its emitter's state, or its births, depend on where its anchor or its target has been, or on its attitude.
bool minds_path(const Effect& emitter) {
    const bool leaves_stream = !emitter.emission.rate.is_zero() && !emitter.motion.follows_emitter;
    return leaves_stream || emitter.emission.trail || emitter.birth.inherits || emitter.mount ||
           emitter.has_target || std::ranges::any_of(emitter.reactions, [](const Reaction& r) {
               return r.moment >= Reaction::Moment::distance;
           });
}

/// What all of an effect's emitters allow.
ParameterRange range_of(const Effect& effect, const std::string& name, std::uint32_t parameter) {
    ParameterRange range{parameter, Bounds{}.low, Bounds{}.high};
    effect.each_emitter([&](const Effect& emitter) {
        if (const auto own = emitter.ranges.find(name); own != emitter.ranges.end()) {
            range = {parameter, std::max(range.low, own->second.low), std::min(range.high, own->second.high)};
        }
    });
    return range;
}

class FamilyCompiler {
public:
    FamilyCompiler(std::uint32_t tick_rate, const EmitterVisitor& visit)
        : tick_rate_(tick_rate), visit_(visit) {}

    CompiledEffect compile(const Effect& effect) {
        const FloatMode mode;
        std::uint32_t root = 0;
        // A model's first part is finished last, when it is known which of its values the others read.
        std::optional<PartCompiler> model;
        effect.each_emitter([&](const Effect& emitter) {
            const Role role{.root = root++, .leashed = family_senses(emitter), .model = model_values_};
            if (emitter.rig) {
                model_values_ = &model.emplace(emitter, tick_rate_, role).lowered().model;
                compiled_.parts.emplace_back();
                return;
            }
            PartCompiler compiler(emitter, tick_rate_, role);
            const Extent extent = add(emitter, compiler, 0, {});
            if (extent.sensed > limits::reach) {
                throw Error(fmt::format("it and its sub-emitters sense the world over {} blocks away; give "
                                        "them a smaller \"reach\"",
                                        limits::reach));
            }
            compiled_.reach = std::max(compiled_.reach, std::min(extent.reach, limits::reach));
            compiled_.endless = compiled_.endless || compiler.lowered().emitter.endless;
        });
        if (model) {
            finish_model(effect, *model);
        }
        for (std::uint32_t parameter = 0; parameter < compiled_.parameters.size(); ++parameter) {
            if (const std::string& name = compiled_.parameters[parameter]; effect.adjustable.contains(name)) {
                compiled_.adjustable.push_back(range_of(effect, name, parameter));
            }
        }
        compiled_.most_particles =
            most_particles_ < Part::unbounded ? static_cast<std::uint32_t>(most_particles_) : Part::unbounded;
        return std::move(compiled_);
    }

private:
    /// Of an emitter with all that descend from it.
    struct Extent {
        std::uint32_t reach = 0;
        std::uint32_t sensed = 0; ///< how far away one can need blocks or attractors
        float by_particle = 0;    ///< descendants of each of its particles
        float by_emitter = 0;     ///< and those that it fires itself
    };

    /// A value of a model's first part that another part reads.
    struct SharedValue {
        std::size_t part;
        Value value;
        Register column;
    };

    void finish_model(const Effect& effect, PartCompiler& model) {
        for (const SharedValue& shared : shared_) {
            model.keep(shared.value);
        }
        compiled_.parts[0] = model.part(compiled_.parameters);
        if (visit_) {
            visit_(effect, model.lowered());
        }
        for (const SharedValue& shared : shared_) {
            compiled_.parts[shared.part].shared.push_back({model.kept(shared.value), shared.column});
        }
        compiled_.reach =
            std::max(compiled_.reach, std::min(own_reach(effect, model.lowered().step), limits::reach));
        compiled_.endless = compiled_.trails = true;
    }

    Extent add(const Effect& emitter, PartCompiler& compiler, std::size_t generation,
               const FiredBy& fired_by) {
        if (compiled_.parts.size() == limits::parts || generation > limits::generations) {
            throw Error(fmt::format("it has over {} emitters, or sub-emitters over {} deep", limits::parts,
                                    limits::generations));
        }
        const std::size_t index = compiled_.parts.size();
        compiled_.parts.push_back(compiler.part(compiled_.parameters));
        if (visit_) {
            visit_(emitter, compiler.lowered());
        }
        for (const auto& [value, column] : compiler.shared()) {
            shared_.push_back({index, value, column});
        }
        const bool is_anchored = compiled_.parts[index].is_root || compiled_.parts[index].is_bound;
        compiled_.trails = compiled_.trails || (is_anchored && minds_path(emitter));
        const ParticleBound bound{compiler.lowered().emitter.bound,
                                  static_cast<double>(compiled_.parts[index].life),
                                  static_cast<double>(compiled_.parts[index].span), fired_by};
        most_particles_ += bound.alive();
        Extent extent;
        for (std::size_t i = 0; i < emitter.offspring.size(); ++i) {
            const Offspring& offspring = emitter.offspring[i];
            const bool is_bound = is_anchored && offspring.bound;
            offspring.effect->each_emitter([&](const Effect& child) {
                add_child({index, compiler, bound, i, generation},
                          as_fired(child, offspring, emitter, is_bound), is_bound, extent);
            });
        }
        // What a root fires itself is no more a chain reaction than its own births are.
        if (!(std::max(extent.by_particle, generation == 0 ? 0 : extent.by_emitter) <= limits::descendants)) {
            throw Error(fmt::format("one particle could give rise to over {:.0f} others; make fewer, or give "
                                    "a \"max\" to what sets their number",
                                    limits::descendants));
        }
        if (compiled_.parts[index].horizon > limits::horizon_seconds * tick_rate_) {
            throw Error(fmt::format("a particle and its sub-emitters could last over {} seconds; shorten "
                                    "them, or give a \"max\" to what sets their time",
                                    limits::horizon_seconds));
        }
        finish_sounds(compiled_.parts[index], emitter);
        const std::uint32_t reach = own_reach(emitter, compiler.lowered().step);
        extent.reach += reach;
        extent.sensed += family_senses(emitter) ? reach : 0;
        return extent;
    }

    void finish_sounds(Part& part, const Effect& emitter) const {
        const auto is_silent = [](const Firing& firing) { return firing.sound.empty(); };
        // The horizon outlasts a sound, so that a viewer whose frames are late can still rebuild it.
        const bool by_particle = !std::ranges::all_of(part.firings, is_silent);
        if (by_particle || !std::ranges::all_of(part.emitter_firings, is_silent)) {
            const Tick needed = (by_particle ? part.life : 0) + 1 + sound_memory(tick_rate_);
            part.horizon = std::max(part.horizon, std::min(needed, limits::horizon_seconds * tick_rate_));
        }
        // A child's seed follows from its place in the list, which a sound should not change. Bedrock effects
        // keep the order that they had in release 0.1.
        if (emitter.motion.exact) {
            std::stable_partition(part.firings.begin(), part.firings.end(), is_silent);
        }
    }

    struct Parent {
        std::size_t part;
        const PartCompiler& compiler;
        const ParticleBound& bound;
        std::size_t offspring;
        std::size_t generation;
    };

    /// Every firing of an offspring shares its parts.
    void add_child(const Parent& parent, const Effect& child, bool is_bound, Extent& extent) {
        std::vector<const FiringValues*> firings;
        FiredBy fired_by{&parent.bound};
        Role role{.leashed = family_senses(child),
                  .passed = std::map<std::string, Bounds>(),
                  .is_bound = is_bound,
                  .model = model_values_};
        for (const FiringValues& firing : parent.compiler.lowered().firings) {
            if (firing.offspring != parent.offspring) {
                continue;
            }
            firings.push_back(&firing);
            FiredBy::Count& count = firing.by_emitter ? fired_by.emitter : fired_by.particles;
            ++(firing.repeats ? count.repeating : count.single);
            for (const auto& [name, param] : firing.params) {
                Bounds& bounds = role.passed->try_emplace(name, param.second).first->second;
                bounds = {std::min(bounds.low, param.second.low), std::max(bounds.high, param.second.high)};
            }
        }
        if (firings.empty()) {
            return;
        }
        PartCompiler compiler(child, tick_rate_, role);
        const auto index = static_cast<std::uint16_t>(compiled_.parts.size());
        const Extent own = add(child, compiler, parent.generation + 1, fired_by);
        const EmitterValues& emitter = compiler.lowered().emitter;
        const float births = emitter.most_births + emitter.most_rate * emitter.span;
        const Part& made = compiled_.parts[index];
        Part& part = compiled_.parts[parent.part];
        for (const FiringValues* firing : firings) {
            parent.compiler.add_firing(part, *firing, &compiler, index);
            part.horizon =
                std::max(part.horizon, (firing->by_emitter ? 0 : part.life) + 1 + made.span + made.horizon);
            (firing->by_emitter ? extent.by_emitter : extent.by_particle) +=
                firing->most_times * (births * (1 + own.by_particle) + own.by_emitter);
        }
        extent.reach = std::max(extent.reach, own.reach);
        extent.sensed = std::max(extent.sensed, own.sensed);
    }

    static Effect as_fired(Effect child, const Offspring& offspring, const Effect& parent, bool is_bound) {
        child.emission.trail.reset();
        child.emission.loops = false;
        if (!is_bound) { // it never moves
            child.mount.reset();
            child.birth.inherits = false;
        } else if (parent.mount && parent.mount->is_on_model) {
            child.mount = Mount{parent.mount->joints, true};
        }
        if (!offspring.inherit.is_zero()) {
            child.birth.push = vector_variable(inherited_velocity);
        }
        if (offspring.aligned) {
            child.birth.normal = vector_variable(inherited_normal);
        }
        return child;
    }

    static std::uint32_t own_reach(const Effect& emitter, const StepValues& step) {
        if (step.leash) {
            return static_cast<std::uint32_t>(*step.leash) + leash_margin;
        }
        const bool is_known = step.most_distance <= limits::reach;
        return emitter.reach.value_or(is_known ? static_cast<std::uint32_t>(std::ceil(step.most_distance))
                                               : limits::default_reach);
    }

    std::uint32_t tick_rate_;
    const EmitterVisitor& visit_;
    CompiledEffect compiled_;
    double most_particles_ = 0;
    const ModelValues* model_values_ = nullptr;
    std::vector<SharedValue> shared_;
};

} // namespace

CompiledEffect compile(const Effect& effect, std::uint32_t tick_rate, const EmitterVisitor& visit) {
    return FamilyCompiler(tick_rate, visit).compile(effect);
}

} // namespace sparkwire

// An effect is a tree of emitters. Each becomes a part, compiled for the values that its parent can pass it.
#include "shared/effect/compiler.hpp"

#include "shared/effect/part_compiler.hpp"
#include "shared/text/error.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

bool senses_itself(const Effect& emitter) {
    const Motion& motion = emitter.motion;
    return motion.collision || motion.channels != 0 || !motion.media.empty() ||
           (emitter.birth.pattern && emitter.birth.pattern->kind == Pattern::Kind::rubble);
}

bool family_senses(const Effect& emitter) {
    return senses_itself(emitter) || std::ranges::any_of(emitter.offspring, [](const Offspring& child) {
               return family_senses(*child.effect) ||
                      std::ranges::any_of(child.effect->companions, family_senses);
           });
}

class FamilyCompiler {
public:
    explicit FamilyCompiler(std::uint32_t tick_rate) : tick_rate_(tick_rate) {}

    CompiledEffect compile(const Effect& effect) {
        std::uint32_t root = 0;
        effect.each_emitter([&](const Effect& emitter) {
            PartCompiler compiler(emitter, tick_rate_, {root++, family_senses(emitter)});
            const Extent extent = add(emitter, compiler, 0);
            if (extent.sensed > limits::reach) {
                throw Error(fmt::format("it and its sub-emitters sense the world over {} blocks away; give "
                                        "them a smaller \"reach\"",
                                        limits::reach));
            }
            compiled_.reach = std::max(compiled_.reach, std::min(extent.reach, limits::reach));
            compiled_.endless = compiled_.endless || compiler.lowered().emitter.endless;
            compiled_.trails = compiled_.trails || emitter.emission.trail;
        });
        return std::move(compiled_);
    }

private:
    /// Of a particle with all that descend from it.
    struct Extent {
        std::uint32_t reach = 0;
        std::uint32_t sensed = 0; ///< how far away one can need blocks or attractors
        float descendants = 0;
    };

    Extent add(const Effect& emitter, PartCompiler& compiler, std::size_t generation) {
        if (compiled_.parts.size() == limits::parts || generation > limits::generations) {
            throw Error(fmt::format("it has over {} emitters, or sub-emitters over {} deep", limits::parts,
                                    limits::generations));
        }
        if (emitter.motion.follows_emitter && senses_itself(emitter)) {
            throw Error("particles that are attached to their emitter cannot sense blocks or attractors");
        }
        const std::size_t index = compiled_.parts.size();
        compiled_.parts.push_back(compiler.part(compiled_.parameters));
        Extent extent;
        for (std::size_t i = 0; i < emitter.offspring.size(); ++i) {
            emitter.offspring[i].effect->each_emitter([&](const Effect& child) {
                const Extent added =
                    add_child(index, compiler, i, as_fired(child, emitter.offspring[i]), generation + 1);
                extent = {std::max(extent.reach, added.reach), std::max(extent.sensed, added.sensed),
                          extent.descendants + added.descendants};
            });
        }
        if (!(extent.descendants <= limits::descendants)) {
            throw Error(fmt::format("one particle could give rise to over {:.0f} others; make fewer, or give "
                                    "a \"max\" to what sets their number",
                                    limits::descendants));
        }
        if (compiled_.parts[index].horizon > limits::horizon_seconds * tick_rate_) {
            throw Error(fmt::format("a particle and its sub-emitters could last over {} seconds; shorten "
                                    "them, or give a \"max\" to what sets their time",
                                    limits::horizon_seconds));
        }
        const std::uint32_t reach = own_reach(emitter, compiler.lowered().step);
        extent.reach += reach;
        extent.sensed += family_senses(emitter) ? reach : 0;
        return extent;
    }

    Extent add_child(std::size_t parent, const PartCompiler& compiler, std::size_t offspring,
                     const Effect& child, std::size_t generation) {
        const FiringValues& values = compiler.lowered().step.firings[offspring];
        Role role{.leashed = family_senses(child), .passed = std::map<std::string, Bounds>()};
        for (const auto& [name, param] : values.params) {
            role.passed->emplace(name, param.second);
        }
        PartCompiler child_compiler(child, tick_rate_, role);
        const auto index = static_cast<std::uint16_t>(compiled_.parts.size());
        const Extent extent = add(child, child_compiler, generation);
        const Part& made = compiled_.parts[index];
        Part& part = compiled_.parts[parent];
        part.firings.push_back(compiler.firing(offspring, child_compiler, index));
        part.horizon = std::max(part.horizon, part.life + 1 + made.span + made.horizon);
        const EmitterValues& emitter = child_compiler.lowered().emitter;
        const float births = emitter.most_births + emitter.most_rate * emitter.span;
        return {extent.reach, extent.sensed, values.most_times * births * (1 + extent.descendants)};
    }

    static Effect as_fired(Effect child, const Offspring& offspring) {
        child.emission.trail.reset(); // it never moves
        child.emission.loops = false;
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
            return static_cast<std::uint32_t>(*step.leash + limits::collision_radius) + 3;
        }
        const bool is_known = step.most_distance <= limits::reach;
        return emitter.reach.value_or(is_known ? static_cast<std::uint32_t>(std::ceil(step.most_distance))
                                               : limits::default_reach);
    }

    std::uint32_t tick_rate_;
    CompiledEffect compiled_;
};

} // namespace

CompiledEffect compile(const Effect& effect, std::uint32_t tick_rate) {
    return FamilyCompiler(tick_rate).compile(effect);
}

} // namespace sparkwire

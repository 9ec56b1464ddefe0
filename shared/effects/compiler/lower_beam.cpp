// An emitter's target, and the particles on the way to it.
//
// The points of a beam are counted here from its last birth, because a ribbon's head is its youngest
// particle: first the trunk from the emitter, and then each branch from its root.
#include "shared/effects/compiler/lowering.hpp"
#include "shared/effects/compiler/sampler.hpp"
#include "shared/simulation/timeline/place.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// A branch begins at this share of the trunk's width, and ends in a point.
constexpr float branch_width = 0.5F;

Value smooth_fraction(Value number) {
    const Value fraction = number - floor(number);
    const Value square = fraction * fraction;
    return square * (3 - fraction * 2);
}

/// From -1 to 1 on each axis. It passes smoothly through random values, which lie at the whole numbers of `x`
/// and `time`.
Vector smooth_noise(Value key, Value x, Value time) {
    const auto between = [](Value number, const auto& at) {
        const std::array<Vector, 2> ends{at(floor(number)), at(floor(number) + 1)};
        const Value share = smooth_fraction(number);
        return lerp(ends[0], ends[1], {share, share, share});
    };
    return between(time, [&](Value moment) {
        return between(x, [&](Value place) {
            const Value corner = apply(Op::mix, apply(Op::mix, key, moment), place);
            const auto part = [&](std::uint32_t axis) { return numbered_random(corner, axis) * 2 - 1; };
            return Vector{part(1), part(2), part(3)};
        });
    });
}

/// The emitters of one effect draw the same numbers here, so a beam's core and its glow have one shape.
class BeamLowering {
public:
    BeamLowering(Lowering& lowering, const EmitterValues& emitter, const Vector& way, Scope& scope)
        : compilation_(lowering.compilation), beam_(*lowering.effect.beam), scope_(scope),
          key_(emitter.shared_key), axis_(axis_of(way)), length_(sqrt(dot(way, way))),
          sag_(scope.evaluate(beam_.sag)), noise_(scope.evaluate(beam_.noise)),
          wavelength_(scope.evaluate(beam_.wavelength)), time_(scope.evaluate(beam_.speed)) {
        time_ = time_ * (apply(Op::to_float, emitter.age) / lowering.tick_rate);
    }

    void place(Value index, BirthValues& values) const {
        const auto segments = static_cast<float>(beam_.segments);
        const Value number = static_cast<float>(beam_.points() - 1) - index;
        Value along = values.toward_target = number / segments;
        if (beam_.branches != 0) {
            along = place_on_branch(number, values);
        }
        const Value arch = values.toward_target * (1 - values.toward_target) * 4;
        Vector bend = wobble(key_, axis_, values.toward_target * length_);
        bend = bend * min(arch * 2, 1);
        bend[1] = bend[1] - arch * sag_;
        values.position = values.position + bend;
        values.most_offset += most(sag_) + most(noise_);
        scope_.provide("variable.particle_along", along);
        scope_.provide("variable.particle_branch", values.branch);
    }

private:
    /// Across `axis`, and no longer than the beam's noise.
    [[nodiscard]] Vector wobble(Value key, const Vector& axis, Value blocks) const {
        const Vector any = smooth_noise(key, blocks / wavelength_, time_);
        const Vector across = any - axis * dot(any, axis);
        return across * (noise_ / max(sqrt(dot(across, across)), 1));
    }

    /// Returns how far along its trunk or its branch the point is.
    Value place_on_branch(Value number, BirthValues& values) const {
        constexpr auto branch_points = static_cast<float>(Beam::branch_segments + 1);
        const auto segments = static_cast<float>(beam_.segments);
        const Value beyond = number - (segments + 1);
        const Value branch = max(floor((beyond + 0.5F) / branch_points) + 1, 0);
        const Value along = (beyond - (branch - 1) * branch_points) / (branch_points - 1);

        const Value key = apply(Op::mix, apply(Op::mix, key_, floor(time_)), branch + 0.5F);
        Sampler sampler(compilation_, key);
        const auto half_to_all = [&](Value whole) { return (sampler.unit() + 1) * 0.5F * whole; };
        const Value root = floor(sampler.unit() * (segments - 1)) + std::min(segments - 1, 1.0F);
        const Value longest = scope_.evaluate(beam_.branch_length);
        const Value blocks = half_to_all(longest) * along;
        const Value angle = half_to_all(scope_.evaluate(beam_.branch_angle));
        const Vector heading = turned(sampler.at_height(cos(angle)), axis_);
        Vector offset = wobble(key, heading, blocks);
        offset = offset * min(along * 2, 1);
        offset = heading * blocks + offset;

        const Value on_trunk = values.toward_target;
        values.branch = branch;
        values.position = select(branch, offset, values.position);
        values.toward_target = select(branch, root / segments, on_trunk);
        values.width = select(branch, (1 - along) * branch_width, 1);
        values.most_offset += most(longest) + most(noise_);
        return select(branch, along, on_trunk);
    }

    Compilation& compilation_;
    const Beam& beam_;
    Scope& scope_;
    Value key_;
    Vector axis_;
    Value length_;
    Value sag_;
    Value noise_;
    Value wavelength_;
    Value time_; ///< in changes of its noise
};

} // namespace

void provide_target(const Lowering& lowering, const EmitterTransform& transform, bool since_birth,
                    Scope& scope) {
    if (!lowering.effect.has_target) {
        return;
    }
    Graph& graph = lowering.graph();
    const Vector target = emitter_vector(graph, emitter_column::target_steps);
    const Vector own = emitter_vector(graph, emitter_column::own_steps);
    const Vector from = since_birth ? frozen_at_birth(own) : own;
    const Vector origin = since_birth ? frozen_at_birth(transform.space.origin) : transform.space.origin;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Value steps = apply(Op::to_float, apply(Op::difference, target[axis], from[axis]));
        scope.bind(target_variable + "." + "xyz" [axis],
                   { steps*(1.0F / Place::steps_per_block) - origin[axis], graph.constant(1) });
    }
}

void lower_way(Lowering& lowering, const EmitterValues& emitter, Value index, Scope& scope,
               BirthValues& values) {
    const Effect& effect = lowering.effect;
    Graph& graph = lowering.graph();
    values.toward_target = values.branch = graph.constant(0);
    values.way = constant_vector(graph, 0, 0, 0);
    values.width = graph.constant(1);
    if (!effect.beam && effect.birth.toward_target.is_zero()) {
        return;
    }
    const Vector target = evaluate(scope, vector_variable(target_variable));
    values.way = effect.has_target ? target : emitter.transform.space.outward(target);
    if (effect.beam) {
        const std::uint32_t call_sites = std::exchange(lowering.compilation.call_sites, 0);
        scope.use_keys(emitter.pattern_key, emitter.pattern_key);
        BeamLowering(lowering, emitter, values.way, scope).place(index, values);
        scope.use_keys(values.own_key, values.key);
        lowering.compilation.call_sites = call_sites;
    } else {
        values.toward_target = graph.frozen_at_birth(clamp(scope.evaluate(effect.birth.toward_target), 0, 1));
    }
    if (!effect.motion.follows_emitter) {
        values.position = values.way * values.toward_target + values.position;
    }
    // Range is measured from the whole way to a target, but the world is sensed only around the emitter.
    if (!effect.has_target || lowering.leashed) {
        values.most_offset += most(target);
    }
}

} // namespace sparkwire

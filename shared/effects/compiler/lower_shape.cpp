// A uniform random place in each kind of shape.
#include "shared/effects/compiler/lowering.hpp"

namespace sparkwire {
namespace {

/// The largest of n uniform numbers is spread as the radius of a point in an n-dimensional ball is.
Value radial_fraction(int dimensions, Sampler& sampler) {
    Value fraction = sampler.unit();
    for (; dimensions > 1; --dimensions) {
        fraction = max(fraction, sampler.unit());
    }
    return fraction;
}

ShapeSpot in_box(const Vector& half, bool surface, Sampler& sampler) {
    Vector unit{sampler.signed_unit(), sampler.signed_unit(), sampler.signed_unit()};
    std::optional<Vector> normal;
    if (surface) {
        // Choose a pair of faces in proportion to its area, and push the point out to the nearer one.
        const Vector area{abs(half[1] * half[2]), abs(half[0] * half[2]), abs(half[0] * half[1])};
        const Value first_two = area[0] + area[1];
        const Value total = first_two + area[2];
        const Value choice = sampler.unit() * total;
        const Value on_x = less(choice, area[0]);
        const Value on_z = both(at_least(choice, first_two), greater(total, 0));
        const Vector chosen{on_x, both(less(choice, first_two), negation(on_x)), on_z};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            unit[axis] = select(chosen[axis], select(less(unit[axis], 0), -1, 1), unit[axis]);
        }
        normal = axis_of({unit[0] * chosen[0], unit[1] * chosen[1], unit[2] * chosen[2]});
    }
    const Vector position{unit[0] * half[0], unit[1] * half[1], unit[2] * half[2]};
    return {position, normalised(position), most(half), normal};
}

ShapeSpot in_sphere_or_disc(const Shape& shape, Scope& scope, Sampler& sampler) {
    Value radius = scope.evaluate(shape.radius);
    const bool flat = shape.kind == Shape::Kind::disc;
    Vector outwards = flat ? sampler.at_height(sampler.constant(0)) : sampler.direction();
    if (flat) {
        outwards = turned(outwards, axis_of(evaluate(scope, shape.normal)));
    }
    if (!shape.surface) {
        radius = radius * radial_fraction(flat ? 2 : 3, sampler);
    }
    return {outwards * radius, outwards, most(radius),
            shape.surface && !flat ? std::optional(outwards) : std::nullopt};
}

ShapeSpot in_ring(const Shape& shape, Scope& scope, Sampler& sampler) {
    const Value radius = scope.evaluate(shape.radius);
    const Value inner = clamp(scope.evaluate(shape.inner), 0, 1);
    const Value arc = clamp(scope.evaluate(shape.arc), 0, 360);
    const Vector normal = axis_of(evaluate(scope, shape.normal));
    const Vector outwards =
        turned(direction_at(sampler.constant(0), (sampler.unit() - 0.5F) * arc - 90), normal);
    const Value fraction = sqrt(lerp(inner * inner, sampler.constant(1), sampler.unit()));
    return {outwards * (radius * fraction), outwards, most(radius)};
}

ShapeSpot in_cone(const Shape& shape, Scope& scope, Sampler& sampler) {
    const Value radius = scope.evaluate(shape.radius);
    const Value height = scope.evaluate(shape.height);
    const Vector axis = axis_of(evaluate(scope, shape.normal));
    const Vector across = turned(sampler.at_height(sampler.constant(0)), axis);
    const Vector at_base =
        across * (shape.surface ? radius : radius * radial_fraction(2, sampler)) + axis * height;
    return {at_base * radial_fraction(shape.surface ? 2 : 3, sampler), normalised(at_base),
            most({radius, height, height * 0}),
            shape.surface ? std::optional(axis_of(across * height - axis * radius)) : std::nullopt};
}

ShapeSpot in_mesh(const Shape& shape, Scope& scope, Sampler& sampler) {
    const Value scale = scope.evaluate(shape.scale);
    const Value zero = sampler.constant(0);
    const auto row = zero.graph().ask(Op::look_up, {{sampler.unit(), zero, zero}});
    const Vector first{row[0], row[1], row[2]};
    const Vector second = Vector{row[3], row[4], row[5]} - first;
    const float most_distance = shape.extent * most(scale);
    const Value along = sampler.unit();
    if (!shape.surface) {
        const Vector point = second * along + first;
        return {point * scale, normalised(point), most_distance};
    }
    const Vector third = Vector{row[6], row[7], row[8]} - first;
    const Vector normal = axis_of(cross(normalised(second), normalised(third)));
    const Vector on_far_side = (third - second) * along + second;
    return {(on_far_side * radial_fraction(2, sampler) + first) * scale, normal, most_distance, normal};
}

} // namespace

ShapeSpot lower_shape(const Shape& shape, Scope& scope, Sampler& sampler) {
    switch (shape.kind) {
    case Shape::Kind::sphere:
    case Shape::Kind::disc:
        return in_sphere_or_disc(shape, scope, sampler);
    case Shape::Kind::box:
        return in_box(evaluate(scope, shape.half_size), shape.surface, sampler);
    case Shape::Kind::ring:
        return in_ring(shape, scope, sampler);
    case Shape::Kind::cone:
        return in_cone(shape, scope, sampler);
    case Shape::Kind::mesh:
        return in_mesh(shape, scope, sampler);
    case Shape::Kind::point:
        break;
    }
    const Vector outwards = sampler.direction();
    return {outwards * 0, outwards};
}

} // namespace sparkwire

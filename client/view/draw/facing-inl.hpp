// Which way sprites turn, for a vector of them at once.

// Highway includes this file once for each target.
#if defined(SPARKWIRE_FACING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARKWIRE_FACING_INL
#undef SPARKWIRE_FACING_INL
#else
#define SPARKWIRE_FACING_INL
#endif

#include "shared/simulation/engine/math-inl.hpp"
#include "sparkwire/camera.hpp"
#include "sparkwire/sprite.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparkwire::HWY_NAMESPACE {

struct Triple {
    Floats x, y, z;
};

HWY_INLINE Triple triple(const Float3& each) {
    return {splat(each[0]), splat(each[1]), splat(each[2])};
}

HWY_INLINE Triple operator+(const Triple& a, const Triple& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

HWY_INLINE Triple operator*(const Triple& a, Floats factor) {
    return {a.x * factor, a.y * factor, a.z * factor};
}

HWY_INLINE Floats dot(const Triple& a, const Triple& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

HWY_INLINE Triple cross(const Triple& a, const Triple& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

HWY_INLINE Triple unit_or(const Triple& vector, const Triple& otherwise) {
    const Floats square = dot(vector, vector);
    const auto has_length = square > splat(1e-12F);
    const Triple unit = vector * (splat(1) / hn::Sqrt(square));
    return {hn::IfThenElse(has_length, unit.x, otherwise.x), hn::IfThenElse(has_length, unit.y, otherwise.y),
            hn::IfThenElse(has_length, unit.z, otherwise.z)};
}

/// A particle's direction may be of any length, so it is brought near to 1 before it is squared.
HWY_INLINE Triple heading_or(const Triple& direction, const Triple& otherwise) {
    const Floats longest = hn::Max(hn::Max(hn::Abs(direction.x), hn::Abs(direction.y)), hn::Abs(direction.z));
    return unit_or(direction * (splat(1) / clamp(longest, 1e-36F, 1e36F)), otherwise);
}

/// Of length 1 and square to each other, so that z is their cross product.
struct Axes {
    Triple x, y;
};

/// Of a quad, before its own rotation. `position` is from the eye.
HWY_INLINE Axes facing_axes(Facing facing, const View& view, const Triple& position,
                            const Triple& direction) {
    const Triple x = triple({1, 0, 0});
    const Triple y = triple({0, 1, 0});
    const Triple z = triple({0, 0, 1});
    const Triple right = triple(view.right);
    const Triple back = triple(view.back);
    const bool needs_eye =
        facing == Facing::camera || facing == Facing::upright_camera || facing == Facing::streak;
    const Triple to_eye = needs_eye && !view.is_orthographic() ? unit_or(position * splat(-1), back) : back;
    switch (facing) {
    case Facing::screen:
        break;
    case Facing::camera: {
        const Triple level = unit_or(cross(y, to_eye), right);
        return {level, cross(to_eye, level)};
    }
    case Facing::upright_screen:
    case Facing::upright_camera:
        return {unit_or(cross(y, to_eye), right), y};
    case Facing::streak: {
        const Triple heading = heading_or(direction, right);
        return {heading, unit_or(cross(to_eye, heading), triple(view.up))};
    }
    case Facing::direction_x: {
        const Triple heading = heading_or(direction, x);
        return {heading, cross(unit_or(cross(heading, y), z), heading)};
    }
    case Facing::direction_y: {
        const Triple heading = heading_or(direction, y);
        return {unit_or(cross(heading, y), x), heading};
    }
    case Facing::direction_z: {
        const Triple heading = heading_or(direction, z);
        const Triple level = unit_or(cross(y, heading), x);
        return {level, cross(heading, level)};
    }
    case Facing::plane_xy:
        return {x, y};
    case Facing::plane_xz:
        return {x, triple({0, 0, -1})};
    case Facing::plane_yz:
        return {triple({0, 0, -1}), y};
    }
    return {right, triple(view.up)};
}

/// A quad's axes, anticlockwise in its own plane.
HWY_INLINE Axes turned(const Axes& axes, Floats degrees) {
    const Floats sin = sine(degrees, 0);
    const Floats cos = sine(degrees, 1);
    return {axes.x * cos + axes.y * sin, axes.y * cos + axes.x * hn::Neg(sin)};
}

/// Turned within themselves by a quaternion of any length. One of no length changes nothing.
HWY_INLINE Axes oriented(const Axes& axes, const Triple& v, Floats w) {
    const Triple z = cross(axes.x, axes.y);
    const Triple twice = v * (splat(2) / hn::Max(dot(v, v) + w * w, splat(1e-30F)));
    const Floats xy = twice.x * v.y;
    const Floats zz = twice.z * v.z;
    return {axes.x * (splat(1) - twice.y * v.y - zz) + axes.y * (xy + twice.z * w) +
                z * (twice.x * v.z - twice.y * w),
            axes.x * (xy - twice.z * w) + axes.y * (splat(1) - twice.x * v.x - zz) +
                z * (twice.y * v.z + twice.x * w)};
}

/// The world's axes, anticlockwise about `direction`.
HWY_INLINE Axes tumbled(const Triple& direction, Floats degrees) {
    const Triple pole = heading_or(direction, triple({0, 1, 0}));
    const Floats cos = sine(degrees, 1);
    const Triple swing = pole * sine(degrees, 0);
    const Triple rest = pole * (splat(1) - cos);
    return {rest * pole.x + Triple{cos, swing.z, hn::Neg(swing.y)},
            rest * pole.y + Triple{hn::Neg(swing.z), cos, swing.x}};
}

} // namespace sparkwire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

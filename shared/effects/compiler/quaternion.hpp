// Four values of a graph as a rotation. Where a rotation is constant, all of this folds away.
#pragma once

#include "shared/effects/compiler/vector.hpp"

namespace sparkwire {

struct QuaternionValues {
    Vector v;
    Value w;

    static QuaternionValues identity(Graph& graph) {
        return {constant_vector(graph, 0, 0, 0), graph.constant(1)};
    }

    /// Anticlockwise about a unit vector.
    static QuaternionValues about(const Vector& axis, Value degrees) {
        const Value half = degrees * 0.5F;
        return {axis * sin(half), cos(half)};
    }

    /// The rotation that takes x, y and z to these.
    static QuaternionValues of_axes(const std::array<Vector, 3>& axes) {
        const auto& [x, y, z] = axes;
        // Each is the result times one of its own parts. The one with the largest part loses fewest digits.
        const QuaternionValues by_x{{x[0] - y[1] - z[2] + 1, x[1] + y[0], z[0] + x[2]}, y[2] - z[1]};
        const QuaternionValues by_y{{x[1] + y[0], y[1] - x[0] - z[2] + 1, y[2] + z[1]}, z[0] - x[2]};
        const QuaternionValues by_z{{z[0] + x[2], y[2] + z[1], z[2] - x[0] - y[1] + 1}, x[1] - y[0]};
        const QuaternionValues by_w{{y[2] - z[1], z[0] - x[2], x[1] - y[0]}, x[0] + y[1] + z[2] + 1};
        return by_w.unless(less(x[0] + y[1], 0), by_z)
            .unless(less(z[2], 0), by_x.unless(less(x[0], y[1]), by_y))
            .unit();
    }

    /// The shortest turn between two unit vectors. If they are opposite, it is about `otherwise`.
    static QuaternionValues between(const Vector& from, const Vector& to, const Vector& otherwise) {
        const QuaternionValues turn{cross(from, to), dot(from, to) + 1};
        return turn.unless(less(turn.w, 1e-6F), {otherwise, turn.w * 0}).unit();
    }

    [[nodiscard]] QuaternionValues unless(Value condition, const QuaternionValues& other) const {
        return {select(condition, other.v, v), select(condition, other.w, w)};
    }
    [[nodiscard]] QuaternionValues times(Term factor) const { return {v * factor, w * factor}; }
    [[nodiscard]] QuaternionValues unit() const { return times(1 / sqrt(dot(v, v) + w * w)); }

    /// `inner` first, and then this.
    QuaternionValues operator*(const QuaternionValues& inner) const {
        return {inner.v * w + v * inner.w + cross(v, inner.v), w * inner.w - dot(v, inner.v)};
    }

    /// What it makes of x, y or z. It must be of length 1.
    [[nodiscard]] Vector axis(std::size_t which) const {
        const Vector own = unit_axis(w.graph(), which);
        const Vector across = cross(v, own) * 2;
        return across * w + cross(v, across) + own;
    }

    /// A state of a particle that begins as this.
    [[nodiscard]] QuaternionValues state() const {
        Graph& graph = w.graph();
        const auto of = [&](Value part) { return graph.state(Stage::step, graph.frozen_at_birth(part)); };
        return {{of(v[0]), of(v[1]), of(v[2])}, of(w)};
    }

    /// Of a state. Returns `next`.
    QuaternionValues set_next(const QuaternionValues& next) const {
        for (std::size_t i = 0; i < 3; ++i) {
            w.graph().set_next(v[i], next.v[i]);
        }
        w.graph().set_next(w, next.w);
        return next;
    }
};

} // namespace sparkwire

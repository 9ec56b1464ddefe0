// Three values of a graph as a vector.
#pragma once

#include "shared/effects/compiler/effect.hpp"
#include "shared/effects/expression/arithmetic.hpp"
#include "shared/effects/expression/scope.hpp"

#include <algorithm>
#include <cmath>

namespace sparkwire {

using Vector = std::array<Value, 3>;

inline Vector operator+(const Vector& a, const Vector& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Vector operator-(const Vector& a, const Vector& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline Vector operator*(const Vector& a, Term scale) {
    return {a[0] * scale, a[1] * scale, a[2] * scale};
}

inline Value dot(const Vector& a, const Vector& b) {
    const Vector products{a[0] * b[0], a[1] * b[1], a[2] * b[2]};
    return products[0] + products[1] + products[2];
}

inline Vector cross(const Vector& a, const Vector& b) {
    const Vector first{a[1] * b[2], a[2] * b[0], a[0] * b[1]};
    const Vector second{a[2] * b[1], a[0] * b[2], a[1] * b[0]};
    return first - second;
}

inline Vector constant_vector(Graph& graph, float x, float y, float z) {
    return {graph.constant(x), graph.constant(y), graph.constant(z)};
}

inline Vector unit_axis(Graph& graph, std::size_t axis) {
    return constant_vector(graph, axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
}

/// Three columns of an emitter that the simulation sets for each tick.
inline Vector emitter_vector(Graph& graph, Register first) {
    return {graph.input(Stage::tick, first), graph.input(Stage::tick, first + 1),
            graph.input(Stage::tick, first + 2)};
}

inline Vector lerp(const Vector& from, const Vector& to, const Vector& t) {
    return {lerp(from[0], to[0], t[0]), lerp(from[1], to[1], t[1]), lerp(from[2], to[2], t[2])};
}

inline Vector select(Value condition, const Vector& then, const Vector& otherwise) {
    return {select(condition, then[0], otherwise[0]), select(condition, then[1], otherwise[1]),
            select(condition, then[2], otherwise[2])};
}

/// 1 unless it is zero.
inline Value truth(const Vector& a) {
    const Vector parts{truth(a[0]), truth(a[1]), truth(a[2])};
    return either(either(parts[0], parts[1]), parts[2]);
}

inline Vector frozen_at_birth(const Vector& a) {
    Graph& graph = a[0].graph();
    return {graph.frozen_at_birth(a[0]), graph.frozen_at_birth(a[1]), graph.frozen_at_birth(a[2])};
}

/// Zero stays zero.
inline Vector normalised(const Vector& a) {
    return a * (1 / sqrt(dot(a, a)));
}

/// The most that a value's size can be; infinite if that is unknown.
inline float most(Value a) {
    return std::max(-a.bounds().low, a.bounds().high);
}

inline float most(const Vector& a) {
    return std::sqrt(most(a[0]) * most(a[0]) + most(a[1]) * most(a[1]) + most(a[2]) * most(a[2]));
}

inline Vector evaluate(Scope& scope, const VectorExpression& vector) {
    return {scope.evaluate(vector[0]), scope.evaluate(vector[1]), scope.evaluate(vector[2])};
}

inline void provide(Scope& scope, const std::string& name, const Vector& vector) {
    scope.provide(name + ".x", vector[0]);
    scope.provide(name + ".y", vector[1]);
    scope.provide(name + ".z", vector[2]);
}

} // namespace sparkwire

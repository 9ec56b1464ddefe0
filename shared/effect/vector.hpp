// Three values of a graph as a vector.
#pragma once

#include "shared/effect/effect.hpp"
#include "shared/expression/arithmetic.hpp"
#include "shared/expression/scope.hpp"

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

} // namespace sparkwire

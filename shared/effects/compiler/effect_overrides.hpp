// What an event can do to any effect. The effect is changed to take the event's numbers as parameters, so
// events that differ only in those share one compiled version, and cost a few bytes each.
#pragma once

#include "shared/effects/compiler/effect.hpp"

#include <span>

namespace sparkwire {

inline VectorExpression constant_expression(const Float3& vector) {
    return {vector[0], vector[1], vector[2]};
}

/// Each expression is a number, or a range between two.
struct EffectOverrides {
    std::optional<Expression> count; ///< in place of the first emitter's burst and rate
    std::optional<Expression> rotation;
    std::optional<VectorExpression> velocity;
    std::optional<VectorExpression> normal;
    std::optional<VectorExpression> tint;
    std::optional<Asset> texture;
    std::optional<Pattern> pattern;
    std::optional<Trail> trail;
    bool turns = false; ///< with its emitter's attitude
    bool has_target = false;
    bool bounds_counts = false; ///< the version serves only counts of about these sizes, and so has a bound
};

/// Where a varied effect takes `EffectOverrides::tint`.
inline const std::array<std::string, 3> tint_parameters{"variable.event.tint.x", "variable.event.tint.y",
                                                        "variable.event.tint.z"};

/// Overrides with their numbers taken out.
class Variation {
public:
    /// Throws an Error if it has anything else than numbers and ranges.
    explicit Variation(EffectOverrides overrides);

    /// Promises that a parameter of the effect is of about the size of `values`, or of its default, so that
    /// the compiler can work out a horizon and a reach.
    void narrow(const std::string& name, std::optional<Bounds> values);

    /// The same for variations that change an effect alike; empty if it is not changed.
    [[nodiscard]] const std::string& key() const { return key_; }

    /// For the parameters that it adds, where that is not 0.
    [[nodiscard]] const std::map<std::string, float>& values() const { return values_; }

    [[nodiscard]] Effect applied_to(Effect effect) const;

private:
    /// Without `bounded`, their size has no bearing on the horizon or the reach.
    void lift(const std::string& name, std::span<Expression> expressions, bool bounded);
    Expression lifted(const std::string& name, const Expression& expression, float& largest);
    void lift(Pattern& pattern);

    EffectOverrides overrides_;
    std::string key_;
    std::map<std::string, float> values_;
    std::map<std::string, Bounds> added_;
    std::map<std::string, std::optional<Bounds>> narrowed_;
};

} // namespace sparkwire

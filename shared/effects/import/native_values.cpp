#include "shared/effects/import/native_values.hpp"

#include "shared/effects/expression/easing.hpp"
#include "shared/effects/expression/parser.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Molang's "in_out_sine" is "sine_in_out" here, as in most tools.
std::string family_first(const Easing& easing) {
    const std::size_t last = easing.name.rfind('_');
    return easing.name.substr(last + 1) + "_" + easing.name.substr(0, last);
}

const Easing* easing_named(std::string_view name) {
    const auto found = std::ranges::find(easings(), name, family_first);
    return found == easings().end() ? nullptr : &*found;
}

const Easing* read_easing(const Json& json) {
    const Easing* easing = easing_named(json.text());
    if (easing == nullptr && json.text() != "linear") {
        std::vector<std::string> names{"linear"};
        std::ranges::transform(easings(), std::back_inserter(names), family_first);
        json.fail(
            "there is no easing " + quote(json.text()) +
            suggestion_or_choices(json.text(), std::vector<std::string_view>(names.begin(), names.end())));
    }
    return easing;
}

} // namespace

void NativeValues::note(const Expression& expression, const Json& json) const {
    if (uses_ != nullptr) {
        uses_->note(expression, json.where());
    }
}

NativeValues::Keyed NativeValues::curve(const Json& json) const {
    Fields fields(json, "a curve");
    Keyed keyed{fraction_of_life()};
    const Json* keys = fields.find("over_life");
    const Json* three = fields.find("three");
    const Json* pulse = fields.find("pulse");
    if (when_ == When::once && (keys != nullptr || three != nullptr || pulse != nullptr)) {
        json.fail(
            quote(json.key()) +
            R"( does not change over a particle's life, so a curve here must be "over_cycle" or have an "of")");
    }
    if (three != nullptr) {
        float middle = 0.5F;
        fields.read("middle", middle, [](const Json& at) {
            if (at.real() <= 0 || at.real() >= 1) {
                at.expected("between 0 and 1");
            }
            return at.real();
        });
        const std::span<const Json> values = three->items(3, 3);
        keyed.keys = {{0, &values[0]}, {middle, &values[1]}, {1, &values[2]}};
    } else if (pulse != nullptr) {
        keyed.keys = {{0, nullptr, easing_named("sine_out")}, {0.5F, pulse, easing_named("sine_in")}, {1}};
    } else if (keys == nullptr && (keys = fields.find("over_cycle")) != nullptr) {
        keyed.input = operate("/", Expression::variable("variable.emitter_age"),
                              Expression::variable("variable.emitter_lifetime"));
    } else if (keys == nullptr && (keys = fields.find("curve")) != nullptr) {
        keyed.input = value(fields.need("of"));
    }
    if (keys != nullptr && keyed.keys.empty()) {
        for (const JsonKey& key : read_keys(*keys)) {
            if (keys->key() != "curve" && (key.at < 0 || key.at > 1)) {
                throw Error(key.value->key_where(),
                            "the keys of " + quote(keys->key()) + " are fractions, from 0 to 1");
            }
            keyed.keys.push_back({key.at, key.value});
        }
    }
    const Json* ease = fields.find("ease");
    fields.refuse_unknown();
    if (keyed.keys.empty()) {
        json.fail(R"(a curve needs "over_life", "over_cycle", "curve", "three" or "pulse")");
    }
    const std::size_t segments = keyed.keys.size() - 1;
    for (std::size_t i = 0; ease != nullptr && i < segments; ++i) {
        keyed.keys[i].easing =
            read_easing(ease->is(Json::Kind::list) ? ease->items(segments, segments)[i] : *ease);
    }
    return keyed;
}

Expression NativeValues::value(const Json& json) const {
    return within(json, Bounds{}.low, Bounds{}.high);
}

Expression NativeValues::within(const Json& json, float least, float most) const {
    if (json.is(Json::Kind::list)) {
        const std::span<const Json> ends = json.items(2, 2);
        Expression low = within(ends[0], least, most);
        return Expression::range(std::move(low), within(ends[1], least, most));
    }
    if (json.is(Json::Kind::object)) {
        const Keyed keyed = curve(json);
        Curve result{.input = keyed.input};
        for (const Key& key : keyed.keys) {
            result.keys.push_back({.at = key.at,
                                   .value = key.value != nullptr ? within(*key.value, least, most) : 0.0F,
                                   .easing = key.easing});
        }
        return Expression::curve(std::move(result));
    }
    if (json.is(Json::Kind::number) && (json.real() < least || json.real() > most)) {
        json.expected(most < Bounds{}.high ? fmt::format("from {} to {}", least, most)
                                           : fmt::format("{} or more", least));
    }
    Expression expression = read_expression(json, warnings_);
    note(expression, json);
    return expression;
}

Expression NativeValues::decay(const Json& json) const {
    if (json.find("keep") == nullptr) {
        return value(json);
    }
    Fields fields(json, "a drag");
    const Expression kept = operate("math.max", amount(fields.need("keep")), 1e-30F);
    const Expression seconds = amount(fields.need("per"));
    fields.refuse_unknown();
    return operate("/", operate("-", 0.0F, Expression::call("math.ln", {kept})), seconds);
}

void NativeValues::read_axes(Fields& fields, std::string_view key, VectorExpression& target,
                             Expression (NativeValues::*form)(const Json&) const) const {
    const Json* json = fields.find(key);
    if (json != nullptr && is_for_each_axis(*json)) {
        std::ranges::transform(json->items(3, 3), target.begin(),
                               [&](const Json& part) { return (this->*form)(part); });
    } else if (json != nullptr) {
        target.fill((this->*form)(*json));
    }
}

VectorExpression NativeValues::vector(const Json& json) const {
    if (json.is(Json::Kind::text) && lower_case(json.text()).starts_with('v')) {
        VectorExpression parts = vector_variable(full_variable_name(json.text()));
        note(parts[0], json);
        return parts;
    }
    const std::span<const Json> parts = json.items(3, 3);
    return {value(parts[0]), value(parts[1]), value(parts[2])};
}

ColorExpression NativeValues::color(const Json& json) const {
    ColorExpression parts{1.0F, 1.0F, 1.0F, 1.0F};
    if (json.is(Json::Kind::object)) {
        const Keyed keyed = curve(json);
        std::array<Curve, 4> curves;
        for (const Key& key : keyed.keys) {
            const ColorExpression stop = key.value != nullptr ? color(*key.value) : ColorExpression();
            for (std::size_t i = 0; i < 4; ++i) {
                curves[i].input = keyed.input;
                curves[i].keys.push_back({.at = key.at, .value = stop[i], .easing = key.easing});
            }
        }
        std::ranges::transform(curves, parts.begin(), Expression::curve);
    } else if (!json.is(Json::Kind::text) && !json.is(Json::Kind::list)) {
        json.expected(R"(a colour, such as "#ff8000", "@water" or [1, 0.5, 0])");
    } else if (json.is(Json::Kind::list)) {
        std::ranges::transform(json.items(3, 4), parts.begin(),
                               [this](const Json& part) { return within(part, 0, 1); });
    } else if (json.text().starts_with('@') && library_ != nullptr) {
        return NativeValues(when_, warnings_).color(library_->color(json));
    } else if (lower_case(json.text()).starts_with("v.") ||
               lower_case(json.text()).starts_with("variable.")) {
        for (std::size_t i = 0; i < 4; ++i) {
            parts[i] = Expression::variable(full_variable_name(json.text()) + "." + "rgba"[i]);
        }
        note(parts[0], json);
    } else {
        return read_hex_color(json, AlphaDigits::last);
    }
    return parts;
}

} // namespace sparkwire

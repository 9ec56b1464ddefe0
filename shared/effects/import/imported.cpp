#include "shared/effects/import/imported.hpp"

#include "shared/effects/expression/parser.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/number.hpp"
#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <utility>

namespace sparkwire {

CullingChange CullingChange::read(Fields& fields) {
    CullingChange change;
    fields.read("priority", change.priority,
                [](const Json& json) { return json.whole(0, priority_count - 1); });
    fields.read("layer", change.layer, [](const Json& json) { return json.whole(0, layer_count - 1); });
    fields.read("view_distance", change.view_distance,
                [](const Json& json) { return json.whole(0, limits::view_distance); });
    fields.read("essential", change.essential, &Json::boolean);
    return change;
}

void drop_repeats(Warnings& warnings) {
    std::set<std::string> said;
    std::erase_if(warnings, [&](const std::string& warning) { return !said.insert(warning).second; });
}

Warnings summarised(Warnings warnings) {
    drop_repeats(warnings);
    const auto about_texture = [](const std::string& warning) {
        return warning.substr(std::min(warning.find(": the texture \""), warning.size()));
    };
    std::map<std::string, std::size_t> counts;
    for (const std::string& warning : warnings) {
        ++counts[about_texture(warning)];
    }
    Warnings kept;
    for (const std::string& warning : warnings) {
        const std::string cause = about_texture(warning);
        if (const std::size_t count = cause.empty() ? 1 : std::exchange(counts[cause], 0); count != 0) {
            kept.push_back(count == 1 ? warning : fmt::format("{} ({} places name it)", warning, count));
        }
    }
    return kept;
}

float read_loose_real(const Json& json) {
    const std::optional<float> spelt =
        json.is(Json::Kind::text) ? parse_number<float>(json.text()) : std::nullopt;
    return spelt ? *spelt : json.real();
}

bool read_loose_flag(const Json& json) {
    if (json.is(Json::Kind::text) && (json.text() == "true" || json.text() == "false")) {
        return json.text() == "true";
    }
    return json.is(Json::Kind::number) ? json.number() != 0 : json.boolean();
}

std::string read_name(const Json& json) {
    std::string name =
        json.is(Json::Kind::number) ? std::to_string(static_cast<std::int64_t>(json.bits())) : json.text();
    if (!is_name(name)) {
        json.expected(fmt::format("a name of at most {} bytes, none of them NUL", limits::name_bytes));
    }
    return name;
}

std::string unfit(float value, const Bounds& range, bool whole) {
    if (value >= range.low && value <= range.high && (!whole || value == std::floor(value))) {
        return {};
    }
    return std::string(whole ? "a whole number" : "a number") +
           (range.low > Bounds{}.low ? fmt::format(" from {}", range.low) : "") +
           (range.high < Bounds{}.high ? fmt::format(" up to {}", range.high) : "");
}

Expression read_expression(const Json& json, Warnings& warnings) {
    if (json.is(Json::Kind::text)) {
        return parse_expression(json.text(), json.where(), warnings);
    }
    if (json.find("expression") != nullptr) {
        Fields fields(json, "an expression");
        const Json& text = fields.need("expression");
        std::optional<double> version;
        fields.read("version", version, &Json::number);
        std::ranges::move(fields.unknown(), std::back_inserter(warnings));
        return parse_expression(text.text(), text.where(), warnings, version);
    }
    if (json.is(Json::Kind::boolean)) {
        return json.boolean() ? 1.0F : 0.0F;
    }
    if (!json.is(Json::Kind::number)) {
        json.expected("a number or an expression");
    }
    return json.real();
}

std::string expression_text(const Json& json) {
    if (const Json* text = json.is(Json::Kind::text) ? &json : json.find("expression")) {
        return text->text();
    }
    Warnings none;
    return fmt::format("{}", read_expression(json, none)->number);
}

ColorExpression read_hex_color(const Json& json, AlphaDigits alpha) {
    const std::string_view digits =
        std::string_view(json.text()).substr(json.text().starts_with('#') ? 1 : 0);
    std::uint32_t packed = 0;
    if ((digits.size() != 6 && digits.size() != 8) ||
        std::from_chars(digits.data(), digits.data() + digits.size(), packed, 16).ptr !=
            digits.data() + digits.size()) {
        json.expected(alpha == AlphaDigits::first ? "a colour as #RRGGBB or #AARRGGBB"
                                                  : "a colour as #rrggbb or #rrggbbaa");
    }
    const std::uint32_t rgba = digits.size() == 6            ? packed << 8 | 0xffU
                               : alpha == AlphaDigits::first ? packed << 8 | packed >> 24
                                                             : packed;
    const auto part = [rgba](int shift) { return static_cast<float>(rgba >> shift & 0xffU) / 255; };
    return {part(24), part(16), part(8), part(0)};
}

std::vector<JsonKey> read_keys(const Json& json) {
    const bool spread = json.is(Json::Kind::list);
    const std::span<const Json> values = spread ? json.items() : json.members();
    if (values.empty() || values.size() > limits::curve_keys) {
        json.fail(quote(json.key()) + " must have from 1 to " + std::to_string(limits::curve_keys) + " keys");
    }
    std::vector<JsonKey> keys;
    for (const Json& value : values) {
        const auto gaps = static_cast<float>(std::max<std::size_t>(values.size() - 1, 1));
        const std::optional<float> at =
            spread ? static_cast<float>(keys.size()) / gaps : parse_number<float>(value.key());
        if (!at) {
            throw Error(value.key_where(),
                        "a key must be a number such as \"0.5\", not " + quote(value.key()));
        }
        keys.push_back({*at, &value});
    }
    std::ranges::stable_sort(keys, {}, &JsonKey::at);
    return keys;
}

Expression fraction_of_life() {
    // The reciprocal is fixed at birth, so a step pays for a product and not a quotient.
    const Expression per_second =
        Expression::call("/", {1.0F, Expression::variable("variable.particle_lifetime")});
    return Expression::call("*", {Expression::variable("variable.particle_age"), per_second});
}

} // namespace sparkwire

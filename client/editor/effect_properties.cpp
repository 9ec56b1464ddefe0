#include "client/editor/effect_properties.hpp"

#include "shared/effects/expression/evaluation.hpp"
#include "shared/effects/expression/parser.hpp"
#include "shared/effects/import/bedrock.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace sparkwire {
namespace {

constexpr std::size_t plot_points = 25;
using Words = std::initializer_list<std::string_view>;
const Words whole_fields{"burst",    "count", "first", "layer",         "max_particles",
                         "priority", "reach", "sheet", "view_distance", "segments"};
const Words fraction_fields{"alpha",  "chance",    "color",       "fade_in",  "fade_out",     "glow",
                            "middle", "occlusion", "restitution", "dissolve", "center_alpha", "edge_alpha"};
const Words signed_fields{"acceleration", "axis",      "direction", "linear_acceleration",
                          "path",         "base",      "gravity",   "normal",
                          "offset",       "outward",   "rotation",  "spin",
                          "velocity",     "wind",      "scroll",    "uv_offset",
                          "custom",       "distortion"};
const Words curve_fields{"over_life", "over_cycle", "curve", "three", "pulse"};

constexpr std::array<std::pair<const char*, const char*>, 12> usual_fields{{{"lifetime", "1"},
                                                                            {"gravity", "0"},
                                                                            {"drag", "0"},
                                                                            {"rotation", "0"},
                                                                            {"spin", "0"},
                                                                            {"size", "0.2"},
                                                                            {"color", R"("#ffffff")"},
                                                                            {"alpha", "1"},
                                                                            {"fade_in", "0"},
                                                                            {"fade_out", "0"},
                                                                            {"blend", R"("alpha")"},
                                                                            {"texture", R"("dot")"}}};

bool is_among(const Words& words, std::string_view word) {
    return std::ranges::find(words, word) != words.end();
}

/// The least of 1, 2, 5, 10, 20 and so on, or their tenths, that is `size` or more.
float round_up(float size) {
    const float decade = std::pow(10.0F, std::floor(std::log10(size)));
    return decade * (size <= decade ? 1.0F : size <= 2 * decade ? 2.0F : size <= 5 * decade ? 5.0F : 10.0F);
}

/// `field` is the name that the number's meaning comes from, and `usual` what it was when saved.
void fit_slider(EffectProperty& property, std::string_view field, float usual) {
    constexpr float largest = 1e9F;
    const bool is_fraction = is_among(fraction_fields, field) && usual <= 1;
    property.most = is_fraction ? 1 : usual == 0 ? 10 : round_up(std::min(3 * std::abs(usual), largest));
    property.least = usual < 0 || is_among(signed_fields, field) ? -property.most : 0;
    const bool is_whole = is_among(whole_fields, field) && std::abs(property.number) < largest &&
                          property.number == std::floor(property.number);
    property.kind = is_whole ? EffectProperty::Kind::whole : EffectProperty::Kind::number;
}

bool is_hex_color(std::string_view text) {
    return text.starts_with('#') && (text.size() == 7 || text.size() == 9) &&
           text.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
}

float real_in(const Json* json, float otherwise) {
    return json != nullptr && json->is(Json::Kind::number)
               ? static_cast<float>(std::clamp(json->number(), -1e30, 1e30))
               : otherwise;
}

std::string label_of(const Json& field) {
    constexpr std::string_view prefix = "minecraft:";
    return field.key().substr(field.key().starts_with(prefix) ? prefix.size() : 0);
}

std::string label_in_list(const Json& list, std::size_t place) {
    const bool is_color = list.key() == "color" && list.items().size() <= 4;
    const bool is_vector = list.items().size() == 3 && is_among(signed_fields, list.key());
    return is_color || is_vector ? std::string(1, (is_color ? "rgba" : "xyz")[place])
                                 : std::to_string(place + 1);
}

struct PropertyReader {
    AlphaDigits alpha;
    std::size_t count = 0;

    /// `saved` is the same value before any change, if it was there.
    EffectProperty read(const Json& json, const Json* saved, std::string_view field) {
        ++count;
        EffectProperty property{.label = label_of(json), .where = json.where(), .alpha = alpha};
        if (const Json* given = json.find("default"); given != nullptr && field == json.key()) {
            property = read(*given, saved != nullptr ? saved->find("default") : nullptr, field);
            property.label = json.key();
            property.least = real_in(json.find("min"), property.least);
            property.most = real_in(json.find("max"), property.most);
            const Json* type = json.find("type");
            if (property.kind == EffectProperty::Kind::number && type != nullptr &&
                type->is(Json::Kind::text) && type->text() == "integer") {
                property.kind = EffectProperty::Kind::whole;
            }
        } else if (json.is(Json::Kind::number)) {
            property.number = real_in(&json, 0);
            fit_slider(property, field, real_in(saved, 0));
        } else if (json.is(Json::Kind::boolean)) {
            property.kind = EffectProperty::Kind::flag;
            property.number = json.boolean() ? 1 : 0;
        } else if (json.is(Json::Kind::text)) {
            property.text = json.text();
            property.kind =
                is_hex_color(property.text) ? EffectProperty::Kind::color : EffectProperty::Kind::text;
            if (property.kind == EffectProperty::Kind::color) {
                std::ranges::transform(read_hex_color(json, alpha), property.color.begin(),
                                       [](const Expression& part) { return part->number; });
            }
        }
        if (property.kind == EffectProperty::Kind::group && property.parts.empty()) {
            read_parts(property, json, saved, field);
        }
        return property;
    }

    void read_parts(EffectProperty& property, const Json& json, const Json* saved, std::string_view field) {
        const bool is_list = property.is_list = json.is(Json::Kind::list);
        const std::span<const Json> before = saved != nullptr ? saved->children() : std::span<const Json>();
        for (const Json& child : json.children()) {
            if (count >= limits::properties) { // so that a huge file does not stall the window
                return;
            }
            const std::size_t place = property.parts.size();
            const Json* was = is_list            ? (place < before.size() ? &before[place] : nullptr)
                              : saved != nullptr ? saved->find(child.key())
                                                 : nullptr;
            const bool is_part_of_value =
                is_list || is_among(curve_fields, child.key()) || is_among(curve_fields, json.key());
            property.parts.push_back(read(child, was, is_part_of_value ? field : child.key()));
            if (is_list) {
                property.parts.back().label = label_in_list(json, place);
            }
        }
    }
};

struct Plotter {
    const Effect& effect;
    Library& library;
    bool is_bedrock;
    std::size_t count = 0;

    [[nodiscard]] std::vector<float> sample(const Expression& expression) const {
        Curve curve = *expression->curve;
        const float from = std::min(curve.keys.front().at, 0.0F);
        const float to = std::max(curve.keys.back().at, 1.0F);
        std::vector<float> points;
        for (std::size_t i = 0; i < plot_points; ++i) {
            curve.input = std::lerp(from, to, static_cast<float>(i) / (plot_points - 1));
            points.push_back(evaluate_expression(Expression::curve(curve), effect.defaults));
        }
        return points;
    }

    void plot_native(EffectProperty& property, const Json& json) const {
        Warnings known;
        const NativeValues values(When::every_tick, known, &library);
        if (json.key() != "color") {
            property.plot = sample(values.value(json));
            return;
        }
        property.gradient.resize(plot_points);
        const ColorExpression color = values.color(json);
        for (std::size_t part = 0; part < color.size(); ++part) {
            const std::vector<float> points = sample(color[part]);
            for (std::size_t i = 0; i < plot_points; ++i) {
                property.gradient[i][part] = points[i];
            }
        }
    }

    void plot(EffectProperty& property, const Json& json) {
        const auto named = is_bedrock && json.find("nodes") != nullptr
                               ? effect.curves.find(full_variable_name(json.key()))
                               : effect.curves.end();
        const bool is_native_curve =
            !is_bedrock && std::ranges::any_of(curve_fields, [&](auto key) { return json.find(key); });
        try {
            if (named != effect.curves.end() && named->second->curve && ++count <= limits::plots) {
                property.plot = sample(named->second);
            } else if (is_native_curve && ++count <= limits::plots) {
                plot_native(property, json);
            }
        } catch (const Error&) {
            property.gradient.clear(); // it only looks like a curve, as parameters named after one do
        }
        const Json* given = json.find("default");
        const std::span<const Json> children = (given != nullptr ? *given : json).children();
        for (std::size_t i = 0; i < std::min(property.parts.size(), children.size()); ++i) {
            plot(property.parts[i], children[i]);
        }
    }
};

std::string text_of(const Json& json) {
    std::vector<std::string> parts;
    for (const Json& child : json.children()) {
        parts.push_back((json.is(Json::Kind::object) ? json_string(child.key()) + ": " : "") +
                        text_of(child));
    }
    return json.is(Json::Kind::object)    ? fmt::format("{{{}}}", fmt::join(parts, ", "))
           : json.is(Json::Kind::list)    ? fmt::format("[{}]", fmt::join(parts, ", "))
           : json.is(Json::Kind::text)    ? json_string(json.text())
           : json.is(Json::Kind::number)  ? fmt::format("{}", json.number())
           : json.is(Json::Kind::boolean) ? fmt::format("{}", json.boolean())
                                          : "null";
}

std::vector<Offer> offers_for(const Json& json, Library& library) {
    std::vector<Offer> offers;
    const auto offer = [&](const Offer& field) {
        if (json.find(field.key) == nullptr && !is_among({"name", "$schema", "extends"}, field.key) &&
            std::ranges::count(offers, field.key, &Offer::key) == 0) {
            offers.push_back(field);
        }
    };
    bool emits = false;
    for (const Json* layer = &json; layer != nullptr;) {
        for (const Json& member : layer->members()) {
            emits = emits || is_among({"burst", "rate", "trail", "beam"}, member.key());
            offer({member.key(), text_of(member), true});
        }
        const Json* base = layer->find("extends");
        layer = base != nullptr ? &library.effect(*base) : nullptr;
    }
    for (const auto& [key, value] : std::span(usual_fields).first(emits ? usual_fields.size() : 0)) {
        offer({key, value});
    }
    return offers;
}

} // namespace

std::string EffectProperty::spell(const Rgba& changed) const {
    const auto digits = [&](std::size_t part) {
        return fmt::format("{:02x}", std::lround(255 * std::clamp(changed[part], 0.0F, 1.0F)));
    };
    const std::string rgb = digits(0) + digits(1) + digits(2);
    const std::string opacity = text.size() == 7 && digits(3) == "ff" ? "" : digits(3);
    return json_string("#" + (alpha == AlphaDigits::last ? rgb + opacity : opacity + rgb));
}

void EffectProperties::read(const Json& json, const Json& saved) {
    fields = PropertyReader{is_bedrock_effect(json) ? AlphaDigits::first : AlphaDigits::last}
                 .read(json, &saved, "")
                 .parts;
    offers.clear();
}

void EffectProperties::read_loaded(const Json& json, const Effect& effect, Library& library) {
    Plotter plotter{effect, library, is_bedrock_effect(json)};
    for (std::size_t i = 0; i < fields.size(); ++i) {
        plotter.plot(fields[i], json.members()[i]);
    }
    if (!plotter.is_bedrock) {
        offers = offers_for(json, library);
    }
}

} // namespace sparkwire

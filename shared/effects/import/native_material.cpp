// The fields that say how a particle's surface is drawn. Each is one plain value for the whole emitter.
#include "shared/effects/assets/image.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/sprite.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

constexpr float largest_setting = 1e6;

/// A reader of plain numbers from `least` to `most`.
auto number_from(float least, float most = largest_setting) {
    return [=](const Json& json) {
        if (json.real() < least || json.real() > most) {
            json.expected(fmt::format("from {} to {}", least, most));
        }
        return json.real();
    };
}

auto pair_from(float least, float most = largest_setting) {
    return [read = number_from(least, most)](const Json& json) {
        const std::span<const Json> items = json.items(2, 2);
        return std::array{read(items[0]), read(items[1])};
    };
}

std::array<float, 2> read_fade(const Json& json) {
    const std::array distances = pair_from(0)(json);
    if (distances[0] > distances[1]) {
        json.fail(quote(json.key()) + " is two distances, of which the nearer comes first");
    }
    return distances;
}

class MaterialReader {
public:
    explicit MaterialReader(const NativeReader& reader) : reader_(reader), look_(reader.effect.look) {}

    /// The fields that a tail has too.
    void read_surface(Fields& fields, Material& material) const {
        fields.read("filter", material.smooth, [](const Json& json) {
            return choose<bool>(json, {{"smooth", true}, {"pixel", false}});
        });
        fields.read("blend", material.blend, [](const Json& json) {
            return choose<Blend>(json, {{"alpha", Blend::alpha},
                                        {"additive", Blend::additive},
                                        {"cutout", Blend::cutout},
                                        {"multiply", Blend::multiply},
                                        {"subtract", Blend::subtract}});
        });
        fields.read("softness", material.softness, [](const Json& json) {
            if (json.real() < 0) {
                json.expected("0 or more");
            }
            return json.real();
        });
        fields.read("along", material.along, [](const Json& json) {
            return choose<Along>(
                json, {{"middle", Along::middle}, {"stretch", Along::stretch}, {"tile", Along::tile}});
        });
        fields.read("tiling", material.tiling, pair_from(-largest_setting));
        fields.read("scroll", material.scroll, pair_from(-largest_setting));
        fields.read("ramp", material.ramp, [this](const Json& json) { return keep(ramp(json)); });
        fields.read("material", material.tag, read_name);
    }

    void read_shading(Fields& fields, Material& material) const {
        const auto texture = [this](const Json& name) { return keep(reader_.library.texture(name)); };
        fields.read("mask", material.mask, texture);
        if (!material.mask && !look_.dissolve.is_zero()) {
            material.mask = texture(Json::of("noise"));
        }
        fields.read("normal_map", material.normal_map, texture);
        fields.read("edge", material.edge, [this](const Json& json) { return edge(json); });
        fields.read("rim", material.rim, [this](const Json& json) { return rim(json); });
        fields.read("distortion", material.distortion, number_from(-100, 100));
        material.blend = material.distortion != 0 ? Blend::distort : material.blend;
    }

    /// It starts from its particle's material, without what only suits a quad or a mesh.
    [[nodiscard]] TailLook tail(const Json& json) const {
        Fields fields(json, "a tail");
        const Material& own = look_.material;
        TailLook look;
        Material& material =
            look.tail.material = {.blend = is_solid(own.blend) && own.model ? Blend::alpha : own.blend,
                                  .smooth = own.smooth,
                                  .softness = own.softness,
                                  .ribbon = true,
                                  .shading = own.shading,
                                  .tag = own.tag,
                                  .mask = own.mask,
                                  .ramp = own.ramp,
                                  .edge = own.edge,
                                  .distortion = own.distortion,
                                  .fade_near = own.fade_near,
                                  .fade_far = own.fade_far,
                                  .min_pixels = own.min_pixels};
        if (const Json* name = fields.find("texture")) {
            material.texture = keep(reader_.library.texture(*name));
        } else if (look_.texture && !own.model) {
            material.texture = look_.texture->hash;
        }
        read_surface(fields, material);
        material.plain_tint = plain_tint(material);
        fields.read("seconds", look.seconds, number_from(0.001F, limits::default_horizon_seconds));
        fields.read("segments", look.segments,
                    [](const Json& n) { return n.whole(1, limits::tail_segments); });
        fields.read("width", look.tail.width[0], number_from(0));
        fields.read("end_width", look.tail.width[1], number_from(0));
        for (float& width : look.tail.width) {
            width /= look_.model_scale; // which the particle's height includes
        }
        const auto read_tint = [this](const Json& color) { return tint(color); };
        fields.read("color", look.tail.tint[0], read_tint);
        std::copy_n(look.tail.tint[0].begin(), 3, look.tail.tint[1].begin());
        fields.read("end_color", look.tail.tint[1], read_tint);
        fields.read("head", look.tail.has_head, &Json::boolean);
        fields.refuse_unknown();
        return look;
    }

    [[nodiscard]] Tint plain_tint(const Material& material) const {
        Tint product = Material().plain_tint;
        const auto multiply = [&](const Asset& texture) {
            std::map<ContentHash, Tint>& averages = reader_.work.average_colors;
            if (!averages.contains(texture.hash)) {
                averages.emplace(texture.hash, average_color(decode_png(*texture.bytes)));
            }
            const Tint& average = averages.at(texture.hash);
            for (std::size_t i = 0; i < product.size(); ++i) {
                product[i] = static_cast<std::uint8_t>(product[i] * average[i] / 255);
            }
        };
        if (material.ramp) {
            multiply(*std::ranges::find(look_.maps, *material.ramp, &Asset::hash));
        }
        if (look_.texture && material.has_uvs()) {
            multiply(*look_.texture);
        }
        return product;
    }

private:
    /// Makes it one of the effect's textures.
    [[nodiscard]] ContentHash keep(const Asset& texture) const {
        return look_.maps.emplace_back(texture).hash;
    }

    [[nodiscard]] Tint tint(const Json& json) const {
        Tint bytes{};
        std::ranges::transform(reader_.each_tick.color(json), bytes.begin(), [&](const Expression& part) {
            if (part->kind != Expression::Kind::number) {
                json.expected("a plain colour, with no parameter, range or curve");
            }
            return static_cast<std::uint8_t>(std::lround(part->number * 255));
        });
        return bytes;
    }

    /// A texture's name, or keys that are painted into one.
    [[nodiscard]] Asset ramp(const Json& json) const {
        if (json.is(Json::Kind::text)) {
            return reader_.library.texture(json);
        }
        const std::vector<JsonKey> keys = read_keys(json);
        for (const JsonKey& key : keys) {
            if (key.at < 0 || key.at > 1) {
                throw Error(key.value->key_where(), R"(the keys of "ramp" are fractions, from 0 to 1)");
            }
        }
        Image image{256, 1};
        for (std::size_t x = 0, next = 0; x < image.width; ++x) {
            const float at = static_cast<float>(x) / 255;
            while (next + 1 < keys.size() && keys[next].at < at) {
                ++next;
            }
            const JsonKey& from = keys[next == 0 ? 0 : next - 1];
            const float span = keys[next].at - from.at;
            const float share = span > 0 ? std::clamp((at - from.at) / span, 0.0F, 1.0F) : 1;
            std::ranges::transform(tint(*from.value), tint(*keys[next].value),
                                   std::back_inserter(image.pixels), [share](float a, float b) {
                                       return static_cast<std::uint8_t>(std::lround(a + (b - a) * share));
                                   });
        }
        return make_asset(encode_png(image));
    }

    [[nodiscard]] DissolveEdge edge(const Json& json) const {
        Fields fields(json, "an edge");
        DissolveEdge edge{.width = 0.1F, .emissive = 4};
        fields.read("width", edge.width, number_from(0, 1));
        fields.read("color", edge.color, [this](const Json& color) { return tint(color); });
        fields.read("emissive", edge.emissive, number_from(0, limits::emissive));
        fields.refuse_unknown();
        return edge;
    }

    [[nodiscard]] Rim rim(const Json& json) const {
        Fields fields(json, "a rim");
        Rim rim;
        fields.read("color", rim.color, [this](const Json& color) { return tint(color); });
        fields.read("center_alpha", rim.alpha[0], number_from(0, 1));
        fields.read("edge_alpha", rim.alpha[1], number_from(0, 1));
        fields.read("power", rim.power, number_from(0.01F, 100));
        fields.refuse_unknown();
        return rim;
    }

    const NativeReader& reader_;
    Look& look_;
};

/// Of fields that cannot go together, or that mean nothing without another.
void check_material(const NativeReader& reader) {
    const Look& look = reader.effect.look;
    const Material& material = look.material;
    const auto refuse = [&](const char* key, bool is_wrong, const char* cause) {
        if (is_wrong) {
            reader.fields.need(key).fail(cause);
        }
    };
    refuse("decal", material.is_decal() && (material.model || material.ribbon || look.tail),
           "a decal cannot have a model or a tail, or be a ribbon");
    refuse("decal", material.is_decal() && material.blend == Blend::distort, "a decal cannot distort");
    refuse("tail", look.tail && material.ribbon, "the points of a ribbon cannot have tails");
    refuse("model", look.model_scale != 1 && !look.occlusion.is_zero(),
           R"(a mesh that reaches beyond its "size" cannot have "occlusion"; give that to another emitter)");
    const auto warn = [&](const char* key, bool is_unused, const char* wanted) {
        if (const Json* json = reader.fields.find(key); json != nullptr && is_unused) {
            reader.warnings.push_back(
                json->key_where().describe(quote(key) + " does nothing without " + wanted));
        }
    };
    warn("along", !material.ribbon, R"("ribbon" or "beam"; a tail has its own)");
    warn("blend", material.blend == Blend::distort, R"(a "distortion" of 0)");
    warn("mask", look.dissolve.is_zero(), R"("dissolve")");
    warn("edge", look.dissolve.is_zero(), R"("dissolve")");
    warn("two_sided", !material.model, R"("model"; a quad is always seen from both sides)");
    for (const char* key : {"tiling", "scroll"}) {
        warn(key,
             material.ribbon && material.along == Along::middle && material.tiling[1] == 1 &&
                 material.scroll[1] == 0 && !material.mask,
             R"("along", on a ribbon)");
    }
}

} // namespace

float read_decal_angle(const Json& json) {
    float angle = 70;
    if (json.is(Json::Kind::boolean)) {
        return json.boolean() ? angle : 0;
    }
    Fields fields(json, "a decal");
    fields.read("angle", angle, number_from(1, 180));
    fields.refuse_unknown();
    return angle;
}

void read_native_material(const NativeReader& reader) {
    Fields& fields = reader.fields;
    Look& look = reader.effect.look;
    Material& material = look.material;
    const MaterialReader materials(reader);
    fields.read("texture", look.texture, [&](const Json& name) { return reader.library.texture(name); });
    material.smooth = true;
    materials.read_surface(fields, material);
    materials.read_shading(fields, material);
    material.two_sided = material.model != nullptr;
    fields.read("two_sided", material.two_sided, &Json::boolean);
    fields.read("lighting", material.shading, [](const Json& json) {
        return choose<Shading>(json,
                               {{"faces", Shading::faces}, {"up", Shading::up}, {"none", Shading::none}});
    });
    fields.read("shadows", material.shadows, &Json::boolean);
    fields.read("fade_near", material.fade_near, read_fade);
    fields.read("fade_far", material.fade_far, read_fade);
    fields.read("min_pixels", material.min_pixels, number_from(0, 1000));
    material.plain_tint = materials.plain_tint(material);
    fields.read("tail", look.tail, [&](const Json& json) { return materials.tail(json); });
    check_material(reader);
}

} // namespace sparkwire

#include "shared/import/bedrock.hpp"

#include "shared/expression/parser.hpp"
#include "shared/import/bedrock_reader.hpp"

namespace sparkwire {
namespace {

/// Components that need a world, an entity or child effects.
constexpr std::array unplayed_components{"emitter_lifetime_events", "particle_lifetime_events",
                                         "particle_motion_collision", "particle_expire_if_in_blocks",
                                         "particle_expire_if_not_in_blocks"};

void read_description(BedrockReader& reader, Fields& description, Library& library, Imported& result) {
    description.find("identifier");
    if (const Json* json = description.find("basic_render_parameters")) {
        reader.object(*json, "basic_render_parameters", [&](Fields& fields) {
            try {
                fields.read("texture", result.effect.look.texture,
                            [&](const Json& name) { return library.pack_texture(name); });
            } catch (const Error& error) { // packs lean on the game's own textures, which we do not have
                result.warnings.push_back(std::string(error.what()) + ", so the sprite is plain white");
            }
            if (const Json* material = fields.find("material")) {
                result.effect.look.material.blend =
                    reader.choose_or_first<Blend>(*material, {{"particles_alpha", Blend::cutout},
                                                              {"particles_blend", Blend::alpha},
                                                              {"particles_add", Blend::additive},
                                                              {"particles_opaque", Blend::opaque}});
            }
        });
    }
}

} // namespace

bool is_bedrock_effect(const Json& json) {
    return json.find("particle_effect") != nullptr;
}

std::string bedrock_identifier(const Json& json) {
    const Json* node = &json;
    for (const std::string_view key : {"particle_effect", "description", "identifier"}) {
        node = node != nullptr ? node->find(key) : nullptr;
    }
    return node != nullptr && node->is(Json::Kind::text) ? node->text() : std::string();
}

Imported import_bedrock(const Json& json, Library& library) {
    Imported result;
    result.effect.defaults["variable.entity_scale"] = 1;
    result.effect.look.material.blend = Blend::cutout;

    Fields top(*json.find("particle_effect"), "particle_effect");
    BedrockReader reader(top.need("components"), result);
    reader.object(top.need("description"), "the description",
                  [&](Fields& fields) { read_description(reader, fields, library, result); });
    if (const Json* curves = top.find("curves")) {
        for (const Json& curve : curves->members()) {
            result.effect.curves[full_variable_name(curve.key())] = read_bedrock_curve(reader, curve);
        }
    }
    top.find("events"); // only the unplayed components fire them
    std::ranges::move(top.unknown(), std::back_inserter(result.warnings));

    read_bedrock_emitter(reader);
    read_bedrock_particle(reader);
    read_bedrock_look(reader);
    for (const std::string_view name : unplayed_components) {
        if (const Json* component = reader.component(name)) {
            reader.warn(component->key_where(), std::string(name) + " is not supported, so it is left out");
        }
    }
    reader.warn_of_unknown_components();
    return result;
}

} // namespace sparkwire

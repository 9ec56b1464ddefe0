#include "shared/effects/import/bedrock.hpp"

#include "shared/effects/expression/parser.hpp"
#include "shared/effects/import/bedrock_reader.hpp"

namespace sparkwire {
namespace {

void read_description(BedrockReader& reader, Fields& description) {
    ImportContext& context = reader.context();
    Look& look = reader.effect().look;
    description.find("identifier");
    if (const Json* json = description.find("basic_render_parameters")) {
        reader.object(*json, "basic_render_parameters", [&](Fields& fields) {
            try {
                fields.read("texture", look.texture, [&](const Json& name) {
                    return context.library.pack_texture(name, context.model);
                });
            } catch (const Error& error) { // packs lean on the game's own textures, which we do not have
                context.warnings.push_back(std::string(error.what()) + ", so the sprite is plain white");
            }
            if (const Json* material = fields.find("material")) {
                look.material.blend =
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

BedrockEffect read_bedrock(const Json& json, ImportContext& context) {
    BedrockEffect result;
    result.effect.where = json.where();
    result.effect.defaults = {
        {"variable.entity_scale", 1}, {entity_box + ".x", 1}, {entity_box + ".y", 2}, {entity_box + ".z", 1}};
    result.effect.look.material.blend = Blend::cutout;

    Fields top(*json.find("particle_effect"), "particle_effect");
    BedrockReader reader(top.need("components"), result, context);
    reader.object(top.need("description"), "the description",
                  [&](Fields& fields) { read_description(reader, fields); });
    if (const Json* curves = top.find("curves")) {
        for (const Json& curve : curves->members()) {
            result.effect.curves[full_variable_name(curve.key())] = read_bedrock_curve(reader, curve);
        }
    }
    read_bedrock_emitter(reader);
    read_bedrock_particle(reader);
    read_bedrock_look(reader);
    read_bedrock_events(reader, top.find("events"));
    std::ranges::move(top.unknown(), std::back_inserter(context.warnings));
    reader.warn_of_unknown_components();
    return result;
}

Imported import_bedrock(const Json& json, Library& library, const Location& model) {
    ImportContext context{.library = library, .model = model, .open = {bedrock_identifier(json)}};
    if (model.file) { // which may fire it, and so counts as a generation
        context.open.emplace_back();
    }
    BedrockEffect read = read_bedrock(json, context);
    drop_repeats(context.warnings);
    std::set<std::string> passed = read.entity_variables();
    return {.effect = std::move(read.effect),
            .warnings = std::move(context.warnings),
            .entity_variables = std::move(passed)};
}

} // namespace sparkwire

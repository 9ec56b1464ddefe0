#include "shared/effects/expression/easing.hpp"
#include "tests/laws/generator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sparkwire::test {
namespace {

using Text = std::string;
using Members = std::map<Text, Text>;

Text object(const Members& members) {
    std::vector<Text> parts;
    for (const auto& [key, value] : members) {
        parts.push_back(fmt::format(R"("{}": {})", key, value));
    }
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

/// Operands are drawn in braced lists, whose order C++ fixes, so that a seed means the same with every
/// compiler.
class EffectWriter {
public:
    explicit EffectWriter(SeededRandom& rng) : rng_(rng) {}

    /// One that particles fire has few of its own, and no number that an event could make large.
    Text native(int depth = 0) {
        Members effect = birth_fields(depth);
        effect.merge(motion_fields());
        effect.merge(look_fields());
        add_orientation(effect);
        effect["params"] = object({{"size", pick({"2", R"({"default": 1, "min": 0, "max": 3})"})},
                                   {"dye", R"("#80ff40")"},
                                   {"wind", "[1, 0, 0]"},
                                   {"block", R"({"type": "block", "default": "sand"})"}});
        effect.merge(some({{"reach", whole(20)},
                           {"priority", whole(10)},
                           {"layer", whole(3)},
                           {"view_distance", whole(40)},
                           {"sound", R"("begin")"}}));
        std::vector<Text> sub_emitters;
        if (depth < 2 && rng_.chance(0.3)) {
            const Text moment =
                pick({"birth", "tick", "death", effect.contains("collision") ? "contact" : "death"});
            Members child = some({{"inherit", range(0, 1)},
                                  {"align", flag()},
                                  {"params", R"({"size": "v.particle_age", "dye": "v.dye"})"}});
            child.insert({{"on", '"' + moment + '"'},
                          {"chance", moment == "tick" ? "0.05" : number(0.1, 1)},
                          {"effect", native(depth + 1)}});
            if (moment != "birth" && effect.contains("collision")) {
                child.merge(some({{"surface", surfaces()}, {"sound", R"("fired")"}}, 0.3));
            }
            sub_emitters.push_back(object(child));
        }
        if (rng_.chance(0.4)) {
            Members sound = effect.contains("collision") ? some({{"surface", surfaces()}, {"min_speed", "2"}})
                                                         : Members();
            sound.insert({{"on", effect.contains("collision") ? R"("contact")" : R"("death")"},
                          {"sound", R"("hit")"}});
            sub_emitters.push_back(object(sound));
        }
        effect["sub_emitters"] = fmt::format("[{}]", fmt::join(sub_emitters, ", "));
        if (depth == 0 && rng_.chance(0.2)) {
            effect["emitters"] =
                "[" + pick({native(1), R"({"extends": "sparks", "burst": 3, "delay": 0.4})"}) + "]";
        }
        return object(effect);
    }

    Text essential() {
        const auto emitter = [this](Members effect) {
            effect.merge(some({{"occlusion", pick({range(0.05, 1), over_life()})}}, 0.7));
            effect.merge(some({{"size", range(0.5, 4)}}, 0.7));
            effect.merge(motion_fields());
            effect.merge(look_fields());
            if (effect.contains("model") && effect["model"].find("offset") != Text::npos) {
                effect.erase("occlusion");
            }
            effect.insert({{"lifetime", range(0.2, 1.2)},
                           {"velocity", R"({"spread": 3})"},
                           {"params", R"({"size": {"default": 1, "min": 0, "max": 3}, "dye": "#80ff40"})"}});
            return effect;
        };
        Members effect = emitter(
            {{"essential", "true"}, {"burst", range(1, 12)}, {"priority", whole(10)}, {"layer", whole(3)}});
        effect.merge(some({{"rate", pick({number(5, 20), R"("6 * v.size")"})}}, 0.8));
        if (rng_.chance(0.3)) {
            effect["sub_emitters"] =
                R"([{"on": "death", "effect": )" + object(emitter({{"burst", "1"}})) + "}]";
        }
        return object(effect);
    }

    Text beam() {
        const Text params =
            R"({"size": {"default": 1, "min": 0, "max": 3}, "dye": "#80ff40", "target": [3, 1, 0]})";
        Members chaser = some({{"toward_target", range(0, 1)},
                               {"attached", "true"},
                               {"velocity", R"("v.target")"},
                               {"acceleration", R"(["v.target.x - v.particle_position.x", 0, "v.target.z"])"},
                               {"duration", range(0.1, 2)}});
        chaser.merge(some({{"collision", R"("bounce")"}}, 0.2));
        chaser.insert(
            {{rng_.chance(0.5) ? "burst" : "rate", pick({"6", R"j("math.clamp(v.target.x + 9, 1, 20)")j"})},
             {"lifetime", range(0.1, 1.2)},
             {"size", R"("v.size + v.target.y * 0.01")"},
             {"params", params}});
        if (rng_.chance(0.25)) {
            return object(chaser);
        }
        Members effect = look_fields(
            {{"beam", object(some({{"segments", std::to_string(1 + rng_.below(12))},
                                   {"sag", range(-1, 2)},
                                   {"noise", pick({range(0, 1), R"({"over_life": [0, "v.size"]})"})},
                                   {"wavelength", range(0, 4)},
                                   {"speed", number(0, 30)},
                                   {"branches", whole(3)},
                                   {"branch_length", range(0, 3)},
                                   {"branch_angle", range(0, 180)}}))},
             {"params", params}});
        effect.merge(some({{"lifetime", pick({range(0, 1.5), R"("0.4 * v.size")"})},
                           {"brightness", R"("v.particle_along + v.particle_branch")"},
                           {"emitters", "[" + object(chaser) + "]"}}));
        effect.merge(some(
            {{"duration", range(0.05, 3)},
             {"delay", range(0, 0.5)},
             {"sub_emitters", R"([{"on": "tick", "chance": 0.02, "params": {"target": [0, 1, "v.target.x"]},
                               "effect": {"beam": {"segments": 2}, "lifetime": 0.15}}])"}},
            0.2));
        if (effect.contains("duration")) {
            effect["loop"] = flag();
        }
        return object(effect);
    }

    /// It senses nothing and fires nothing, since threads leave such pools alone.
    Text crowd(std::uint32_t tick_rate) {
        Members effect = motion_fields();
        effect.merge(look_fields());
        for (const char* field : {"collision", "channels", "medium", "phases", "model", "ribbon", "tail"}) {
            effect.erase(field);
        }
        // Either most die in the same tick, or some in each.
        const double shortest = rng_.one_of({0.5, 2.1}) / tick_rate;
        effect.insert({{"burst", std::to_string(25'000 + rng_.below(9000))},
                       {"lifetime", fmt::format("[{:.4f}, {:.4f}]", shortest, 3.2 / tick_rate)},
                       {"velocity", R"({"spread": 4})"},
                       {"view_distance", "1000"},
                       {"params", R"({"size": 2, "dye": "#80ff40"})"}});
        return object(effect);
    }

    /// Its events can play the effects t:c`depth` and those after it.
    Text bedrock_file(int depth = 0) {
        Members flipbook = some({{"max_frame", "5"}, {"loop", flag()}, {"stretch_to_lifetime", flag()}});
        flipbook.insert({{"step_UV", "[-8, 0]"}, {"frames_per_second", "9"}});
        const Text uv =
            object(some({{"texture_width", "64"}, {"uv", list(2)}, {"flipbook", object(flipbook)}}));
        Members billboard =
            some({{"uv", uv},
                  {"facing_camera_mode", pick({R"("lookat_direction")", R"("direction_z")", R"("rotate_y")",
                                               R"("emitter_transform_xz")"})},
                  {"direction", object({{"mode", pick({R"("custom")", R"("derive_from_velocity")"})},
                                        {"custom_direction", list(3)}})}});
        billboard["size"] = list(2);
        Members components = some(
            {{"emitter_initialization",
              object(some({{"creation_expression", statements()}, {"per_update_expression", statements()}}))},
             {"emitter_local_space",
              object({{"position", flag()}, {"rotation", flag()}, {"velocity", flag()}})},
             {"particle_initialization", object(some({{"per_update_expression", statements()},
                                                      {"per_render_expression", statements()}}))},
             {"particle_initial_speed", rng_.chance(0.7) ? value() : list(3)},
             {"particle_initial_spin", object(some({{"rotation", value()}, {"rotation_rate", value()}}))},
             {"particle_motion_dynamic", object(some({{"linear_acceleration", list(3)},
                                                      {"linear_drag_coefficient", value()},
                                                      {"rotation_acceleration", value()},
                                                      {"rotation_drag_coefficient", number(0, 3)}}))},
             {"particle_motion_parametric",
              object(some({{"relative_position", list(3)}, {"direction", list(3)}, {"rotation", value()}}))},
             {"particle_kill_plane", "[0, 1, 0.2, 1.5]"},
             {"particle_appearance_tinting",
              object({{"color", rng_.chance(0.5)
                                    ? list(4)
                                    : object({{"interpolant", value()},
                                              {"gradient", R"(["#80ff0000", [0, "v.a", 1]])"}})}})}});
        components["particle_appearance_billboard"] = object(billboard);
        Members life = some({{"expiration_expression", R"("v.particle_age > v.particle_random_2 + 0.1")"}});
        life["max_lifetime"] = pick({"0.6", R"j("math.random(0, 1.5)")j", R"j("math.clamp(v.a, 0.2, 1)")j"});
        components["particle_lifetime_expression"] = object(life);
        add_emitter(components, depth);
        components.merge(
            some({{"particle_motion_collision", object({{"collision_radius", "0.1"},
                                                        {"collision_drag", "3"},
                                                        {"coefficient_of_restitution", number(0, 1.2)},
                                                        {"expire_on_contact", flag()},
                                                        {"enabled", pick({"1", R"("v.particle_age > 0.1")"})},
                                                        {"events", R"({"event": "p", "min_speed": 2.5})"}})},
                  {"particle_expire_if_not_in_blocks", R"(["minecraft:air", "water"])"},
                  {"particle_expire_if_in_blocks", R"(["minecraft:stone"])"}},
                 0.25));
        const Text events = depth < 2 && rng_.chance(0.6) ? add_events(components, depth) : "{}";
        return bedrock(components,
                       R"("events": )" + events + R"(, "curves": {"variable.curve": )" + curve() + "}",
                       depth == 0 ? "" : fmt::format("t:c{}", depth - 1));
    }

private:
    Members birth_fields(int depth) {
        Members shape = some({{"offset", list(3)}});
        const Text kind = pick({"point", "sphere", "disc", "box"});
        shape["type"] = '"' + kind + '"';
        if (kind != "point") {
            shape["surface"] = flag();
            shape[kind == "box" ? "size" : "radius"] = kind == "box" ? list(3) : number(0, 3);
        }
        if (kind == "disc") {
            shape["normal"] = list(3);
        }
        const Text cone = object(some({{"axis", list(3)}, {"angle", range(0, 90)}, {"speed", value()}}));
        Members effect =
            some({{"shape", rng_.chance(0.3) ? rarer_shape() : object(shape)},
                  {"velocity", object(some({{"base", pick({list(3), R"("v.wind")", "[0, -30, 0]"})},
                                            {"spread", range(0, 4)},
                                            {"outward", value()},
                                            {"cone", cone},
                                            {"planar", R"({"angle": [0, 90]})"}}))},
                  {"burst", range(0, depth == 0 ? 25 : 3)},
                  {"duration", range(0.05, depth == 0 ? 3 : 0.3)}});
        effect.merge(some(
            {{"delay", range(0, 0.5)},
             {"pattern", random_pattern(rng_)},
             {"max_particles", whole(30)},
             {"trail", object({{"spacing", number(0.5, 9)}, {"inherit", "0.05"}, {"max_per_tick", "6"}})}},
            0.15));
        effect["lifetime"] = rng_.chance(0.1) && depth == 0 ? R"("0.4 * v.size")" : range(0.05, 1.5);
        if (depth != 0) {
            effect.try_emplace("burst", "1");
        } else if (!effect.contains("burst") || rng_.chance(0.5)) {
            effect["rate"] =
                pick({number(1, 60), number(1, 20), R"j("20 + 20 * math.sin(v.emitter_age * 200)")j",
                      effect.contains("duration") ? R"({"over_cycle": [30, 0]})" : "30"});
        }
        if (effect.contains("duration")) {
            effect["loop"] = flag();
        }
        return effect;
    }

    Text mesh() {
        return pick({R"("cube")", R"({"type": "ring", "inner": 0.6, "arc": 160, "segments": 4})",
                     R"({"type": "cone", "segments": 3, "offset": [0, 0.5, 0]})",
                     R"({"type": "cylinder", "segments": 5, "caps": true})",
                     R"({"type": "sphere", "segments": 4})"});
    }

    /// The inside of a mesh is rarest, since it takes longest to compile and to send.
    Text rarer_shape() {
        if (rng_.chance(0.05)) {
            return object({{"type", R"("mesh")"}, {"mesh", R"("cube")"}, {"scale", range(0, 3)}});
        }
        return pick(
            {object({{"type", R"("ring")"},
                     {"inner", range(0, 1)},
                     {"arc", range(0, 360)},
                     {"normal", list(3)}}),
             object({{"type", R"("cone")"}, {"height", range(0, 3)}, {"axis", list(3)}, {"surface", flag()}}),
             object({{"type", R"("mesh")"}, {"mesh", mesh()}, {"surface", "true"}})});
    }

    void add_orientation(Members& effect) {
        const auto three = [](const std::array<Text, 3>& parts) {
            return fmt::format("[{}]", fmt::join(parts, ", "));
        };
        Members turns = some({{"rotation", three({value(), range(0, 360), over_life()})},
                              {"spin", three({range(-900, 900), "0", over_life()})},
                              {"size", three({range(0, 1), over_life(), range(0, 1)})},
                              {"facing", pick({R"("emitter")", R"("surface")"})},
                              {"attached", R"("turning")"},
                              {"model", mesh()}},
                             rng_.chance(0.4) ? 0.4 : 0);
        if (effect.contains("ribbon") || effect.contains("beam") || effect.contains("decal")) {
            turns.erase("model");
        }
        if (effect.contains("collision") && effect["collision"] != R"("remove")" && rng_.chance(0.3)) {
            effect.erase("facing");
            turns["settle"] = "true";
        }
        turns.merge(effect);
        effect = std::move(turns);
    }

    Text surfaces() {
        return pick({R"("stone")", R"(["slab", "dirt", "metal"])", R"({"except": "stone"})",
                     R"({"except": ["metal"]})"});
    }

    Members motion_fields() {
        Members effect = some({{"gravity", pick({over_life(), "20", "20"})},
                               {"acceleration", list(3)},
                               {"drag", pick({range(0, 30), "[0, 3, 0.1]", R"({"keep": 0.9, "per": 0.05})"})},
                               {"rotation", pick({value(), over_life()})},
                               {"spin", range(-90, 90)}});
        effect.merge(some({{"turbulence", object({{"strength", range(0, 3)}})},
                           {"path", list(3)},
                           {"bounds", R"({"min": [-3, -4, -3], "max": [3, 2, 3]})"},
                           {"until", R"("v.particle_speed > 9")"}},
                          0.12));
        effect.merge(some({{"phases", phases()}}, 0.25));
        effect.merge(some({{"attached", "true"}}, 0.2));
        effect.merge(
            some({{"collision",
                   pick({R"("remove")", R"({"type": "stop", "radius": 0.1})",
                         object({{"type", R"("bounce")"},
                                 {"radius", range(0, 0.4)},
                                 {"restitution",
                                  pick({range(0, 1), R"j("q.last_surface('stone', 'metal') * 0.7")j"})},
                                 {"friction", "4"}})})},
                  {"channels", pick({"1", "3"})}}));
        effect.merge(some({{"medium", pick({R"("air")", R"(["water", "air"])"})}}, 0.15));
        return effect;
    }

    /// Some are shorter than a tick, and the last may have no end of its own.
    Text phases() {
        std::vector<Text> list_of_phases(1 + rng_.below(4));
        for (Text& text : list_of_phases) {
            Members phase = some({{"gravity", number(-5, 30)},
                                  {"acceleration", list(3)},
                                  {"drag", range(0, 50)},
                                  {"spin", pick({range(-90, 90), list(3)})},
                                  {"size", R"({"curve": {"0": 0, "0.4": 1}, "of": "v.particle_phase_age"})"},
                                  {"aspect", range(0, 3)},
                                  {"color", pick({R"("@water")", R"("v.dye")"})},
                                  {"brightness", range(0, 2)},
                                  {"alpha", over_life()},
                                  {"glow", R"("v.particle_phase / 4")"},
                                  {"emissive", range(0, 4)},
                                  {"frame", whole(8)}},
                                 0.25);
            phase.merge(some({{"until", pick({R"("v.particle_on_ground")", R"("v.particle_speed < 1")",
                                              R"("v.particle_phase_age > v.particle_random_1")"})}},
                             0.3));
            const bool needs_end = !phase.contains("until") && &text != &list_of_phases.back();
            phase.merge(some({{"for", pick({range(0.01, 0.6), "0.05", "0.25"})}}, needs_end ? 1 : 0.5));
            text = object(phase);
        }
        return fmt::format("[{}]", fmt::join(list_of_phases, ", "));
    }

    /// Added to the fields that an effect has.
    Members look_fields(Members effect = {}) {
        effect.merge(
            some({{"size", over_life()},
                  {"aspect", range(0, 2)},
                  {"alpha", over_life()},
                  {"color", pick({R"("#ff8040")", R"("v.dye")",
                                  object({{"over_life", R"(["#ffffff80", [[0, 1], "v.size", 0]])"},
                                          {"ease", native_easing()}})})},
                  {"texture", pick({R"("dot")", R"("ring")"})},
                  {"filter", R"("pixel")"},
                  {"blend", pick({R"("additive")", R"("cutout")", R"("multiply")", R"("subtract")"})},
                  {"facing", pick({R"("upright")", R"("flat")", R"("velocity")"})}}));
        effect.merge(
            some({{"sheet", "[4, 2]"},
                  {"flipbook", object(some({{"backwards", "true"}, {"fps", "9"}, {"loop", "true"}}))},
                  {"patch", "0.25"},
                  {"fade_in", "0.2"},
                  {"fade_out", range(0, 1)},
                  {"glow", over_life()},
                  {"light", over_life()},
                  {"brightness", range(0, 2)},
                  {"stretch", "0.1"},
                  {"softness", "0.3"},
                  {"material", R"("heat")"},
                  {"lighting", R"("up")"},
                  {"shadows", "true"},
                  {"frame", "[0, 8]"}},
                 0.2));
        effect.merge(some({rng_.chance(0.5) ? Members::value_type("model", R"("cube")")
                                            : Members::value_type("ribbon", "true")},
                          0.2));
        add_material(effect);
        return effect;
    }

    /// With nothing that cannot go with the looks that it has.
    void add_material(Members& effect) {
        effect.merge(some({{"emissive", over_life()},
                           {"custom", pick({list(3), R"(["v.particle_age", [0, 1], 2, "v.size"])"})},
                           {"uv_offset", list(2)},
                           {"ramp", R"(["#00000000", "#ff4000", "#ffffff"])"},
                           {"normal_map", R"("puff")"},
                           {"rim", R"({"color": "#80c0ff", "center_alpha": 0.2})"},
                           {"distortion", "0.2"},
                           {"fade_near", "[0.5, 2]"},
                           {"fade_far", "[20, 40]"},
                           {"min_pixels", "2"},
                           {"scroll", "[1, -0.5]"},
                           {"tiling", "[2, 3]"}},
                          0.1));
        if (rng_.chance(0.15)) {
            effect["dissolve"] = over_life();
            effect.merge(some({{"mask", R"("ring")"}, {"edge", R"({"width": 0.2, "color": "#ff8000"})"}}));
        }
        if (!effect.contains("patch")) {
            effect.merge(some({{"blend_frames", "true"}}, 0.2));
        }
        if (effect.contains("ribbon") || effect.contains("beam")) {
            effect.merge(some({{"along", pick({R"("stretch")", R"("tile")"})}}));
        } else if (rng_.chance(0.15)) {
            effect["tail"] = object(
                some({{"seconds", number(0.02, 1)}, {"segments", pick({"1", "3", "8"})}, {"head", flag()}}));
        } else if (!effect.contains("model") && !effect.contains("distortion")) {
            effect.merge(some({{"decal", pick({"true", R"({"angle": 40})"})}}, 0.1));
        }
    }

    /// Returns the events: "e" for the emitter, and "p" for its particles.
    Text add_events(Members& components, int depth) {
        components["emitter_lifetime_events"] =
            object(some({{"creation_event", R"("e")"},
                         {"expiration_event", R"(["e"])"},
                         {"timeline", R"({"0.0": "e", "0.33": ["e", "p"]})"},
                         {"travel_distance_events", R"({"3": "e"})"},
                         {"looping_travel_distance_events", R"([{"distance": 25, "effects": "p"}])"}},
                        0.4));
        components["particle_lifetime_events"] = object(some(
            {{"creation_event", R"("p")"}, {"expiration_event", R"("p")"}, {"timeline", R"({"0.1": "p"})"}},
            0.3));
        const auto action = [&] {
            Members child = some({{"pre_effect_expression", R"("v.a = 1;")"}});
            child.insert(
                {{"effect", fmt::format(R"("t:c{}")", depth)},
                 {"type",
                  '"' + pick({"emitter", "emitter_bound", "particle", "particle_with_velocity"}) + '"'}});
            Members members =
                some({{"expression", statements()}, {"sound_effect", R"({"event_name": "pop"})"}});
            members["particle_effect"] = object(child);
            return object(members);
        };
        return object({{"e", object({{"sequence", "[" + action() + "]"}})},
                       {"p", object({{"randomize", "[" + action() + R"(, {"weight": 5}])"}})}});
    }

    void add_emitter(Members& components, int depth) {
        using Component = std::pair<Text, Members>;
        const auto add = [&](std::initializer_list<Component> choices) {
            const Component chosen = rng_.one_of(choices);
            components[chosen.first] = object(chosen.second);
        };
        add({{"emitter_lifetime_once", {{"active_time", number(0, depth == 0 ? 9 : 0.5)}}},
             {"emitter_lifetime_looping",
              {{"active_time", R"j("math.random(0, 2)")j"}, {"sleep_time", number(0, 0.5)}}},
             {"emitter_lifetime_expression",
              {{"activation_expression", R"j("math.sin(v.emitter_age * 170) > -0.5")j"},
               {"expiration_expression", pick({"0", R"("v.emitter_age > 6 * v.emitter_random_1")"})}}}});
        add({{"emitter_rate_instant", {{"num_particles", R"j("math.random_integer(0, 20)")j"}}},
             {"emitter_rate_steady", {{"spawn_rate", number(1, 70)}, {"max_particles", whole(40)}}},
             {"emitter_rate_steady", {{"spawn_rate", R"j("math.clamp(v.a * 20, 5, 50)")j"}}},
             {"emitter_rate_manual", {}}});
        if (depth != 0) {
            std::erase_if(components, [](const auto& c) {
                return c.first.starts_with("emitter_rate") || c.first == "emitter_lifetime_expression";
            });
            components.try_emplace(components.contains("emitter_lifetime_looping")
                                       ? "emitter_lifetime_looping"
                                       : "emitter_lifetime_once",
                                   R"({"active_time": 0.4})");
            add({{"emitter_rate_instant", {{"num_particles", "2"}}},
                 {"emitter_rate_steady", {{"spawn_rate", "6"}}}});
        }
        const Text direction = pick({R"("inwards")", R"("outwards")", "[0, 1, 1]"});
        add({{"emitter_shape_point", {{"offset", R"(["v.b = v.b + 0.1; return v.b;", 0, 0])"}}},
             {"emitter_shape_custom", {{"offset", list(3)}, {"direction", list(3)}}},
             {"emitter_shape_sphere",
              {{"radius", value()}, {"surface_only", flag()}, {"direction", direction}}},
             {"emitter_shape_disc", {{"plane_normal", R"("x")"}, {"direction", direction}}},
             {"emitter_shape_entity_aabb", {{"surface_only", flag()}}},
             {"emitter_shape_box", {{"half_dimensions", list(3)}, {"surface_only", flag()}}}});
    }

    Text curve() {
        const Text type = pick({"linear", "bezier", "catmull_rom", "bezier_chain"});
        const Text nodes = type == "bezier_chain" ? R"({"0": {"value": 0, "slope": 2}, "0.6": {"value": 3}})"
                                                  : R"([0, "v.size", 2, -1])";
        return object({{"type", '"' + type + '"'},
                       {"input", pick({R"("v.particle_age")", R"("v.emitter_age")"})},
                       {"nodes", nodes}});
    }

    Text molang(int depth) {
        if (depth == 0 || rng_.chance(0.3)) {
            return pick({number(-3, 3), "v.a", "v.b", "v.size", "v.curve", "v.particle_age",
                         "v.particle_lifetime", "v.emitter_age", "v.particle_random_1", "v.emitter_random_2",
                         "q.speed", "(v.unset ?? 2)", "q.delta_time", "v.copy.y", "q.position(1)",
                         "(v.other->q.speed)"});
        }
        const std::array<Text, 3> operands{molang(depth - 1), molang(depth - 1), molang(depth - 1)};
        const Text form = pick({"({0} + {1})",
                                "({0} * {1})",
                                "({0} / {1})",
                                "({0} < {1} ? {2} : -{0})",
                                "({0} && !{1})",
                                "math.sin({0} * 90)",
                                "math.random({0}, {1})",
                                "math.pow({0}, {1})",
                                "math.mod({0}, {1})",
                                "math.sqrt({0})",
                                "math.exp({0})",
                                "math.ln({0})",
                                "math.atan2({0}, {1})",
                                "math.round({0})",
                                "math.min({0}, {1})",
                                "math.die_roll(2, {0}, {1})",
                                "math.ease_{3}({0}, {1}, {2})",
                                "q.in_range({0}, {1}, {2})",
                                "q.any({0}, {1}, {2})",
                                "q.position({0})",
                                "math.ease_{3}({0}, {1}, v.particle_age / v.particle_lifetime)"});
        return fmt::format(fmt::runtime(form), operands[0], operands[1], operands[2], easing());
    }

    Text statements() {
        const std::array<Text, 2> operands{molang(2), molang(1)};
        const Text form = pick({"v.a = {0};", "v.a = v.a + {1};", "{0} > 0 ? {{ v.b = {1}; }};",
                                "loop(3, {{ v.b = v.b + 0.25; {1} > 1 ? break; }});",
                                "v.pair.y = {0}; v.copy = {1} > 0 ? v.pair : v.wind;",
                                "for_each(t.e, v.all, {{ v.a = {0}; }});"});
        return '"' + fmt::format(fmt::runtime(form), operands[0], operands[1]) + '"';
    }

    Text value() { return rng_.chance(0.5) ? number(-3, 3) : '"' + molang(2) + '"'; }
    Text number(double low, double high) { return fmt::format("{:.3f}", rng_.between(low, high)); }
    Text whole(std::size_t bound) { return std::to_string(rng_.below(bound)); }
    Text flag() { return pick({"true", "false"}); }
    Text pick(std::initializer_list<Text> choices) { return rng_.one_of(choices); }

    Text range(double low, double high) {
        const std::array<Text, 2> ends{number(low, high), number(low, high)};
        return rng_.chance(0.5) ? ends[0] : fmt::format("[{}]", fmt::join(ends, ", "));
    }

    /// As an expression names it: in_out_sine.
    Text easing() { return easings()[rng_.below(easings().size())].name; }

    /// As a native file does: "sine_in_out".
    Text native_easing() {
        const Text name = easing();
        const std::size_t family = name.rfind('_');
        return rng_.chance(0.03) ? R"("linear")"
                                 : fmt::format(R"("{}_{}")", name.substr(family + 1), name.substr(0, family));
    }

    Text over_life() {
        return pick(
            {range(0, 1), range(0, 1),
             object({{"over_life", R"([0, "v.size", [0, 1]])"},
                     {"ease",
                      fmt::format("[{}]", fmt::join(std::array{native_easing(), native_easing()}, ", "))}}),
             object({{"three", "[0, 1, 0.2]"}, {"middle", "0.3"}, {"ease", native_easing()}}),
             R"({"pulse": [0.5, 1]})", R"({"curve": {"0": 0, "5": 1}, "of": "v.particle_speed"})"});
    }

    Text list(std::size_t count) {
        std::vector<Text> values(count);
        std::ranges::generate(values, [this] { return value(); });
        return fmt::format("[{}]", fmt::join(values, ", "));
    }

    Members some(Members members, double chance = 0.5) {
        std::erase_if(members, [&](const auto& /*member*/) { return !rng_.chance(chance); });
        return members;
    }

    SeededRandom& rng_;
};

} // namespace

std::string random_pattern(SeededRandom& rng) {
    return rng.one_of<Text>(
        {R"({"type": "burst", "count": 3, "extent": [1, 2, 3], "velocity": {"min": [0, -5, 0], "max": [1, 1, 1]}})",
         R"({"type": "circle", "count": 4, "radius": 2, "normal": [1, 1, 0], "speed": 3})",
         R"({"type": "sphere", "count": 3, "radius": [1, 2], "speed": [0, 9]})",
         R"({"type": "line", "count": 3, "to": [5, -1, 0]})",
         R"({"type": "cone", "count": 2, "axis": [0, -1, 0], "angle": 30, "speed": 12})",
         R"({"type": "grid", "count": 1})"});
}

std::string random_effect(SeededRandom& rng) {
    return rng.chance(0.6) ? EffectWriter(rng).native() : EffectWriter(rng).bedrock_file();
}

std::string random_essential_effect(SeededRandom& rng) {
    return EffectWriter(rng).essential();
}

std::string random_beam(SeededRandom& rng) {
    return EffectWriter(rng).beam();
}

std::string random_crowd(SeededRandom& rng, std::uint32_t tick_rate) {
    return EffectWriter(rng).crowd(tick_rate);
}

SceneFiles random_scene_files(SeededRandom& rng) {
    SceneFiles scene_files{.files = {{"e0", random_effect(rng)},
                                     {"e1", random_effect(rng)},
                                     {"e2", random_effect(rng)},
                                     {"e3", random_effect(rng)},
                                     {"c0", EffectWriter(rng).bedrock_file(1)},
                                     {"c1", EffectWriter(rng).bedrock_file(2)},
                                     {"m.bbmodel", random_model(rng)}}};
    scene_files.files.merge(random_entity(rng));
    scene_files.entity = rng.chance(0.35) ? "n" : ""; // it has many parts, so it is slow to compile
    return scene_files;
}

} // namespace sparkwire::test

#include "client/app/bench/scripts.hpp"

#include "client/app/bench/scene.hpp"
#include "client/app/bench/scripted_scene.hpp"
#include "shared/effects/json/json.hpp"
#include "shared/simulation/engine/random.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Of `ballistic_effect` and `bedrock_effect`.
constexpr double mean_life_seconds = 2;

constexpr std::string_view decal_effect =
    R"({"burst": 1, "lifetime": 60, "size": [0.3, 0.6], "rotation": [0, 360], "texture": "dot", "facing": "flat"})";

/// Wisps of steam, with what most published effects have: a shape, forces, a flipbook, a curve and a
/// gradient.
std::string bedrock_effect(double rate) {
    return R"json({"format_version": "1.10.0", "particle_effect": {
  "description": {"identifier": "benchmark:steam",
                  "basic_render_parameters": {"material": "particles_blend", "texture": "textures/particle/particles"}},
  "curves": {"v.swell": {"type": "linear", "input": "v.particle_age", "horizontal_range": "v.particle_lifetime",
                         "nodes": [0.3, 1, 0.8, 0]}},
  "components": {
    "minecraft:emitter_rate_steady": {)json" +
           fmt::format(R"("spawn_rate": {}, "max_particles": {})", rate, 4 * rate) + R"json(},
    "minecraft:emitter_lifetime_looping": {"active_time": 60},
    "minecraft:emitter_shape_sphere": {"radius": 0.4, "direction": "outwards"},
    "minecraft:particle_lifetime_expression": {"max_lifetime": "math.random(1.5, 2.5)"},
    "minecraft:particle_initial_speed": "0.5 + v.emitter_random_1",
    "minecraft:particle_motion_dynamic": {"linear_acceleration": [0, 1.5, 0], "linear_drag_coefficient": 0.8},
    "minecraft:particle_appearance_billboard": {
      "size": ["v.swell * (0.1 + 0.1 * v.particle_random_1)", "v.swell * (0.1 + 0.1 * v.particle_random_1)"],
      "facing_camera_mode": "lookat_xyz",
      "uv": {"texture_width": 128, "texture_height": 128, "flipbook": {
        "base_UV": [56, 0], "size_UV": [8, 8], "step_UV": [-8, 0], "max_frame": 8, "stretch_to_lifetime": true}}},
    "minecraft:particle_appearance_tinting": {"color": {
      "interpolant": "v.particle_age / v.particle_lifetime", "gradient": {"0.0": "#C0FFFFFF", "1.0": "#00A0B0C0"}}}}
}})json";
}

/// The line that names an effect "e".
std::string definition_line(std::string_view effect) {
    std::string line = fmt::format(R"({{"tick":0,"op":"define","effect":"e","as":{}}})", effect);
    std::ranges::replace(line, '\n', ' ');
    return line + '\n';
}

/// A place of its own for each number, in a square 80 blocks wide and up to 3 blocks high.
std::string place_field(std::size_t number) {
    const auto draw = [&](std::uint32_t axis) {
        return random_unit(scramble(static_cast<std::uint32_t>(number)), scramble(axis + 1));
    };
    return fmt::format(R"("at":[{:.2f},{:.2f},{:.2f}])", 80 * draw(0) - 40, 3 * draw(1), 80 * draw(2) - 40);
}

} // namespace

std::string busy_script(const std::vector<std::string>& effects, double events_per_tick) {
    std::string script = R"({"tick":0,"op":"blocks","from":[-60,-2,-60],"to":[60,-1,60],"block":"stone"})"
                         "\n";
    const double events = events_per_tick * (ScriptedScene::warm_ticks + ScriptedScene::timed_ticks);
    for (std::uint32_t event = 0; event < events; ++event) {
        script += fmt::format(R"({{"tick":{},"op":"emit","effect":{},{}}})"
                              "\n",
                              static_cast<Tick>(event / events_per_tick),
                              json_string(effects[mix(0, event) % effects.size()]), place_field(event));
    }
    return script;
}

std::string decal_script(std::size_t particles) {
    std::string script = definition_line(decal_effect);
    for (std::size_t event = 0; event < particles; ++event) {
        script += fmt::format(R"({{"tick":{},"op":"emit","effect":"e",{}}})"
                              "\n",
                              event * ScriptedScene::warm_ticks / 2 / particles, place_field(event));
    }
    return script;
}

std::string ballistic_script(std::size_t particles) {
    return definition_line(ballistic_effect) +
           fmt::format(R"({{"tick":0,"op":"start","id":0,"effect":"e","params":{{"rate":{}}}}})",
                       static_cast<double>(particles) / mean_life_seconds);
}

std::string bedrock_script(std::size_t particles, std::size_t emitters) {
    const double crowd = static_cast<double>(particles) / static_cast<double>(emitters);
    std::string script = definition_line(bedrock_effect(crowd / mean_life_seconds));
    // Emitters that began together would have their births in the same ticks.
    for (std::size_t index = 0; index < emitters; ++index) {
        script += fmt::format(R"({{"tick":{},"op":"start","id":{},"effect":"e",{}}})"
                              "\n",
                              index * SteadyScene::life_ticks / emitters, index, place_field(index));
    }
    return script;
}

} // namespace sparkwire

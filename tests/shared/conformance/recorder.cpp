#include "tests/shared/conformance/recorder.hpp"

#include "shared/conformance/suite.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/history/feed.hpp"
#include "tests/laws/generator.hpp"
#include "tests/shared/conformance/instructions.hpp"
#include "tests/support/modelling.hpp"

#include <fmt/core.h>

namespace sparkwire::test {
namespace {

Bytes records_of(const std::vector<Frame>& frames, const Assets& assets) {
    Bytes records = encode(Opening());
    const auto add = [&](const Bytes& record) {
        records.insert(records.end(), record.begin(), record.end());
    };
    std::set<ContentHash> written;
    for (const Frame& frame : frames) {
        for (const Entry& entry : frame.entries) {
            // An effect or a piece of a mesh comes first. Textures change no particle.
            if (const std::vector<ContentHash> named = assets_named(entry);
                !named.empty() && !std::holds_alternative<BlockType>(entry) &&
                written.insert(named[0]).second) {
                add(encode(Pointer{named[0]}));
                add(encode(AssetContent{*assets.find(named[0])}));
            }
        }
        add(encode(frame));
    }
    return records;
}

Bytes record_instructions() {
    const Asset effect = make_asset(encode(every_instruction()));
    Assets assets;
    assets.insert(effect);
    return records_of({{.entries = {Define{.name = "instructions", .effect = effect.hash},
                                    Start{.id = 1, .seed = 1, .once = true}},
                        .fresh = true},
                       {.tick = 1}},
                      assets);
}

/// With `joins`, it is what a server sends to a viewer that joins at that tick.
Bytes record_scene(const Scene& scene, Tick last, std::optional<Tick> joins = std::nullopt) {
    const Timeline timeline(scene.source(), last);
    const Assets& assets = timeline.source->assets();
    if (!joins) {
        return records_of(timeline.frames, assets);
    }
    History history(assets);
    Feed feed({.viewer = conformance_viewer}, 0);
    std::vector<Frame> sent;
    for (const Frame& frame : timeline.frames) {
        history.record(frame);
        if (frame.tick >= *joins) {
            sent.push_back(feed.next(history));
        }
    }
    return records_of(sent, assets);
}

Bytes record_random(std::uint64_t seed) {
    constexpr Tick last = 49;
    SeededRandom rng(seed);
    const SceneFiles scene_files = random_scene_files(rng);
    return record_scene({scene_files.files, random_script(rng, scene_files, last)}, last);
}

Scene world_scene() {
    return {
        {{"hail",
          R"({"rate": 40, "lifetime": [1, 1.5], "velocity": {"spread": 5}, "gravity": 20, "collision": "bounce",
                 "channels": 1, "sub_emitters": [{"on": "contact", "effect": {"burst": 1, "lifetime": 0.15}}]})"},
         {"foam", R"({"rate": 20, "lifetime": 1, "velocity": {"spread": 2}, "gravity": 6, "collision": "stop",
                 "medium": "air"})"}},
        R"({"tick":0,"op":"pin","at":[30000000,0,-20]}
{"tick":0,"op":"block","name":"vent","boxes":[],"ambient":{"effect":"foam","rate":2}}
{"tick":0,"op":"blocks","from":[29999992,-3,-28],"to":[30000008,-1,-12],"block":"stone"}
{"tick":0,"op":"blocks","from":[30000001,0,-22],"to":[30000003,0,-18],"block":"slab"}
{"tick":0,"op":"blocks","from":[29999995,0,-22],"to":[29999998,1,-18],"block":"water"}
{"tick":0,"op":"blocks","at":[30000000,1,-23],"block":"vent"}
{"tick":0,"op":"move","id":"cloud","at":[30000000.3,2,-20]}
{"tick":0,"op":"start","id":"hail","effect":"hail","anchor":"cloud","trail":{"spacing":0.5}}
{"tick":0,"op":"start","id":"shower","effect":"hail","at":[30000002,3,-20]}
{"tick":0,"op":"start","id":"foam","effect":"foam","at":[29999997,2.5,-20]}
{"tick":5,"op":"attractor","id":"a","at":[30000002,2,-20],"radius":9,"strength":30,"falloff":"inverse_square"}
{"tick":8,"op":"move","id":"cloud","at":[30000001.7,2.5,-21],"yaw":33.33,"pitch":12.7,"scale":1.37}
{"tick":12,"op":"carve","at":[30000000,-1,-20],"radius":2.5,"debris":16}
{"tick":15,"op":"attractor","id":"b","at":[29999999,1,-19],"radius":6,"strength":-15,"falloff":"linear"}
{"tick":24,"op":"move","id":"cloud","at":[29999998,3,-19],"roll":100.01,"teleport":true}
{"tick":26,"op":"attractor","id":"a","at":[30000003,1,-21],"radius":5,"strength":9,"falloff":"constant"}
{"tick":30,"op":"carve","at":[30000002,-1,-20],"radius":2,"debris":8}
{"tick":32,"op":"close","id":"b"}
{"tick":34,"op":"stop","id":"hail"}
{"tick":36,"op":"remove","id":"foam"}
{"tick":38,"op":"marker","name":"end"}
)"};
}

/// Every shape of collider, far from the origin: still, moved, on an anchor, for one viewer, and closed.
Scene collider_scene() {
    return {
        {{"hail",
          R"({"rate": 60, "lifetime": 1.2, "velocity": {"spread": 3}, "gravity": 20, "collision": "bounce"})"},
         {"mixed", R"({"emitters": [
              {"rate": 20, "lifetime": 1.5, "velocity": {"spread": 3}, "gravity": 20, "collision": "stop"},
              {"rate": 20, "lifetime": 1.5, "velocity": {"spread": 40}, "gravity": 9, "drag": 8,
               "collision": {"type": "bounce", "radius": [0, 0.6], "restitution": 0.1, "friction": 9}}]})"}},
        R"({"tick":0,"op":"pin","at":[30000000,0,-20]}
{"tick":0,"op":"collider","id":"ground","at":[29999994,-2,-26],"heightfield":{"spacing":4,"heights":[[1,0,0,1],[0,0.5,0,0],[0,0,-1,0],[1,0,0,1]]}}
{"tick":0,"op":"collider","id":"ramp","at":[29999998,1,-22],"vertices":[[0,0,0],[0,0,4],[4,-1.5,0],[4,-1.5,4]],"triangles":[[0,1,2],[1,3,2]],"materials":["steel","wood"],"material_indices":[0,1],"surfaces":{"wood":"water"}}
{"tick":0,"op":"collider","id":"ball","at":[30000001,1,-20],"sphere":0.7,"surface":"stone"}
{"tick":0,"op":"move","id":"hinge","at":[29999999,1.5,-20]}
{"tick":0,"op":"collider","id":"door","anchor":"hinge","at":[1,0,0],"box":[2,0.1,1],"roll":10}
{"tick":0,"op":"collider","id":"body","anchor":"hinge","at":[0,0,1],"capsule":{"radius":0.5,"height":1.8},"to":{"except":["nobody"]}}
{"tick":0,"op":"start","id":"open","effect":"hail","at":[30000000,3,-20]}
{"tick":0,"op":"start","id":"scoped","effect":"hail","at":[29999999,3,-19],"to":{"except":["nobody"]}}
{"tick":0,"op":"start","id":"mixed","effect":"mixed","at":[30000000,2,-20]}
{"tick":12,"op":"move","id":"hinge","at":[29999999,1.6,-20],"yaw":20.5}
{"tick":13,"op":"move","id":"hinge","at":[29999999,1.8,-20],"yaw":47,"pitch":5,"scale":1.2}
{"tick":18,"op":"collider","id":"ball","at":[30000000.5,1.4,-20]}
{"tick":22,"op":"move","id":"hinge","at":[30000000,1,-21],"teleport":true}
{"tick":26,"op":"audience","id":"hinge","to":"everyone"}
{"tick":30,"op":"close","id":"ramp"}
{"tick":34,"op":"release","id":"hinge"}
)"};
}

/// Tables of many blocks, from one large emitter and from many small ones.
Scene crowd_scene() {
    std::string script = R"({"tick":0,"op":"start","id":"large","effect":"ballistic","params":{"rate":8000}}
{"tick":1,"op":"emit","effect":"explosion","at":[3,0,0]}
{"tick":2,"op":"start","id":"fire","effect":"fire","at":[-3,0,0]}
)";
    for (int i = 0; i < 120; ++i) {
        script += fmt::format(R"({{"tick":{},"op":"start","id":"{}","effect":"ballistic","at":[{},0.3,{}]}})"
                              "\n",
                              2 + i / 20, i, i % 11 - 5, i / 11 - 5);
    }
    return {
        {{"ballistic", R"({"params": {"rate": 30}, "rate": "v.rate", "lifetime": [0.1, 0.4], "gravity": 9.8,
                 "velocity": {"spread": [1, 6]}, "size": {"over_life": [0.3, 0]},
                 "color": {"over_life": ["#ffe080", "#ff200000"]}})"}},
        script};
}

Scene budget_scene() {
    return {
        {{"spray", R"({"rate": 150, "lifetime": [0.3, 0.9], "velocity": {"spread": 3}})"},
         {"pop",
          R"({"burst": 40, "lifetime": [0.2, 0.6], "velocity": {"spread": 4}, "collision": "bounce", "channels": 1})"}},
        R"({"tick":0,"op":"define","effect":"pop","priority":7,"layer":1}
{"tick":0,"op":"viewer","budget":90,"policy":"thin"}
{"tick":0,"op":"attractor","id":"a","at":[0,2,0],"radius":9,"strength":10}
{"tick":0,"op":"start","id":"near","effect":"spray","at":[1,0,0]}
{"tick":2,"op":"start","id":"far","effect":"spray","at":[40,3,0]}
{"tick":10,"op":"emit","effect":"pop","at":[0,1,0]}
{"tick":20,"op":"viewer","budget":70,"policy":"drop_new"}
{"tick":24,"op":"emit","effect":"pop","at":[0,1,0]}
{"tick":32,"op":"viewer","budget":"none","policy":"thin","emitter_budget":25,"layer_budgets":{"1":30}}
{"tick":34,"op":"emit","effect":"pop","at":[0,1,0]}
{"tick":34,"op":"emit","effect":"pop","at":[5,1,0]}
{"tick":42,"op":"viewer","reset":true,"collision_budget":30}
{"tick":43,"op":"emit","effect":"pop","at":[0,1,0]}
{"tick":46,"op":"viewer","reset":true,"attractor_budget":40}
{"tick":47,"op":"emit","effect":"pop","at":[0,1,0]}
{"tick":50,"op":"viewer","reset":true,"budget":60,"policy":"evict_oldest"}
{"tick":54,"op":"emit","effect":"pop","at":[0,1,0]}
)"};
}

/// Smoke that fades and leaves more behind, beside an effect that a budget thins.
Scene sight_scene() {
    return {{{"screen",
              R"({"burst": 12, "rate": 30, "lifetime": [0.6, 1.2], "velocity": {"spread": 2}, "size": [1, 2],
                 "occlusion": {"over_life": [0.3, 0]},
                 "sub_emitters": [{"on": "death", "effect": {"burst": 1, "lifetime": 0.2, "occlusion": 1}}]})"},
             {"spray", R"({"rate": 150, "lifetime": 0.5, "velocity": {"spread": 3}})"}},
            R"({"tick":0,"op":"viewer","budget":20,"emitter_budget":15}
{"tick":0,"op":"start","id":"spray","effect":"spray"}
{"tick":2,"op":"start","id":"screen","effect":"screen","at":[1,0.5,0]}
{"tick":20,"op":"viewer","budget":0,"policy":"evict_oldest"}
{"tick":30,"op":"stop","id":"screen"}
)"};
}

/// Meshes that turn on three axes and settle, and births from a ring, a cone and a mesh.
Scene mesh_scene() {
    return {
        {{"planks",
          R"({"burst": 6, "lifetime": 2, "shape": {"type": "cone", "surface": true}, "velocity": {"outward": 2}, "gravity": 20,
                 "collision": {"type": "bounce", "radius": 0.05, "restitution": 0.2, "friction": 6}, "settle": true,
                 "model": "cube", "size": [0.6, 0.1, 0.2], "spin": [[-400, 400], 90, [-400, 400]]})"},
         {"slash",
          R"({"rate": 10, "lifetime": 0.5, "shape": {"type": "ring", "inner": 0.5, "arc": 90}, "attached": "turning",
                 "model": {"type": "ring", "arc": 160, "segments": 4}, "rotation": [0, {"over_life": [-60, 60]}, 30]})"},
         {"flakes",
          R"({"rate": 30, "lifetime": 1, "shape": {"type": "mesh", "mesh": {"type": "sphere", "segments": 4}, "surface": true},
                 "velocity": {"outward": 1}, "gravity": 9, "collision": "stop", "facing": "surface"})"}},
        R"({"tick":0,"op":"blocks","from":[-6,-1,-6],"to":[6,-1,6],"block":"stone"}
{"tick":0,"op":"move","id":"hand","at":[0,1,0]}
{"tick":0,"op":"emit","effect":"planks","at":[0,1,0],"normal":[1,2,0],"yaw":40}
{"tick":0,"op":"start","id":"slash","effect":"slash","anchor":"hand"}
{"tick":0,"op":"start","id":"flakes","effect":"flakes","at":[2,1,0]}
{"tick":8,"op":"move","id":"hand","at":[1,1,0],"yaw":150,"pitch":20}
{"tick":12,"op":"move","id":"hand","at":[1,1,1],"yaw":280,"roll":45}
)"};
}

/// Attractors that are not for everyone, a token's groups, and an effect that is replaced and forgotten.
Scene private_scene() {
    const std::string grant =
        to_base64(encode(Frame{0, {ViewerGrant{conformance_viewer, {.groups = {"red"}}}}}));
    return {{{"dust", R"({"rate": 40, "lifetime": 0.5, "velocity": {"spread": 2}, "channels": 1})"}},
            R"({"tick":0,"op":"define","effect":"dust","preload":true}
{"tick":0,"op":"restore","past":")" +
                grant + R"("}
{"tick":0,"op":"move","id":"spy","at":[1,0,0]}
{"tick":0,"op":"start","id":"open","effect":"dust","at":[0,1,0]}
{"tick":0,"op":"start","id":"cloak","effect":"dust","anchor":"spy","to":{"groups":"red"},"trail":{"spacing":0.5}}
{"tick":1,"op":"start","id":"flag","effect":"dust","anchor":"spy","at":[0,2,0],"to":{"groups":"red"}}
{"tick":2,"op":"attractor","id":"a","anchor":"spy","radius":9,"strength":30,"to":{"groups":"red"}}
{"tick":5,"op":"move","id":"spy","at":[3,0,1]}
{"tick":10,"op":"audience","id":"cloak","to":"everyone"}
{"tick":10,"op":"move","id":"spy","at":[6,0,1]}
{"tick":14,"op":"audience","id":"spy","to":"everyone"}
{"tick":16,"op":"release","id":"spy"}
{"tick":16,"op":"define","effect":"dust","as":{"rate":20,"lifetime":0.3,"velocity":{"spread":1}}}
{"tick":16,"op":"start","id":"open","effect":"dust","at":[0,1,0]}
)"};
}

/// Parameters that change: read in each step, at birth and by sub-emitters, and ones that widen horizon and
/// reach.
Scene parameters_scene() {
    return {
        {{"jet", R"({"params": {"life": 0.2, "speed": 1, "tint": "#ff8000"}, "rate": 30, "lifetime": "v.life",
                 "velocity": {"spread": "v.speed"}, "gravity": 9, "collision": "bounce", "color": "v.tint",
                 "sub_emitters": [{"on": "death", "params": {"size": "v.speed"},
                                   "effect": {"params": {"size": 1}, "burst": 1, "lifetime": 0.1, "size": "v.size"}}]})"}},
        R"({"tick":0,"op":"blocks","from":[-8,-2,-8],"to":[8,-1,8],"block":"stone"}
{"tick":0,"op":"start","id":"jet","effect":"jet"}
{"tick":0,"op":"set","id":"jet","params":{"tint":"#00ff00"}}
{"tick":30,"op":"set","id":"jet","params":{"speed":9}}
{"tick":44,"op":"set","id":"jet","params":{"life":1.2,"tint":"#0000ff"}}
{"tick":48,"op":"set","id":"jet","params":{"speed":2}}
{"tick":56,"op":"set","id":"jet","params":{"life":0.1,"tint":"#ffffff"}}
)"};
}

/// Contacts by surface, with their sounds, in two rounds. The first ends with the level kept.
Scene rounds_scene() {
    return {
        {{"shot", R"j({"rate": 30, "lifetime": 0.8, "velocity": {"spread": 7}, "gravity": 20, "sound": "bang",
                 "collision": {"type": "bounce", "restitution": "q.last_surface('sand') ? 0.1 : 0.6"},
                 "sub_emitters": [
                     {"on": "contact", "surface": "stone", "sound": "ping", "align": true,
                      "effect": {"burst": 2, "lifetime": 0.1, "velocity": [1, 2, 0]}},
                     {"on": "contact", "surface": {"except": "stone"}, "min_speed": 3, "sound": "thud"},
                     {"on": "death", "sound": "fizz"}]})j"}},
        R"({"tick":0,"op":"block","name":"vent","boxes":[],"ambient":{"effect":"shot","rate":2}}
{"tick":0,"op":"blocks","from":[-8,-2,-8],"to":[8,-1,8],"block":"stone"}
{"tick":0,"op":"blocks","from":[1,0,-8],"to":[1,2,8],"block":"sand"}
{"tick":0,"op":"blocks","at":[-2,1,0],"block":"vent"}
{"tick":0,"op":"start","id":"gun","effect":"shot","at":[0,1,0]}
{"tick":14,"op":"clear","keep_level":true}
{"tick":14,"op":"start","id":"gun","effect":"shot","at":[0.5,1,0]}
{"tick":26,"op":"emit","effect":"shot","at":[0,2,0]}
{"tick":26,"op":"clear"}
{"tick":26,"op":"blocks","at":[-2,1,0],"block":"vent"}
{"tick":27,"op":"emit","effect":"shot","at":[0,1,0]}
)"};
}

/// Beams to an anchor that moves, teleports and is released, with particles that chase it.
Scene beams_scene() {
    return {{{"arc", R"({"beam": {"segments": 6, "sag": 0.5, "noise": 0.4, "branches": 2}, "lifetime": 0.3,
                 "alpha": {"over_life": [1, 0]}, "size": "0.2 + v.particle_along",
                 "emitters": [{"rate": 10, "lifetime": 0.5, "toward_target": [0, 1], "acceleration": "v.target"},
                              {"burst": 1, "lifetime": 1.5, "toward_target": 1, "attached": true}]})"}},
            R"({"tick":0,"op":"move","id":"a","at":[0,1,0]}
{"tick":0,"op":"move","id":"b","at":[6,0,2]}
{"tick":0,"op":"start","id":"zap","effect":"arc","anchor":"a","target":{"anchor":"b","at":[0,1,0]}}
{"tick":3,"op":"emit","effect":"arc","target":[-9000,5,0]}
{"tick":6,"op":"move","id":"b","at":[7,0,3]}
{"tick":9,"op":"move","id":"a","at":[1,1,0]}
{"tick":12,"op":"emit","effect":"arc","yaw":90}
{"tick":14,"op":"move","id":"b","at":[-20,4,0],"teleport":true}
{"tick":22,"op":"move","id":"b","at":[-19,4,0]}
{"tick":28,"op":"release","id":"b"}
)"};
}

/// The channels and the materials that most effects lack.
Scene looks_scene() {
    return {
        {{"e",
          R"({"rate": 30, "lifetime": [0.3, 0.6], "velocity": {"spread": 3}, "emissive": {"over_life": [4, 0]},
                 "dissolve": {"over_life": [0, 1]}, "mask": "dot", "custom": [[0, 1], "v.particle_speed"],
                 "uv_offset": ["v.particle_age", 0], "sheet": [2, 2], "flipbook": {"fps": 7, "loop": true},
                 "blend_frames": true, "rim": {"power": 3}, "tail": {"seconds": 0.4, "segments": 3},
                 "emitters": [{"rate": 5, "decal": true, "blend": "multiply", "fade_far": [10, 20]}]})"}},
        R"({"tick":0,"op":"start","id":"e","effect":"e"})"};
}

/// Its states move a locator, and start an effect whose bound children stay on that.
Scene entity_scene() {
    const std::string burst = R"({"num_particles": 2})";
    return {
        {{"n.entity.json",
          entity(R"j("animations": {"wave": "animation.wave", "main": "controller.animation.main"},
                  "scripts": {"animate": ["main"]}, "particle_effects": {"e": "t:parent"})j")},
         {"n.geo.json", entity_geometry()},
         {"n.moves.json",
          R"j({"animations": {"animation.wave": {"loop": true, "bones": {"arm": {"rotation": [0, "q.anim_time * 200", 30]}}}},
                  "animation_controllers": {"controller.animation.main": {"states": {
                      "default": {"transitions": [{"on": "v.lit"}]},
                      "on": {"animations": ["wave"], "blend_transition": 0.3, "transitions": [{"default": "!v.lit"}],
                             "particle_effects": [{"effect": "e", "locator": "tip"}]}}}}})j"},
         {"parent",
          bedrock(
              {{"emitter_rate_instant", burst},
               {"emitter_lifetime_looping", R"({"active_time": 0.2})"},
               {"emitter_lifetime_events", R"({"timeline": {"0.1": "fire"}})"}},
              R"("events": {"fire": {"particle_effect": {"effect": "t:child", "type": "emitter_bound"}}})",
              "t:parent")},
         {"child",
          bedrock({{"emitter_rate_instant", burst}, {"emitter_local_space", R"({"position": true})"}}, "",
                  "t:child")}},
        R"({"tick":0,"op":"play","id":"x","model":"n","yaw":30}
{"tick":3,"op":"set","id":"x","params":{"lit":1}}
{"tick":18,"op":"set","id":"x","params":{"lit":0}}
{"tick":27,"op":"set","id":"x","params":{"lit":1}}
{"tick":36,"op":"stop","id":"x"}
)"};
}

} // namespace

void record_conformance_log(const std::string& path) {
    Timeline(private_scene().source(), 70).record(path);
}

std::map<std::string, std::function<Bytes()>> conformance_recipes() {
    std::map<std::string, std::function<Bytes()>> recipes{
        {"instructions", record_instructions},
        {"world", [] { return record_scene(world_scene(), 44); }},
        {"late-join", [] { return record_scene(world_scene(), 44, 20); }},
        {"colliders", [] { return record_scene(collider_scene(), 40); }},
        {"colliders-late-join", [] { return record_scene(collider_scene(), 40, 24); }},
        {"set", [] { return record_scene(parameters_scene(), 64); }},
        {"set-late-join", [] { return record_scene(parameters_scene(), 64, 50); }},
        {"entity", [] { return record_scene(entity_scene(), 44, 12); }},
        {"beams", [] { return record_scene(beams_scene(), 34); }},
        {"beams-late-join", [] { return record_scene(beams_scene(), 34, 18); }},
        {"rounds", [] { return record_scene(rounds_scene(), 40); }},
        {"looks", [] { return record_scene(looks_scene(), 24, 8); }},
        {"crowd", [] { return record_scene(crowd_scene(), 15); }},
        {"private", [] { return record_scene(private_scene(), 70); }},
        {"sight", [] { return record_scene(sight_scene(), 44); }},
        {"meshes", [] { return record_scene(mesh_scene(), 36); }},
        {"budgets", [] { return record_scene(budget_scene(), 62); }}};
    // Between them, these have what the scenes above lack.
    for (const std::uint64_t seed : {1U, 19U, 37U}) {
        recipes["random-" + std::to_string(seed)] = [seed] { return record_random(seed); };
    }
    return recipes;
}

} // namespace sparkwire::test

#include "shared/platform/content.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "tests/laws/generator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>
#include <utility>

namespace sparkwire::test {
namespace {

using Text = std::string;

/// Mostly near enough for view distances to matter, and sometimes far away.
Position random_position(SeededRandom& rng) {
    const double reach = rng.one_of({5.0, 30.0, 30.0, 90.0, 400.0});
    return {rng.between(-reach, reach), rng.between(-5, 5), rng.between(-reach, reach)};
}

/// Keeps track of what is running, so that every command is a valid one.
class ScriptWriter {
public:
    ScriptWriter(SeededRandom& rng, const SceneFiles& scene_files, const Position& origin)
        : rng_(rng), scene_files_(scene_files), origin_(origin) {}

    Text write(Tick first, Tick last) {
        tick_ = first;
        for (int effect = 0; effect < 4; ++effect) {
            if (rng_.chance(0.5)) {
                say("define", fmt::format(R"(,"effect":"e{}","view_distance":{})", effect, rng_.below(50)) +
                                  maybe(0.5, R"(,"priority":7,"layer":1,"preload":true)"));
            }
        }
        // Its horizon and its reach hang on its parameters, and so do its sub-emitter's.
        say("define",
            R"(,"effect":"jet","view_distance":5,"as":{"params":{"size":0.2,"wind":[0,0,0]},"rate":12,"lifetime":"0.4 * v.size","velocity":"v.wind","gravity":9,"collision":"bounce",
            "sub_emitters":[{"on":"death","params":{"wind":"v.wind"},"effect":{"params":{"wind":[0,0,0]},"burst":1,"lifetime":0.3,"velocity":"v.wind","collision":"stop"}}]})");
        say("define", R"(,"effect":"fog","view_distance":40,"as":)" + random_essential_effect(rng_));
        say("define", R"(,"effect":"ray","view_distance":15,"as":)" + random_beam(rng_));
        if (rng_.chance(0.85)) {
            say("define",
                R"(,"effect":"steam","as":{"burst":1,"lifetime":[0.2,1],"gravity":9,"collision":"bounce","channels":1,"sub_emitters":[{"on":"contact","sound":"drip","effect":{"burst":1,"lifetime":0.3}}]})");
            say("block",
                R"(,"name":"vent","boxes":[],"light":0.5,"ambient":{"effect":"steam","rate":2,"velocity":[0,1,0]})");
            say("item", R"(,"name":"gem","texture":"star")");
            lay_floor();
            has_world_ = true;
        }
        const bool has_colliders = rng_.chance(0.7);
        for (; tick_ <= last; ++tick_) {
            while (has_world_ && rng_.chance(tick_ == first ? 0.8 : 0.2)) {
                change_world();
            }
            while (has_colliders && rng_.chance(0.3)) {
                change_collider();
            }
            while (rng_.chance(tick_ == first ? 0.9 : 0.4)) {
                command();
            }
            if (rng_.chance(0.01)) {
                clear();
            }
            for (const Text& anchor : anchors_) {
                if (rng_.chance(0.3)) {
                    Text where = at();
                    where += attitude();
                    say("move", id(anchor) + where, maybe(0.2, R"(,"teleport":true)"));
                }
            }
            for (const auto& [name, anchor] : running_) {
                while (!outdated_.contains(name) && rng_.chance(name == "torch0" ? 0.4 : 0.06)) {
                    say("set", id(name), new_params());
                }
            }
        }
        return script_;
    }

private:
    void command() {
        const Text name = "torch" + std::to_string(rng_.below(5));
        const Text anchor = "player" + std::to_string(rng_.below(3));
        const bool anchored = anchors_.contains(anchor) && rng_.chance(0.6);
        const std::uint32_t kind = rng_.below(100);
        if (kind < 35) {
            const Text event = emitter(anchored ? anchor : "");
            say("emit", event, maybe(0.1, R"(,"delay":0.3)"));
        } else if (kind < 53) {
            running_[name] = anchored ? anchor : "";
            outdated_.erase(name);
            if (!scene_files_.model.empty() && rng_.chance(0.25)) {
                models_.insert(name);
                say("play", id(name) + model(running_[name]));
            } else {
                models_.erase(name);
                say("start", id(name) + emitter(running_[name]));
            }
        } else if (kind < 63) {
            place_anchor(anchor);
        } else if (kind < 65 && anchors_.erase(anchor) != 0) {
            std::erase_if(running_, [&](const auto& emitter) { return emitter.second == anchor; });
            std::erase_if(attractors_, [&](const auto& attractor) { return attractor.second == anchor; });
            std::erase_if(colliders_, [&](const auto& collider) { return collider.second == anchor; });
            say("release", id(anchor));
        } else if (kind < 72 && rng_.chance(0.25)) {
            pin(anchor);
        } else if (kind < 72 && rng_.chance(0.25)) {
            grant();
        } else if (kind < 72) {
            say("viewer", terms());
        } else if (kind < 74) {
            say("define", R"(,"effect":"e0","as":)" + random_effect(rng_));
            for (const auto& [running, its_anchor] : running_) {
                outdated_.insert(running);
            }
        } else if (kind < 75) {
            say("marker", R"(,"name":"round")");
        } else if (kind < 77 && anchors_.contains(anchor)) {
            say("audience", id(anchor) + audience());
        } else if (running_.contains(name)) {
            change(name, kind);
        }
    }

    /// One that a `clear` has left may be in any world, so a new one is given its own.
    void place_anchor(const Text& anchor) {
        const bool is_new = anchors_.insert(anchor).second;
        const Text new_world = rng_.chance(0.2) ? world() : is_new ? R"(,"world":"")" : "";
        worlds_[anchor] = new_world.empty() ? worlds_[anchor] : new_world;
        say("move", id(anchor) + at() + R"(,"entity":)" + anchor.back(), new_world);
    }

    /// A target, if it has one, and a world that suits that.
    Text aim(bool has_target) {
        const Text anchor = "player" + std::to_string(rng_.below(3));
        if (has_target && anchors_.contains(anchor) && rng_.chance(0.8)) {
            return worlds_[anchor] + R"(,"target":)" +
                   rng_.one_of<Text>({'"' + anchor + '"', R"({"at":[0,1,0],"anchor":")" + anchor + "\"}"});
        }
        const Text target = has_target ? place("target", random_position(rng_)) : "";
        return target + maybe(0.15, world());
    }

    void lay_floor() {
        say("blocks", place("from", {-40, -4, -40}) + place("to", {40, -3, 40}), R"(,"block":"stone")");
    }

    /// This writer does not know which world each thing is in, so it names none of them again until it has
    /// made them again. The next round begins in the same tick.
    void clear() {
        for (auto* objects : {&attractors_, &colliders_}) {
            for (const auto& [name, anchor] : std::exchange(*objects, {})) {
                if (!anchor.empty()) { // or the release of its anchor could close one that is taken to be new
                    say("close", id(name));
                }
            }
        }
        const Text which = maybe(0.4, world());
        say("clear", which, maybe(0.5, R"(,"keep_level":true)"));
        anchors_.clear();
        running_.clear();
        if (has_world_) {
            lay_floor();
            say("blocks", place("at", latest_vent_), R"(,"block":"vent")");
        }
        while (rng_.chance(0.9)) {
            command();
        }
    }

    /// As a dumped log has it.
    void grant() {
        const ViewerGrant given{
            rng_.one_of<Text>({"ana", "bo"}),
            rng_.one_of<Grant>({{}, {.groups = {"red"}}, {.worlds = Names{""}, .groups = {"red"}}})};
        say("restore", R"(,"past":")" + to_base64(encode(Frame{0, {given}})) + '"');
    }

    void pin(const Text& anchor) {
        const Text viewer = maybe(0.8, R"(,"id":"ana")");
        if (rng_.chance(0.4)) {
            say("unpin", viewer);
        } else {
            say("pin", viewer + (anchors_.contains(anchor) ? R"(,"anchor":")" + anchor + "\"" : at()));
        }
    }

    void change(const Text& name, std::uint32_t kind) {
        if (kind < 82) {
            running_.erase(name);
            say(kind < 80 ? "stop" : "remove", id(name));
        } else if (kind < 85 && !models_.contains(name)) {
            say("burst", id(name), maybe(0.5, R"(,"count":7)"));
        } else if (kind < 94 || !running_[name].empty()) {
            say("audience", id(name) + audience());
        } else {
            const Text where = at();
            say("move", id(name) + where, attitude());
        }
    }

    /// Near where something has lately happened, so that it matters.
    void change_world() {
        const auto near = [this](double spread, double drop) {
            return Position{latest_[0] + rng_.between(-spread, spread), latest_[1] - rng_.between(0, drop),
                            latest_[2] + rng_.between(-spread, spread)};
        };
        const Text attractor = "well" + std::to_string(rng_.below(most_attractors));
        const Text anchor = "player" + std::to_string(rng_.below(3));
        const Position nearby = near(2, 4);
        const Text here = place("at", nearby);
        const Text ground = place("at", {latest_[0], -3, latest_[2]});
        const Text chunk = fmt::format(R"(,"chunk":[{},{},{}])", std::floor((origin_[0] + latest_[0]) / 16),
                                       origin_[1] / 16 - 1, std::floor((origin_[2] + latest_[2]) / 16));
        const std::uint32_t kind = rng_.below(100);
        if (kind < 30) {
            const std::array parts{
                place("from", near(9, 5)), place("to", near(9, 5)),
                R"(,"block":)" +
                    rng_.one_of<Text>({R"("stone")", R"("slab")", R"("water")", R"("air")", R"("#40c0ff")"}),
                maybe(0.15, world())};
            say("blocks", fmt::format("{}", fmt::join(parts, "")));
        } else if (kind < 42) {
            latest_vent_ = nearby;
            say("blocks", here, R"(,"block":"vent")");
        } else if (kind < 57) {
            const Text crater = ground + fmt::format(R"(,"debris":12,"radius":{})", rng_.between(1, 5));
            say("carve", crater, maybe(0.2, R"(,"remove":false)"));
            if (kind == 56) { // the same ground changes again in the same tick
                say("blocks", ground, rng_.below(2) == 0 ? R"(,"block":"air")" : R"(,"block":"sand")");
                say("carve", ground, R"(,"debris":12,"radius":3)");
            }
        } else if (kind < 60) {
            say("break", ground);
        } else if (kind < 66) {
            say("chunk", chunk, R"(,"palette":["dirt","vent","air"],"runs":[[3300,0],[2,1],[794,2]])");
        } else if (kind < 69) {
            say("unload", chunk);
        } else if (kind < 75 && attractors_.erase(attractor) != 0) {
            say("close", id(attractor));
        } else if (kind < 80 && anchors_.contains(anchor)) {
            attractors_[attractor] = anchor;
            say("attractor", id(attractor),
                R"(,"radius":40,"strength":-20,"anchor":")" + anchor + '"' + maybe(0.4, audience()));
        } else {
            const bool is_anchored = !attractors_[attractor].empty(); // then its place is from the anchor's
            const std::array parts{
                id(attractor),
                is_anchored ? fmt::format(R"(,"at":[{}])", fmt::join(nearby, ",")) : here,
                fmt::format(R"(,"radius":{},"strength":30,"max_acceleration":50)", rng_.between(3, 40)),
                R"(,"falloff":)" + rng_.one_of<Text>({R"("constant")", R"("linear")", R"("inverse_square")"}),
                maybe(0.2, R"(,"channels":2)"),
                maybe(0.3, audience())};
            say("attractor", fmt::format("{}", fmt::join(parts, "")));
        }
    }

    /// Just under where something has lately happened, or under an anchor.
    void change_collider() {
        const Text name = "wall" + std::to_string(rng_.below(5));
        const Text anchor = "player" + std::to_string(rng_.below(3));
        if (rng_.chance(0.08) && colliders_.erase(name) != 0) {
            say("close", id(name));
            return;
        }
        Text fields = !colliders_.contains(name) || rng_.chance(0.15) ? random_collider_shape(rng_) : "";
        Text& carrier = colliders_[name];
        if (anchors_.contains(anchor) && rng_.chance(0.12)) {
            carrier = anchor;
            fields += R"(,"anchor":")" + anchor + '"';
        }
        const Position under{rng_.between(-2, 1), rng_.between(-2, 0), rng_.between(-2, 1)};
        fields += carrier.empty()
                      ? place("at", {latest_[0] + under[0], latest_[1] + under[1], latest_[2] + under[2]})
                      : fmt::format(R"(,"at":[{}])", fmt::join(under, ","));
        fields += maybe(0.3, fmt::format(R"(,"yaw":{},"roll":20)", rng_.between(-180, 180)));
        fields += maybe(0.1, rng_.one_of<Text>({R"(,"scale":1)", R"(,"scale":2.5)", R"(,"scale":0)"}));
        fields += maybe(0.2, rng_.one_of<Text>({R"(,"surface":"stone")", R"(,"surface":"water")"}));
        fields += maybe(0.05, world());
        fields += maybe(0.15, rng_.chance(0.5) ? audience() : R"(,"to":"everyone")");
        say("collider", id(name), fields);
    }

    Text emitter(const Text& anchor) {
        const bool is_ray = rng_.chance(0.15);
        const std::array parts{
            is_ray             ? R"(,"effect":"ray")"
            : rng_.chance(0.3) ? rng_.one_of<Text>({R"(,"effect":"jet")", R"(,"effect":"fog")"})
                               : fmt::format(R"(,"effect":"e{}")", rng_.below(4)),
            anchor.empty() ? at() : R"(,"at":[0,1.5,0],"anchor":")" + anchor + '"',
            maybe(0.3, fmt::format(R"(,"seed":{})", rng_.below(3))),
            maybe(0.3,
                  fmt::format(R"(,"params":{{"size":{},"q.speed":-0.0,"dye":"#ff0000","wind":[0,0,2]{}}})",
                              rng_.between(0, 3), has_world_ ? R"(,"block":"gem")" : "")),
            aim(rng_.chance(is_ray ? 0.85 : 0.02)),
            maybe(0.1, R"(,"pattern":)" + random_pattern(rng_)),
            maybe(0.1, R"(,"velocity":[2,-9,0],"rotation":30)"),
            maybe(0.1, R"(,"normal":[1,0,1])"),
            maybe(0.05, R"(,"count":5)"),
            anchor.empty() ? attitude() : maybe(0.2, R"(,"turn":true)"),
            maybe(anchor.empty() ? 0 : 0.2, R"(,"trail":{"spacing":4,"inherit":0.01,"max_per_tick":5})"),
            maybe(0.3, audience()),
            tick_ % 4 == 0 ? fmt::format(R"(,"key":{},"predicted_by":"ana")", tick_) : ""};
        return fmt::format("{}", fmt::join(parts, ""));
    }

    /// Only "size" may have a declared range. The others grow now and then, and so widen horizon and reach.
    Text new_params() {
        const double most = rng_.one_of({1.0, 1.0, 3.0, 12.0});
        const std::array members{fmt::format(R"("size":{})", rng_.between(0, 3)),
                                 fmt::format(R"("q.speed":{})", rng_.between(-most, most)),
                                 fmt::format(R"("wind":[{},0,2])", rng_.between(-most, most) * 4),
                                 fmt::format(R"("a":{},"unset":1)", rng_.between(0, most)),
                                 Text(R"("dye":"#2040ff80")")};
        const std::uint32_t first = rng_.chance(0.4) ? 0 : rng_.below(members.size());
        return R"(,"params":{)" + members[first] +
               maybe(first + 1 < members.size() ? 0.3 : 0, "," + members[(first + 1) % members.size()]) + "}";
    }

    Text model(const Text& anchor) {
        const bool is_entity = !scene_files_.entity.empty() && rng_.chance(0.5);
        const std::array parts{R"(,"model":")" + (is_entity ? scene_files_.entity : scene_files_.model) + '"',
                               anchor.empty() ? at() : R"(,"anchor":")" + anchor + '"',
                               anchor.empty() ? attitude() : maybe(0.5, R"(,"hand":"left")"),
                               maybe(is_entity ? 0.2 : 0.8,
                                     R"(,"animation":")" +
                                         scene_files_.animations[rng_.below(scene_files_.animations.size())] +
                                         '"'),
                               maybe(0.1, R"(,"loop":true)"),
                               maybe(0.3, R"(,"params":{"size":1.5})"),
                               maybe(0.2, audience())};
        return fmt::format("{}", fmt::join(parts, ""));
    }

    Text attitude() {
        return rng_.chance(0.7)
                   ? ""
                   : rng_.one_of<Text>({fmt::format(R"(,"yaw":{})", rng_.between(-400, 400)),
                                        R"(,"pitch":30,"roll":-100.126)", R"(,"scale":1.5,"sneaking":true)",
                                        R"(,"yaw":0,"pitch":0,"roll":0,"scale":1,"sneaking":false)"});
    }

    Text terms() {
        return rng_.one_of<Text>(
            {R"(,"id":"ana","groups":["red"])", R"(,"id":"ana","groups":[])", R"(,"id":"bo","groups":"red")",
             R"(,"id":"ana","reset":true)", R"(,"reset":true)", R"(,"reset":true)", R"(,"reset":true)",
             R"(,"film":true)", R"(,"id":"bo","off":true)", R"(,"id":"bo","off":false)", R"(,"off":true)",
             R"(,"id":"bo","budget":30,"policy":"evict_oldest","layer_budgets":{"1":9})",
             R"(,"id":"bo","budget":"none","layer_budget":"none")"});
    }

    Text audience() {
        return R"(,"to":)" +
               rng_.one_of<Text>({R"("everyone")", R"({"viewers":["ana"]})", R"({"viewers":["bo","ana"]})",
                                  R"({"groups":["red"],"except":"bo"})", R"({"except":["ana"]})",
                                  R"({"viewers":[]})"});
    }

    Text world() { return rng_.chance(0.5) ? R"(,"world":"cave")" : R"(,"world":"")"; }
    Text at() { return place("at", latest_ = random_position(rng_)); }
    Text maybe(double probability, const Text& text) { return rng_.chance(probability) ? text : ""; }
    static Text id(const Text& name) { return R"(,"id":")" + name + '"'; }

    [[nodiscard]] Text place(std::string_view field, const Position& from_origin) const {
        return fmt::format(R"(,"{}":[{},{},{}])", field, origin_[0] + from_origin[0],
                           origin_[1] + from_origin[1], origin_[2] + from_origin[2]);
    }

    void say(std::string_view op, Text fields, const Text& more = "") {
        std::ranges::replace(fields, '\n', ' ');
        script_ += fmt::format("{{\"tick\":{},\"op\":\"{}\"{}{}}}\n", tick_, op, fields, more);
    }

    SeededRandom& rng_;
    const SceneFiles& scene_files_;
    Position origin_;
    Tick tick_ = 0;
    Text script_;
    bool has_world_ = false;
    Position latest_{}; ///< from the origin
    Position latest_vent_{};
    std::set<Text> anchors_;
    std::map<Text, Text> worlds_; ///< of those, as a field
    std::set<Text> models_;       ///< among those that are running
    /// Those that may run a replaced effect. A cluster's successor would widen them further than needed.
    std::set<Text> outdated_;
    std::map<Text, Text> attractors_; ///< with their anchors
    std::map<Text, Text> colliders_;  ///< with their anchors
    std::map<Text, Text> running_;    ///< with their anchors
};

} // namespace

std::string random_script(SeededRandom& rng, const SceneFiles& scene_files, Tick last, Tick first,
                          const Position& origin) {
    return ScriptWriter(rng, scene_files, origin).write(first, last);
}

Viewpoint random_viewpoint(SeededRandom& rng, const Position& origin) {
    return {WorldLocation{rng.chance(0.15) ? "cave" : "",
                          Place::nearest(origin) + Place::nearest(random_position(rng))},
            rng.one_of<Text>({"", "ana", "ana", "bo"})};
}

Caps random_caps(SeededRandom& rng) {
    Caps caps{.particles = rng.chance(0.8) ? rng.below(80) : no_cap,
              .per_emitter = rng.chance(0.3) ? rng.below(12) : no_cap,
              .policy = static_cast<Policy>(rng.below(policy_names.size()))};
    caps.colliding = rng.chance(0.3) ? rng.below(30) : no_cap;
    caps.attractor_pairs = rng.chance(0.3) ? rng.below(60) : no_cap;
    caps.layers[rng.below(3)] = rng.below(60);
    return caps;
}

} // namespace sparkwire::test

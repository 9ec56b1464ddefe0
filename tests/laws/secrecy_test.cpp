// What a viewer is sent does not depend on what is hidden from it.
#include "shared/simulation/history/feed.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "tests/laws/generator.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// What only "zed" may see. Scripts with the same `plan` begin as many things in the same ticks, so that
/// everything else keeps its numbers. All the rest comes from `values`. It follows the script `open`.
std::string secret_script(const std::string& open, SeededRandom plan, SeededRandom values, Tick last) {
    const std::string to = R"("to":{"viewers":["zed"]})";
    const auto at = [&] {
        const std::array place{values.between(-30, 30), values.between(-3, 3), values.between(-30, 30)};
        return fmt::format(R"("at":[{},{},{}])", place[0], place[1], place[2]);
    };
    std::string script;
    Tick tick = 0;
    const auto say = [&](const std::string& fields) {
        script += fmt::format("{{\"tick\":{},{}}}\n", tick, fields);
    };
    const std::uint32_t rate = 1 + values.below(50);
    const std::string secret = fmt::format(R"("effect":"secret{}")", rate);
    say(fmt::format(R"("op":"define",{},"as":{{"rate":9,"lifetime":"{} * v.life","collision":"bounce"}})",
                    secret, rate * 0.1));
    for (; tick <= last; ++tick) {
        if (tick == 0 || open.find(fmt::format(R"("tick":{},"op":"clear")", tick)) != std::string::npos) {
            say(R"("op":"move","id":"spy",)" + at());
            say(fmt::format(R"("op":"start","id":"badge","anchor":"spy",{},{})", secret, to));
        }
        const std::string effect =
            fmt::format(R"("effect":"e{}","anchor":"spy","seed":{},{})", plan.below(4), values.below(99), to);
        if (const std::uint32_t kind = plan.below(20); kind < 2) {
            say(R"("op":"emit",)" + effect + (kind == 0 ? R"(,"delay":0.2)" : ""));
        } else if (kind == 2) {
            say(R"("op":"start","id":"cloak",)" + effect);
        } else if (kind == 3) {
            say(fmt::format(R"("op":"attractor","id":"pull","anchor":"spy","radius":{},"strength":9,{})",
                            values.between(5, 90), to));
        } else if (kind == 4) {
            say(R"("op":"collider","id":"body","anchor":"spy",)" + to + random_collider_shape(values));
        }
        if (const std::uint32_t kind = values.below(12); kind < 6) {
            say(R"("op":"move","id":"spy",)" + at());
        } else if (kind == 6) {
            say(R"("op":"pin","id":"zed",)" + at());
        } else if (kind == 7) {
            say(fmt::format(R"("op":"viewer","id":"zed","budget":{})", values.below(99)));
        } else if (kind == 8) {
            say(R"("op":"marker","name":"seen")");
        } else if (kind == 9) {
            say(fmt::format(R"("op":"set","id":"badge","params":{{"life":{}}})", values.between(0, 30)));
        }
    }
    return script;
}

std::vector<Frame> frames_sent(const Scene& scene, const Viewpoint& viewpoint, Tick joins, Tick last) {
    const Timeline timeline(scene.source(), last);
    History history(timeline.source->assets());
    Feed feed(viewpoint, 32);
    ByteBudget byte_budget;
    std::vector<Frame> sent;
    for (const Frame& frame : timeline.frames) {
        history.record(frame);
        if (frame.tick >= joins) {
            sent.push_back(feed.next(history, &byte_budget));
        }
    }
    return sent;
}

} // namespace

TEST_CASE("Changing only what is hidden from a viewer changes nothing that it is sent", "[laws][privacy]") {
    const std::uint64_t seed = GENERATE(range(0U, 20U));
    CAPTURE(seed);
    constexpr Tick last = 80;
    SeededRandom rng(seed);
    const SceneFiles scene_files = random_scene_files(rng);
    const std::string open = random_script(rng, scene_files, last);
    const std::array scenes{Scene(scene_files.files, open + secret_script(open, SeededRandom(seed),
                                                                          SeededRandom(seed + 100), last)),
                            Scene(scene_files.files, open + secret_script(open, SeededRandom(seed),
                                                                          SeededRandom(seed + 200), last))};
    const Tick joins = rng.below(last / 2);
    for (const Viewpoint& viewpoint :
         {random_viewpoint(rng), Viewpoint{.access = Viewpoint::Access::public_only}}) {
        const std::vector<Frame> one = frames_sent(scenes[0], viewpoint, joins, last);
        const std::vector<Frame> other = frames_sent(scenes[1], viewpoint, joins, last);
        CAPTURE(viewpoint.viewer, joins + (std::ranges::mismatch(one, other).in1 - one.begin()));
        CHECK((one == other));
    }
    CHECK((frames_sent(scenes[0], {.viewer = "zed"}, joins, last) !=
           frames_sent(scenes[1], {.viewer = "zed"}, joins, last)));
}

TEST_CASE("A viewer learns where a target is only while it sees the emitter run, and never how that stands",
          "[laws][privacy][beam]") {
    const std::uint64_t seed = GENERATE(range(0U, 12U));
    CAPTURE(seed);
    constexpr Tick last = 70;
    SeededRandom rng(seed);
    // Its rate does not depend on its target, since an emitter remembers what it has earned.
    const std::string effect =
        R"({"beam": {"noise": 0.3, "sag": 1, "branches": 1}, "size": "v.target.y", "emitters": [
        {"rate": 9, "lifetime": 0.6, "toward_target": [0, 1], "acceleration": "v.target"}]})";
    const Tick begins = rng.below(20);
    const Tick is_shown = begins + (seed % 3 == 0 ? 0 : rng.below(25));
    const Tick stops = is_shown + 1 + rng.below(20);
    const auto scene_with = [&](SeededRandom secret) {
        SeededRandom open(seed);
        std::string script;
        for (Tick tick = 0; tick <= last; ++tick) {
            const auto say = [&](const std::string& fields) {
                script += fmt::format("{{\"tick\":{},{}}}\n", tick, fields);
            };
            SeededRandom& values = tick >= is_shown && tick < stops ? open : secret;
            const std::array pose{values.between(-30, 30), values.between(-3, 3), secret.between(0, 360)};
            say(fmt::format(R"("op":"move","id":"prey","at":[{},{},0],"yaw":{})", pose[0], pose[1], pose[2]));
            if (tick == begins) {
                say(R"("op":"start","id":"ray","effect":"e","target":"prey","to":{"viewers":["zed"]})");
            }
            if (tick == is_shown) {
                say(R"("op":"audience","id":"ray","to":"everyone")");
            }
            if (tick == stops) {
                say(R"("op":"stop","id":"ray")");
            }
        }
        return std::make_unique<Scene>(std::map<std::string, std::string>{{"e", effect}}, script);
    };
    const std::array scenes{scene_with(SeededRandom(seed + 100)), scene_with(SeededRandom(seed + 200))};
    for (const Tick joins : {Tick{0}, is_shown, stops - 1, stops + 3}) {
        CAPTURE(begins, is_shown, stops, joins);
        const std::vector<Frame> one = frames_sent(*scenes[0], {.viewer = "ana"}, joins, last);
        CHECK(std::ranges::any_of(one, [](const Frame& frame) { return !frame.entries.empty(); }));
        CHECK((one == frames_sent(*scenes[1], {.viewer = "ana"}, joins, last)));
    }
    CHECK((frames_sent(*scenes[0], {.viewer = "zed"}, 0, last) ==
           frames_sent(*scenes[1], {.viewer = "zed"}, 0, last)) == (begins == is_shown));
}

TEST_CASE("Packing events once for all viewers changes no byte that one is sent", "[laws][privacy]") {
    constexpr Tick last = 60;
    std::size_t shared = 0;
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        SeededRandom rng(seed);
        const SceneFiles scene_files = random_scene_files(rng);
        std::string script = random_script(rng, scene_files, last);
        for (Tick tick = 0; tick <= last; ++tick) {
            for (const char* fields : {R"("to":{"viewers":["zed"]})", R"("world":"cave")",
                                       R"("key":7,"predicted_by":"zed")", R"("seed":1)"}) {
                script +=
                    fmt::format("{{\"tick\":{},\"op\":\"emit\",\"effect\":\"sparks\",\"at\":[{},0,0],{}}}\n",
                                tick, rng.below(300), fields);
            }
        }
        const Timeline timeline(Scene(scene_files.files, script).source(), last);
        History history(timeline.source->assets());
        PackedEvents packed;
        std::vector<std::array<Feed, 2>> feeds;
        for (const Viewpoint& viewpoint :
             {random_viewpoint(rng), Viewpoint{.viewer = "zed"}, Viewpoint{std::nullopt},
              Viewpoint{.access = Viewpoint::Access::public_only}}) {
            feeds.push_back({Feed(viewpoint, 32), Feed(viewpoint, 32)});
        }
        SplicedFrame spliced;
        for (const Frame& frame : timeline.frames) {
            history.record(frame);
            packed.pack(history);
            for (auto& [sharing, alone] : feeds) {
                sharing.next(history, nullptr, packed, spliced);
                shared += spliced.events.size();
                CAPTURE(seed, frame.tick);
                REQUIRE((encode(spliced) == encode(alone.next(history))));
            }
        }
    }
    CHECK(shared > 500);
}

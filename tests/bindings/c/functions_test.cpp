// The C API's own work: handles, errors, and the meaning of each field. The C++ API's tests cover the rest.
#include "sparkwire/sparkwire.h"
#include "tests/support/allocations.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <cmath>
#include <set>
#include <span>
#include <thread>

namespace sparkwire::test::capi {

constexpr double patience = 120; // seconds

void ok(sparkwire_result result) {
    INFO(sparkwire_error());
    REQUIRE(result == SPARKWIRE_OK);
}

void fails(sparkwire_result result, sparkwire_result expected, const char* words) {
    INFO(words);
    CHECK(result == expected);
    CHECK_THAT(sparkwire_error(), Catch::Contains(words));
}

/// A struct with its size filled in, which passes for a pointer until the end of the statement.
template <class Struct>
struct Sized : Struct {
    explicit Sized(const Struct& fields = {}) : Struct(fields) { this->size = sizeof(Struct); }
    operator Struct*() { return this; }
};
using Shot = Sized<sparkwire_event>;
using Stance = Sized<sparkwire_pose>;
using Seat = Sized<sparkwire_viewer_settings>;
using Limits = Sized<sparkwire_caps>;

struct Owned {
    sparkwire_handle handle = 0;

    Owned() = default;
    Owned(const Owned&) = delete;
    ~Owned() { sparkwire_release(handle); }
    operator sparkwire_handle() const { return handle; }
};

sparkwire_viewer_status status_of(sparkwire_viewer viewer) {
    Sized<sparkwire_viewer_status> status;
    ok(sparkwire_viewer_get_status(viewer, status));
    return status;
}

std::uint64_t digest_of(sparkwire_viewer viewer) {
    std::uint64_t digest = 0;
    ok(sparkwire_viewer_digest(viewer, &digest));
    return digest;
}

/// From 10 blocks along z.
sparkwire_draw_list list_of(sparkwire_viewer viewer) {
    Sized<sparkwire_draw_list> list;
    ok(sparkwire_viewer_draw_list(viewer, Sized<sparkwire_view>({.eye = {0, 0, 10}}), list));
    return list;
}

/// A driven server, whose "dot" is one particle that stays where it is, and a viewer of it.
struct Match {
    static constexpr const char* dot = R"({"burst": 1, "lifetime": 50, "attached": true})";
    Owned server;
    Owned viewer;

    explicit Match(sparkwire_server_settings settings = {}) {
        settings.driven = 1;
        ok(sparkwire_server_create(Sized(settings), &server.handle));
        ok(sparkwire_server_define(server, "dot", dot));
        ok(sparkwire_viewer_join(server, "ana", nullptr, &viewer.handle));
    }

    [[nodiscard]] std::uint32_t tick() const {
        std::uint32_t closed = 0;
        ok(sparkwire_server_advance(server, &closed));
        return closed;
    }

    /// After one more tick.
    [[nodiscard]] std::uint32_t particles() const {
        ok(sparkwire_viewer_settle(viewer, tick(), patience));
        return status_of(viewer).particles;
    }

    /// Ticks until the viewer has so many, since a new viewpoint counts only from a tick after it is heard
    /// of.
    void await_particles(std::uint32_t count) const {
        await(
            [&] {
                return sparkwire_viewer_settle(viewer, tick(), 0.1) == SPARKWIRE_OK &&
                       status_of(viewer).particles == count;
            },
            [&] { return "it never had " + std::to_string(count) + " particles"; });
    }

    /// Ticks until a notice comes.
    [[nodiscard]] sparkwire_notice notice() const {
        Sized<sparkwire_notice> next;
        await(
            [&] {
                return sparkwire_server_advance(server, nullptr) == SPARKWIRE_OK &&
                       sparkwire_server_next_notice(server, next) == SPARKWIRE_OK;
            },
            [] { return "no notice came"; });
        return next;
    }
};

TEST_CASE("A server and a viewer give the same line of sight", "[capi]") {
    const Match match;
    const std::array<const char*, 2> ana{"ana", nullptr};
    Sized<sparkwire_audience> audience({.viewers = ana.data()});
    ok(sparkwire_server_define(match.server, "puff", R"({"burst": 1, "lifetime": 50, "occlusion": 0.75})"));
    const std::uint32_t before = match.tick();
    ok(sparkwire_server_emit(match.server, "puff", Shot({.to = audience})));
    match.await_particles(1);

    const std::array<double, 3> from{-1, 0, 0};
    const std::array<double, 3> to{1, 0, 0};
    double visibility = -1;
    const auto ask = [&](const sparkwire_sight_settings& settings) {
        return sparkwire_server_sight(match.server, from.data(), to.data(), Sized(settings), &visibility);
    };
    ok(sparkwire_viewer_sight(match.viewer, from.data(), to.data(), &visibility));
    CHECK(visibility == 0.25);
    ok(sparkwire_server_sight(match.server, from.data(), to.data(), nullptr, &visibility));
    CHECK(visibility == 1);
    ok(ask({.viewer = "ana"}));
    CHECK(visibility == 0.25);
    ok(ask({.world = "cave", .viewer = "ana"}));
    CHECK(visibility == 1);
    const std::uint32_t later = before + 100'000;
    fails(ask({.tick = &later}), SPARKWIRE_REFUSED, "in the future");
    fails(sparkwire_viewer_sight(match.viewer, nullptr, to.data(), &visibility), SPARKWIRE_REFUSED, "from");
}

TEST_CASE("A C viewer winds back and returns", "[capi]") {
    const Match match;
    Owned viewer;
    ok(sparkwire_viewer_join(match.server, "bo", Seat({.rewind_seconds = 0.25}), &viewer.handle));
    CHECK(status_of(viewer).earliest_tick == -1);
    for (int tick = 0; tick < 10; ++tick) {
        ok(sparkwire_server_emit(match.server, "dot", nullptr));
        ok(sparkwire_viewer_settle(viewer, match.tick(), patience));
    }
    CHECK(status_of(viewer).earliest_tick == 4);
    CHECK(sparkwire_viewer_rewind(viewer, 3) == SPARKWIRE_NOTHING);
    ok(sparkwire_viewer_rewind(viewer, 4));
    ok(sparkwire_viewer_advance(viewer, 0.1));
    CHECK((status_of(viewer).rewound == 1 && status_of(viewer).particles == 7));
    ok(sparkwire_viewer_return_to_present(viewer));
    ok(sparkwire_viewer_seek(viewer, 9));
    CHECK((status_of(viewer).rewound == 0 && status_of(viewer).particles == 10));
}

TEST_CASE("C calls make the particles that the same commands do in a script", "[capi]") {
    const Folder folder;
    const std::string motes = folder.write(
        "motes.json",
        R"({"rate": 90, "lifetime": 4, "velocity": {"base": [0, 1, 0], "spread": 1}, "channels": 2})");
    const std::string script = folder.write("scene.jsonl", R"(
{"tick":0,"op":"emit","effect":"sparks","at":[1,2,3],"seed":1,"count":7,"normal":[1,0,0],"velocity":[0,0,2],"params":{"power":2}}
{"tick":0,"op":"emit","effect":"sparks","seed":2,"count":2,"pattern":{"type":"circle","count":5,"radius":2}}
{"tick":0,"op":"move","id":"a","at":[4,0,0]}
{"tick":0,"op":"start","id":"e","effect":"motes","anchor":"a","at":[0,1,0],"seed":3,"turn":true}
{"tick":0,"op":"start","id":"t","effect":"smoke","anchor":"a","seed":4,"trail":{"spacing":0.5}}
{"tick":0,"op":"play","id":"m","model":"stoker","animation":"walk","anchor":"a","seed":5}
{"tick":0,"op":"attractor","id":"w","anchor":"a","at":[1,2,0],"radius":9,"strength":8,"falloff":"constant","max_acceleration":5,"channels":2}
{"tick":1,"op":"move","id":"a","at":[6,0,1],"yaw":10,"pitch":20,"roll":30,"scale":2}
{"tick":2,"op":"move","id":"a","at":[9,0,1],"yaw":0,"pitch":0,"roll":0,"scale":1,"teleport":true}
{"tick":2,"op":"attractor","id":"w","anchor":"a","at":[0,0,0],"radius":8,"strength":-3}
{"tick":2,"op":"play","id":"m","model":"stoker","animation":"spin","anchor":"a","seed":5}
{"tick":3,"op":"stop","id":"e"}
)");
    const std::array effects{motes.c_str(), static_cast<const char*>(nullptr)};
    const Match match({.effects = effects.data()});
    Owned scripted;
    ok(sparkwire_viewer_open(script.c_str(), Seat({.effects = effects.data()}), &scripted.handle));
    const auto compare = [&] {
        const std::uint32_t tick = match.tick();
        ok(sparkwire_viewer_settle(match.viewer, tick, patience));
        ok(sparkwire_viewer_settle(scripted, tick, patience));
        CAPTURE(tick);
        CHECK(status_of(match.viewer).particles >= 17);
        CHECK((status_of(match.viewer).complete == 1 && status_of(match.viewer).waiting_emitters == 0));
        CHECK(digest_of(match.viewer) == digest_of(scripted));
    };

    const sparkwire_server server = match.server;
    ok(sparkwire_server_emit(server, "sparks",
                             Shot({.at = {1, 2, 3},
                                   .seed = 1,
                                   .count = 7,
                                   .normal = {1, 0, 0},
                                   .velocity = {0, 0, 2},
                                   .json = R"({"params": {"power": 2}})"})));
    ok(sparkwire_server_emit(
        server, "sparks",
        Shot(
            {.seed = 2, .count = 2, .json = R"({"pattern": {"type": "circle", "count": 5, "radius": 2}})"})));
    Owned anchor, emitter, trail, model, well;
    ok(sparkwire_server_anchor(server, Sized<sparkwire_anchor_settings>({.at = {4, 0, 0}}), &anchor.handle));
    ok(sparkwire_server_start(
        server, "motes", Shot({.at = {0, 1, 0}, .anchor = anchor, .seed = 3, .json = R"({"turn": true})"}),
        &emitter.handle));
    ok(sparkwire_server_trail(server, "smoke", 0.5, Shot({.anchor = anchor, .seed = 4}), &trail.handle));
    ok(sparkwire_server_play(server, "stoker", "walk", Shot({.anchor = anchor, .seed = 5}), &model.handle));
    using Well = Sized<sparkwire_attractor_settings>;
    ok(sparkwire_server_attractor(server,
                                  Well({.at = {1, 2, 0},
                                        .anchor = anchor,
                                        .radius = 9,
                                        .strength = 8,
                                        .max_acceleration = 5,
                                        .channels = 2,
                                        .falloff = "constant"}),
                                  &well.handle));
    compare();
    ok(sparkwire_move(anchor, Stance({.at = {6, 0, 1}, .yaw = 10, .pitch = 20, .roll = 30, .scale = 2})));
    compare();
    ok(sparkwire_move(anchor, Stance({.at = {9, 0, 1}, .teleport = 1})));
    ok(sparkwire_attractor_change(well, Well({.anchor = anchor, .radius = 8, .strength = -3})));
    ok(sparkwire_model_play(model, "spin"));
    compare();
    ok(sparkwire_release(emitter));
    compare();
    compare();
}

TEST_CASE("Bad input to a C function gives a code and a message, and changes nothing", "[capi]") {
    const Match match;
    const sparkwire_server server = match.server;
    sparkwire_handle untouched = 99;
    const auto refused = [](sparkwire_result result, const char* words) {
        fails(result, SPARKWIRE_REFUSED, words);
    };
    refused(sparkwire_server_emit(server, nullptr, nullptr), "`effect` cannot be a null pointer");
    refused(sparkwire_server_start(server, "dot", nullptr, nullptr), "`emitter` cannot be a null pointer");
    refused(sparkwire_server_create(nullptr, nullptr), "`server` cannot be a null pointer");
    refused(sparkwire_viewer_open(nullptr, nullptr, &untouched), "`source` cannot be a null pointer");
    refused(sparkwire_viewer_digest(match.viewer, nullptr), "`digest` cannot be a null pointer");
    refused(sparkwire_viewer_get_status(match.viewer, nullptr), "`status` cannot be a null pointer");
    refused(sparkwire_viewer_look_from(match.viewer, nullptr, nullptr), "`at` cannot be a null pointer");
    refused(sparkwire_server_start(server, "sprks", nullptr, &untouched), "sprks");
    refused(sparkwire_server_load(server, "sprks"), "sprks");
    refused(sparkwire_viewer_emit(match.viewer, "sprks", nullptr), "sprks");
    refused(sparkwire_server_emit(server, "dot", Shot({.at = {NAN, 0, 0}})), "nan");
    refused(sparkwire_server_emit(server, "dot", Shot({.normal = {0, NAN, 0}})), "nan");
    refused(sparkwire_viewer_place(match.viewer, 1, Stance({.at = {0, 0, NAN}})), "nan");
    refused(sparkwire_viewer_place(match.viewer, 0, Stance()), "`entity` cannot be 0");
    refused(sparkwire_server_emit(server, "dot", Shot({.count = (1ULL << 32) + 1})), "count");
    refused(sparkwire_server_emit(server, "dot", Shot({.json = R"({"dely": 1})"})), "dely");
    refused(sparkwire_viewer_set_caps(match.viewer, Limits({.particles = -2})), "not -2");
    refused(sparkwire_viewer_set_caps(match.viewer, Limits({.policy = 4})), "no policy 4");
    refused(sparkwire_viewer_texture(match.viewer, 1, Sized<sparkwire_image>()), "texture 1");
    refused(sparkwire_server_emit(match.viewer, "dot", nullptr), "is a viewer, not a server");
    refused(sparkwire_server_emit(server, "dot", Shot({.anchor = server})), "is a server, not an anchor");
    std::uint32_t tick = 0;
    refused(sparkwire_server_submit(server, R"({"op": "stop", "id": "nobody"})", &tick), "nobody");
    CHECK(untouched == 99);
    CHECK(match.particles() == 0);

    std::string elsewhere = "unread";
    std::thread([&] { elsewhere = sparkwire_error(); }).join();
    CHECK(elsewhere.empty());
}

TEST_CASE("C sets an emitter's parameters", "[capi][set]") {
    const Match match;
    Owned anchor, tap;
    ok(sparkwire_server_submit(
        match.server,
        R"({"op":"define","effect":"tap","as":{"params":{"flow":0},"rate":"v.flow","lifetime":50}})",
        nullptr));
    ok(sparkwire_server_anchor(match.server, nullptr, &anchor.handle));
    ok(sparkwire_server_start(match.server, "tap", nullptr, &tap.handle));
    CHECK(match.particles() == 0);
    ok(sparkwire_set(tap, R"({"flow": 100})"));
    std::ignore = match.particles(); // a tick earns the next one's births
    CHECK(match.particles() >= 5);
    fails(sparkwire_set(tap, "[1]"), SPARKWIRE_REFUSED, "object");
    fails(sparkwire_set(tap, nullptr), SPARKWIRE_REFUSED, "params");
    CHECK(sparkwire_set(anchor, "{}") != SPARKWIRE_OK);
}

TEST_CASE("A stale C handle is caught, whatever it stood for", "[capi]") {
    const Match match;
    Owned anchor, on_anchor, in_world, removed, survivor, line;
    ok(sparkwire_server_anchor(match.server, nullptr, &anchor.handle));
    ok(sparkwire_server_start(match.server, "dot", Shot({.anchor = anchor}), &on_anchor.handle));
    ok(sparkwire_server_start(match.server, "dot", Shot({.world = "nether"}), &in_world.handle));
    ok(sparkwire_server_start(match.server, "dot", nullptr, &removed.handle));
    ok(sparkwire_server_start(match.server, "dot", nullptr, &survivor.handle));
    ok(sparkwire_server_admit(match.server, "bo", 0, nullptr, &line.handle));
    CHECK(match.particles() == 3);

    ok(sparkwire_release(anchor));
    ok(sparkwire_server_close_world(match.server, "nether"));
    ok(sparkwire_emitter_remove(removed));
    for (const sparkwire_handle ended : {on_anchor.handle, in_world.handle, removed.handle}) {
        fails(sparkwire_emitter_burst(ended, 0), SPARKWIRE_STALE, "is stale");
        ok(sparkwire_release(ended));
        fails(sparkwire_release(ended), SPARKWIRE_STALE, "has been released");
    }
    fails(sparkwire_server_emit(match.server, "dot", Shot({.anchor = anchor})), SPARKWIRE_STALE,
          "not an anchor");
    ok(sparkwire_emitter_burst(survivor, 5));
    CHECK(match.particles() == 2 + 5);

    const char* id = nullptr;
    ok(sparkwire_id(survivor, &id));
    ok(sparkwire_server_submit(match.server, (R"({"op":"remove","id":")" + std::string(id) + "\"}").c_str(),
                               nullptr));
    CHECK(match.particles() == 1);

    for (const sparkwire_handle handle : {line.handle, match.viewer.handle, match.server.handle}) {
        ok(sparkwire_release(handle));
    }
    const Match later;
    const std::uint8_t byte = 0;
    fails(sparkwire_move(survivor, Stance()), SPARKWIRE_STALE, "is stale");
    fails(sparkwire_line_receive(line, &byte, 1), SPARKWIRE_STALE, "not a line");
    fails(sparkwire_viewer_advance(match.viewer, 1), SPARKWIRE_STALE, "not a viewer");
    fails(sparkwire_server_emit(match.server, "dot", nullptr), SPARKWIRE_STALE, "not a server");
    fails(sparkwire_server_emit(0, "dot", nullptr), SPARKWIRE_STALE, "never made");
}

TEST_CASE("The C library takes the structs of older and newer programs", "[capi]") {
    const Match match;
    const sparkwire_event older{.size = offsetof(sparkwire_event, normal), .count = 3, .json = "unread"};
    ok(sparkwire_server_emit(match.server, "dot", &older));

    struct {
        sparkwire_event event{.size = sizeof(sparkwire_event) + 8, .count = 4};
        std::uint64_t added = 0;
    } newer;
    ok(sparkwire_server_emit(match.server, "dot", &newer.event));
    newer.added = 1;
    fails(sparkwire_server_emit(match.server, "dot", &newer.event), SPARKWIRE_REFUSED, sparkwire_version());
    for (const std::size_t size : {0, 8, 127, 1 << 20}) {
        newer.event.size = size;
        fails(sparkwire_server_emit(match.server, "dot", &newer.event), SPARKWIRE_REFUSED, "its sizeof");
    }
    CHECK(match.particles() == 3 + 4);

    sparkwire_viewer_status shorter{.size = offsetof(sparkwire_viewer_status, connected), .connected = 99};
    ok(sparkwire_viewer_get_status(match.viewer, &shorter));
    CHECK((shorter.size == 24 && shorter.particles == 7 && shorter.connected == 99));
    struct {
        sparkwire_viewer_status status{.size = sizeof(sparkwire_viewer_status) + 8};
        std::uint64_t added = 99;
    } longer;
    ok(sparkwire_viewer_get_status(match.viewer, &longer.status));
    CHECK((longer.status.connected == 1 && longer.added == 0));
}

TEST_CASE("A plain emit from C allocates nothing, and a full tick says that it is busy", "[capi]") {
    const Match match;
    Owned anchor;
    ok(sparkwire_server_anchor(match.server, nullptr, &anchor.handle));
    Shot shot({.at = {1, 2, 3}, .anchor = anchor, .seed = 1, .key = 2, .normal = {1}, .predicted_by = "ana"});
    int taken = 0;
    const std::size_t before = allocations();
    for (int i = 0; i < 1000; ++i) {
        taken += sparkwire_server_emit(match.server, "dot", shot) == SPARKWIRE_OK ? 1 : 0;
    }
    const std::size_t after = allocations();
    CHECK(taken == 1000);
    CHECK(after == before);

    sparkwire_result result = SPARKWIRE_OK;
    for (int i = 0; i < 1'000'000 && result == SPARKWIRE_OK; ++i) {
        result = sparkwire_server_emit(match.server, "dot", nullptr);
    }
    fails(result, SPARKWIRE_BUSY, "too busy");
    CHECK(allocations() > after); // for the error, which shows that the library's are counted
}

TEST_CASE("Threads share C handles, even while one is released", "[capi]") {
    const Match match;
    std::atomic<std::uint32_t> taken = 0;
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
            for (int i = 0; i < 50; ++i) {
                Owned emitter;
                taken +=
                    sparkwire_server_emit(match.server, "dot", nullptr) == SPARKWIRE_OK &&
                    sparkwire_server_start(match.server, "dot", nullptr, &emitter.handle) == SPARKWIRE_OK &&
                    sparkwire_emitter_remove(emitter) == SPARKWIRE_OK;
            }
        });
    }
    threads.clear();
    CHECK(taken == 400);
    CHECK(match.particles() == 400);

    ok(sparkwire_release(match.viewer));
    std::atomic<sparkwire_result> last = SPARKWIRE_NOTHING;
    std::jthread loader([&] {
        while ((last = sparkwire_server_load(match.server, "dot")) == SPARKWIRE_OK) {
        }
    });
    await([&] { return last != SPARKWIRE_NOTHING; }, [] { return "the thread never ran"; });
    ok(sparkwire_release(match.server));
    loader.join();
    CHECK(last == SPARKWIRE_STALE);
}

TEST_CASE("A line carries a C viewer within its size and its grant", "[capi]") {
    const Match match;
    CHECK(match.notice().kind == SPARKWIRE_JOINED);
    const std::array<const char*, 2> red{"red"}, ana{"ana"};
    Owned line, viewer, secret;
    ok(sparkwire_server_admit(
        match.server, "bo", 300,
        Sized<sparkwire_grant>({.groups = red.data(), .caps = Limits({.per_emitter = 4})}), &line.handle));
    ok(sparkwire_viewer_connect(300, nullptr, &viewer.handle));
    CHECK((status_of(viewer).tick == -1 && status_of(viewer).complete == 0));
    std::size_t longest = 0;
    const auto carry = [&](sparkwire_handle from, sparkwire_handle to) {
        const std::uint8_t* datagram = nullptr;
        for (std::size_t size = 0; sparkwire_line_take(from, &datagram, &size) == SPARKWIRE_OK;) {
            longest = std::max(longest, size);
            ok(sparkwire_line_receive(to, datagram, size));
        }
    };
    const auto particles = [&] {
        const std::uint32_t tick = match.tick();
        await(
            [&] {
                carry(viewer, line);
                carry(line, viewer);
                return sparkwire_viewer_settle(viewer, tick, 0) == SPARKWIRE_OK;
            },
            [] { return "it never settled"; });
        return status_of(viewer).particles;
    };
    using To = Sized<sparkwire_audience>;
    ok(sparkwire_server_start(match.server, "dot", Shot({.count = 9, .to = To({.groups = red.data()})}),
                              &secret.handle));
    ok(sparkwire_server_emit(match.server, "dot", Shot({.to = To({.except = ana.data()})})));
    ok(sparkwire_server_emit(match.server, "dot", Shot({.count = 2, .to = To({.viewers = ana.data()})})));
    CHECK(particles() == 4 + 1);
    CHECK(match.particles() == 2);
    ok(sparkwire_address(secret, To({.viewers = &ana[1]}))); // nobody
    CHECK(particles() == 1);
    CHECK(longest <= 300);
    CHECK(match.notice().viewer == std::string("bo"));

    ok(sparkwire_server_kick(match.server, "bo", "cheating"));
    const sparkwire_notice left = match.notice();
    CHECK(left.kind == SPARKWIRE_LEFT);
    CHECK_THAT(left.reason, Catch::Contains("cheating"));
    CHECK(sparkwire_server_kick(match.server, "bo", nullptr) == SPARKWIRE_NOTHING);

    ok(sparkwire_server_emit(match.server, "fire", Shot({.json = R"({"params": {"size": 99}})"})));
    const sparkwire_notice failure = match.notice();
    CHECK(failure.kind == SPARKWIRE_COMMAND_FAILED);
    CHECK_THAT(failure.reason, Catch::Contains("size"));
    CHECK(sparkwire_server_next_notice(match.server, Sized<sparkwire_notice>()) == SPARKWIRE_NOTHING);
}

TEST_CASE("A C viewer joins a port by a token, and replays the server's log", "[capi]") {
    const Folder folder;
    const std::string log = folder.path("match.swlog");
    const Match match({.listen = "127.0.0.1:0",
                       .record = log.c_str(),
                       .caps = Limits({.particles = 6, .policy = SPARKWIRE_DROP_NEW}),
                       .tick_rate = 60,
                       .token_key = "a key of at least thirty-two bytes"});
    Sized<sparkwire_server_status> server;
    ok(sparkwire_server_get_status(match.server, server));
    const char* token = nullptr;
    ok(sparkwire_server_mint(match.server, "bo", nullptr, 0, &token));
    Owned remote, replay;
    fails(sparkwire_viewer_open(server.invitation, nullptr, &remote.handle), SPARKWIRE_REFUSED, "token");
    ok(sparkwire_viewer_open(server.invitation, Seat({.token = token}), &remote.handle));
    ok(sparkwire_viewer_set_token(remote, token));
    ok(sparkwire_server_emit(match.server, "sparks", nullptr));
    CHECK(match.particles() == 6);
    ok(sparkwire_viewer_settle(remote, 0, patience));
    CHECK(digest_of(remote) == digest_of(match.viewer));
    CHECK(sparkwire_viewer_settle(remote, 1, 0) == SPARKWIRE_NOTHING);

    ok(sparkwire_server_finish(match.server));
    ok(sparkwire_viewer_open(log.c_str(), nullptr, &replay.handle));
    ok(sparkwire_viewer_seek(replay, 0));
    CHECK(status_of(replay).tick_rate == 60);
    CHECK(digest_of(replay) == digest_of(match.viewer));
    ok(sparkwire_viewer_advance(replay, 0.2));
    CHECK(status_of(replay).ended == 1);
}

TEST_CASE("A C viewer needs no token for a server with no key", "[capi]") {
    const Match match({.listen = "127.0.0.1:0"});
    Sized<sparkwire_server_status> server;
    ok(sparkwire_server_get_status(match.server, server));
    Owned remote;
    ok(sparkwire_viewer_open(server.invitation, Seat({.name = "bo"}), &remote.handle));
    fails(sparkwire_viewer_set_token(remote, "a.b.c"), SPARKWIRE_REFUSED, "no token");
}

TEST_CASE("A C server and a C viewer aim at places, anchors and entities", "[capi][beam]") {
    using Mark = Sized<sparkwire_target>;
    const Match match;
    const char* const impact = R"({"burst": 1, "lifetime": 50, "attached": true, "toward_target": 1})";
    ok(sparkwire_server_define(match.server, "impact", impact));
    ok(sparkwire_viewer_define(match.viewer, "impact", impact));
    Owned enemy;
    ok(sparkwire_server_anchor(match.server, Sized<sparkwire_anchor_settings>({.at = {1, 0, 0}, .entity = 7}),
                               &enemy.handle));
    for (Mark mark : {Mark(), Mark({.anchor = enemy}), Mark({.at = {1, 0, 0}, .entity = 7})}) {
        ok(sparkwire_server_emit(match.server, "impact", Shot({.at = {-2, 0, 0}, .target = mark})));
    }
    ok(sparkwire_viewer_emit(match.viewer, "impact", Shot({.target = Mark({.at = {3, 0, 0}})})));
    match.await_particles(3);
    const sparkwire_draw_list list = list_of(match.viewer);
    std::multiset<float> places;
    for (const sparkwire_sprite& sprite : std::span(list.sprites, list.sprite_count)) {
        places.insert(sprite.position[0]);
    }
    CHECK(places == std::multiset<float>{0, 1, 2, 3});
    fails(sparkwire_server_emit(match.server, "impact", Shot({.target = Mark({.anchor = match.server})})),
          SPARKWIRE_REFUSED, "not an anchor");
}

TEST_CASE("A C viewer predicts, cancels, places, caps and changes world", "[capi]") {
    const Match match;
    const sparkwire_viewer viewer = match.viewer;
    Owned player;
    ok(sparkwire_server_anchor(match.server, Sized<sparkwire_anchor_settings>({.entity = 7}),
                               &player.handle));
    ok(sparkwire_viewer_define(viewer, "dot", Match::dot));
    ok(sparkwire_viewer_preload(viewer, "sparks"));
    fails(sparkwire_viewer_preload(viewer, "sparkz"), SPARKWIRE_REFUSED, "sparkz");
    CHECK(match.particles() == 0);

    Shot shot({.at = {0, 1, 0}, .anchor = player, .entity = 7, .key = 1, .predicted_by = "ana"});
    ok(sparkwire_viewer_place(viewer, 7, Stance({.at = {2, 0, 0}})));
    ok(sparkwire_viewer_emit(viewer, "dot", shot));
    ok(sparkwire_viewer_start(viewer, "dot", Shot({.key = 2})));
    CHECK(list_of(viewer).sprite_count == 2);
    ok(sparkwire_viewer_stop(viewer, 2));
    ok(sparkwire_viewer_cancel(viewer, 2));
    CHECK(sparkwire_viewer_stop(viewer, 2) == SPARKWIRE_NOTHING);

    ok(sparkwire_server_emit(match.server, "dot", shot));
    CHECK(match.particles() == 1);
    CHECK(sparkwire_viewer_cancel(viewer, 1) == SPARKWIRE_NOTHING);
    ok(sparkwire_viewer_place(viewer, 7, Stance({.at = {3, 0, 0}})));
    const sparkwire_draw_list list = list_of(viewer);
    REQUIRE(list.sprite_count == 1);
    CHECK(std::to_array(list.sprites->position) == std::array{3.0F, 1.0F, -10.0F});

    ok(sparkwire_server_emit(match.server, "dot", Shot({.count = 5, .world = "nether"})));
    ok(sparkwire_viewer_look_from(viewer, std::array{0.0, 0.0, 0.0}.data(), "nether"));
    match.await_particles(5);
    ok(sparkwire_viewer_set_caps(viewer, Limits({.layers = {SPARKWIRE_NONE_ALLOWED}})));
    match.await_particles(0);
}

TEST_CASE("A C draw list has the effect's materials, meshes, lights and textures", "[capi]") {
    const Folder folder;
    const std::string effect = folder.write("mix.json", R"({"emitters": [
        {"burst": 2, "size": 2, "color": "#ff800040", "texture": "dot", "blend": "additive", "light": 3,
         "softness": 0.5, "material": "heat"},
        {"burst": 1, "model": "cube", "blend": "cutout", "lighting": "up", "shadows": true}]})");
    Owned viewer;
    ok(sparkwire_viewer_open(effect.c_str(), nullptr, &viewer.handle));
    ok(sparkwire_viewer_settle(viewer, 1, patience));
    const sparkwire_draw_list list = list_of(viewer);
    REQUIRE((list.sprite_count == 3 && list.batch_count == 2 && list.light_count == 2));
    CHECK((list.batches[0].pass == SPARKWIRE_PASS_SOLID && list.batches[0].count == 1));
    CHECK((list.batches[1].pass == SPARKWIRE_PASS_ADDITIVE && list.batches[1].first == 1));
    CHECK((list.lights[1].radius == 3 && list.lights[1].position[2] == -10));

    const sparkwire_material& cube = *list.materials[list.sprites[list.order[0]].material];
    CHECK(
        (cube.blend == SPARKWIRE_BLEND_CUTOUT && cube.shading == SPARKWIRE_SHADING_UP && cube.shadows == 1));
    REQUIRE((cube.texture == 0 && cube.vertex_count == 6 * 2 * 3));
    CHECK(std::abs(cube.mesh[35].position[2]) == 0.5F);

    const sparkwire_sprite& quad = list.sprites[list.order[2]];
    CHECK((quad.axes[0][0] == 2 && quad.axes[1][1] == 2));
    CHECK(std::to_array(quad.color) == std::array<std::uint8_t, 4>{0xff, 0x80, 0, 0x40});
    const sparkwire_material glow = *list.materials[quad.material];
    CHECK((glow.blend == SPARKWIRE_BLEND_ADDITIVE && glow.smooth == 1 && glow.softness == 0.5F));
    CHECK((glow.mesh == nullptr && glow.tag == std::string("heat")));

    Sized<sparkwire_image> image;
    ok(sparkwire_viewer_texture(viewer, glow.texture, image));
    const std::uint8_t* middle = image.pixels + 4 * (image.height / 2 * image.width + image.width / 2);
    CHECK((image.pixels[3] == 0 && middle[3] > 200));
    ok(sparkwire_viewer_texture(viewer, 0, image));
    CHECK((image.width == 1 && image.pixels[0] == 255));
    const sparkwire_draw_list again = list_of(viewer);
    CHECK(again.materials[again.sprites[again.order[2]].material]->texture == glow.texture);
}

TEST_CASE("A C host is given the looks whose features it asks for, from a server", "[capi]") {
    const Match match;
    ok(sparkwire_server_define(match.server, "burn",
                               R"({"burst": 1, "lifetime": 9, "size": 2, "decal": {"angle": 45},
        "dissolve": 0.25, "edge": {"width": 0.5, "color": "#ff0000"}, "tiling": [2, 3], "custom": [5], "emissive": 6,
        "emitters": [{"burst": 1, "lifetime": 9, "distortion": 0.5}]})"));
    ok(sparkwire_server_emit(match.server, "burn", Shot({.at = {0, 0, -10}})));
    match.await_particles(2);
    const auto list_with = [&](std::uint32_t features) {
        Sized<sparkwire_draw_list> list;
        ok(sparkwire_viewer_draw_list(match.viewer, Sized<sparkwire_view>({.features = features}), list));
        return sparkwire_draw_list(list);
    };
    const sparkwire_draw_list plain = list_with(0);
    REQUIRE(plain.sprite_count == 1);
    CHECK((plain.sprites[0].axes[2][1] == 0 && plain.sprites[0].color[3] == 191 &&
           plain.materials[0]->mask == 0));

    const sparkwire_draw_list list = list_with(SPARKWIRE_DRAWS_MAPPING | SPARKWIRE_DRAWS_SHADING |
                                               SPARKWIRE_DRAWS_DECALS | SPARKWIRE_DRAWS_DISTORTION);
    REQUIRE((list.batch_count == 2 && list.details != nullptr));
    CHECK(list.batches[1].pass == SPARKWIRE_PASS_DISTORTION);
    CHECK(list.materials[list.sprites[list.order[1]].material]->distortion == 0.5F);
    const sparkwire_sprite& box = list.sprites[list.order[0]];
    const sparkwire_material& material = *list.materials[box.material];
    const sparkwire_detail& detail = list.details[list.order[0]];
    CHECK((box.axes[2][1] == 2 && box.color[3] == 255 && material.decal_angle == 45));
    CHECK((material.has_details == 1 && material.edge_width == 0.5F && material.edge_color[1] == 0));
    CHECK(
        (detail.dissolve == 0.25F && detail.tiling[1] == 3 && detail.custom[0] == 5 && detail.emissive == 6));
    Sized<sparkwire_image> mask;
    for (int tick = 0;
         tick < 100 && sparkwire_viewer_texture(match.viewer, material.mask, mask) != SPARKWIRE_OK; ++tick) {
        match.await_particles(2);
    }
    CHECK(mask.width == 128);
}

TEST_CASE("A C viewer hands over each sound once", "[capi]") {
    const Match match;
    ok(sparkwire_server_define(match.server, "bang", R"({"format_version": "1.10.0", "particle_effect": {
        "description": {"identifier": "test:bang",
                        "basic_render_parameters": {"material": "particles_alpha", "texture": "dot"}},
        "events": {"go": {"sound_effect": {"event_name": "pop"}}},
        "components": {"minecraft:emitter_rate_instant": {"num_particles": 1},
                       "minecraft:emitter_lifetime_once": {"active_time": 1},
                       "minecraft:emitter_shape_point": {},
                       "minecraft:particle_lifetime_expression": {"max_lifetime": 9},
                       "minecraft:emitter_lifetime_events": {"creation_event": "go"}}}})"));
    CHECK(match.particles() == 0);
    ok(sparkwire_server_emit(match.server, "bang", Shot({.at = {1, 2, 3}})));
    for (int tick = 0; tick < 3; ++tick) {
        CHECK(match.particles() == 1);
    }
    Sized<sparkwire_sound> sound;
    ok(sparkwire_viewer_next_sound(match.viewer, sound));
    CHECK((sound.name == std::string("pop") && std::to_array(sound.at) == std::array{1.0, 2.0, 3.0}));
    CHECK(sparkwire_viewer_next_sound(match.viewer, sound) == SPARKWIRE_NOTHING);
}

TEST_CASE("A C viewer hands over a contact, and a C server clears a world", "[capi]") {
    const Match match;
    Owned anchor, drop;
    ok(sparkwire_server_define(match.server, "drop", R"({"burst": 1, "lifetime": 9, "velocity": [0, -8, 0],
        "collision": "stop", "sub_emitters": [{"on": "contact", "sound": "tap"}]})"));
    ok(sparkwire_server_submit(match.server, R"({"op":"blocks","at":[0,0,0],"block":"stone"})", nullptr));
    ok(sparkwire_server_anchor(match.server, nullptr, &anchor.handle));
    CHECK(match.particles() == 0);
    ok(sparkwire_server_start(match.server, "drop", Shot({.at = {0.5, 1.5, 0.5}}), &drop.handle));
    for (int tick = 0; tick < 3; ++tick) {
        CHECK(match.particles() == 1);
    }
    Sized<sparkwire_sound> sound;
    ok(sparkwire_viewer_next_sound(match.viewer, sound));
    CHECK((sound.effect == std::string("drop") && sound.surface == std::string("stone")));
    CHECK((std::to_array(sound.normal) == std::array{0.0F, 1.0F, 0.0F} && sound.speed == 8));

    const Sized<sparkwire_pose> pose;
    ok(sparkwire_server_clear(match.server, nullptr, 1));
    fails(sparkwire_emitter_burst(drop, 0), SPARKWIRE_STALE, "is stale");
    ok(sparkwire_move(anchor, &pose));
    CHECK(match.particles() == 0);
    ok(sparkwire_server_clear(match.server, "", 0));
    fails(sparkwire_move(anchor, &pose), SPARKWIRE_STALE, "is stale");
}

} // namespace sparkwire::test::capi

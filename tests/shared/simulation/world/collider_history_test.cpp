// What commands make of colliders on a timeline, as each kind of reader finds them.
#include "shared/commands/script/dumper.hpp"
#include "shared/recording/reading.hpp"
#include "shared/recording/splicing.hpp"
#include "shared/simulation/history/feed.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "shared/simulation/timeline/stored_size.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

const std::map<std::string, std::string> bouncing_dust{
    {"dust", R"({"rate": 20, "lifetime": 2, "gravity": 9, "collision": "bounce", "reach": 24})"}};

const std::string ramp_shape = R"("vertices":[[0,0,0],[0,0,4],[8,-3,0]],"triangles":[[0,1,2]])";

std::vector<PosedCollider> colliders_at(const History& history, Tick tick) {
    std::vector<PosedCollider> open;
    history.environment().colliders.list_open(tick, open);
    return open;
}

Position world_point(const Transform& transform, const Double3& own = {}) {
    const Double3 point = transform.to_world(own) + Double3::of(transform.cell);
    return {point.x, point.y, point.z};
}

/// A script's timeline, read through its records. The dust makes it keep its past.
struct ColliderTimeline {
    ColliderTimeline(const std::string& script, Tick last)
        : timeline(Scene(bouncing_dust,
                         "{\"tick\":0,\"op\":\"start\",\"id\":\"e\",\"effect\":\"dust\"}\n" + script)
                       .source(),
                   last) {
        for (const Frame& frame : timeline.frames) {
            history.record(through_bytes(frame));
        }
    }

    static Frame through_bytes(const Frame& frame) {
        RecordReader reader;
        reader.feed(encode(frame));
        return std::get<Frame>(reader.next().value());
    }

    [[nodiscard]] std::vector<PosedCollider> at(Tick tick) const { return colliders_at(history, tick); }

    Timeline timeline;
    History history{timeline.source->assets()};
};

} // namespace

TEST_CASE("A collider on an anchor turns about it, and a jump has no pose before", "[colliders]") {
    const ColliderTimeline door(R"({"tick":0,"op":"move","id":"hinge","at":[10,0,0]}
{"tick":1,"op":"collider","id":"door","box":[2,3,0.1],"anchor":"hinge","at":[1,0,0]}
{"tick":3,"op":"move","id":"hinge","at":[10,0,0],"yaw":90}
{"tick":5,"op":"move","id":"hinge","at":[20,0,0],"teleport":true}
{"tick":5,"op":"move","id":"hinge","at":[21,0,0]}
{"tick":6,"op":"move","id":"hinge","at":[21,0,0],"scale":0}
{"tick":7,"op":"move","id":"hinge","at":[21,0,0],"scale":2}
{"tick":8,"op":"release","id":"hinge"})",
                                9);
    CHECK(door.at(0).empty());
    CHECK(world_point(door.at(1).at(0).now) == Position{11, 0, 0});
    CHECK(!door.at(1).at(0).before);
    CHECK(world_point(door.at(3).at(0).now) == Position{10, 0, -1});
    CHECK(world_point(door.at(3).at(0).before.value()) == Position{11, 0, 0});
    CHECK(!door.at(4).at(0).before);
    CHECK(world_point(door.at(5).at(0).now) == Position{21, 0, -1});
    CHECK(!door.at(5).at(0).before);
    CHECK(door.at(6).empty());
    CHECK(world_point(door.at(7).at(0).now) == Position{21, 0, -2});
    CHECK(door.at(8).empty());
}

TEST_CASE("A collider command changes only what it gives", "[colliders]") {
    const ColliderTimeline ramp(
        R"({"tick":0,"op":"collider","id":"r","at":[1,2,3],"scale":2,"materials":["oak"],)" + ramp_shape +
            R"(}
{"tick":1,"op":"collider","id":"r","at":[2,2,3]}
{"tick":2,"op":"collider","id":"r","surface":"stone"}
{"tick":3,"op":"collider","id":"r","surfaces":{"oak":"wood"}}
{"tick":4,"op":"collider","id":"r","sphere":1,"at":[9,2,3]}
{"tick":5,"op":"collider","id":"r","world":"cave"})",
        6);
    const auto surface_at = [&](Tick tick) {
        const std::string* name =
            ramp.history.environment().colliders.surface_name(ramp.at(tick).at(0).surfaces[0]);
        return name != nullptr ? *name : "unknown";
    };
    CHECK(world_point(ramp.at(1).at(0).now, {1, 0, 0}) == Position{4, 2, 3});
    CHECK(world_point(ramp.at(1).at(0).before.value()) == Position{1, 2, 3});
    CHECK(!ramp.at(2).at(0).before);
    CHECK(Names{surface_at(1), surface_at(2), surface_at(3), surface_at(4)} ==
          Names{"oak", "stone", "wood", "stone"});
    CHECK(ramp.at(0).at(0).piece == ramp.at(3).at(0).piece);
    CHECK(ramp.at(4).at(0).piece == nullptr);
    CHECK(!ramp.at(4).at(0).before);
    REQUIRE(ramp.at(5).size() == 1);
    CHECK(ramp.at(5)[0].world == key_of("cave"));
}

TEST_CASE("Colliders and attractors share their ids, and a wrong command says what is wrong", "[colliders]") {
    const auto refusal = [](const std::string& script) {
        return error_of([&] { const ColliderTimeline t(script, 1); });
    };
    const std::string ball = "{\"tick\":0,\"op\":\"collider\",\"id\":\"a\",\"sphere\":1}\n";
    const std::string well = "{\"tick\":0,\"op\":\"attractor\",\"id\":\"a\",\"radius\":1,\"strength\":1}\n";
    const std::string closing = "{\"tick\":0,\"op\":\"close\",\"id\":\"a\"}\n";
    CHECK_THAT(refusal(ball + well), Catch::Contains(R"("a" is a collider)"));
    CHECK_THAT(refusal(well + ball), Catch::Contains(R"("a" is an attractor)"));
    CHECK(refusal(well + closing + ball + closing + well) == "no error");
    CHECK_THAT(refusal(closing), Catch::Contains("no attractor or collider"));
    CHECK_THAT(refusal(R"({"tick":0,"op":"collider","id":"a"})"), Catch::Contains("needs a shape"));
    std::string many;
    for (std::size_t i = 0; i <= limits::colliders; ++i) {
        many += fmt::format("{{\"tick\":0,\"op\":\"collider\",\"id\":\"{}\",\"sphere\":1}}\n", i);
    }
    CHECK_THAT(refusal(many), Catch::Contains("4096 colliders are open"));
}

TEST_CASE("A collider's move takes no more bytes than an anchor's, and a checkpoint has them all",
          "[colliders]") {
    std::string script = R"({"tick":0,"op":"move","id":"p","at":[0,0,0]}
{"tick":0,"op":"collider","id":"r","anchor":"p",)" +
                         ramp_shape + "}\n";
    for (Tick tick = 1; tick <= 30; ++tick) {
        script +=
            fmt::format("{{\"tick\":{0},\"op\":\"move\",\"id\":\"p\",\"at\":[{0},0,0],\"yaw\":{0}}}\n", tick);
    }
    const ColliderTimeline moving(script, 30);
    const std::vector<Entry>& entries = moving.timeline.frames.back().entries;
    REQUIRE(entries.size() == 2);
    CHECK(encode(Frame{30, {entries[1]}}).size() <= encode(Frame{30, {entries[0]}}).size());

    const Frame snapshot = moving.history.snapshot();
    CHECK((ColliderTimeline::through_bytes(snapshot) == snapshot));
    Frame world{30};
    moving.history.environment().tell(world);
    CHECK(encode(world).size() < 1000);
    CHECK(encode(world).size() <= moving.history.environment().stored_bytes());
}

TEST_CASE("A piece is decoded once, and forgotten once no particle can need it", "[colliders]") {
    const ColliderTimeline ramps(fmt::format(R"({{"tick":0,"op":"collider","id":"a",{0}}}
{{"tick":1,"op":"collider","id":"b","at":[5,0,0],{0}}}
{{"tick":2,"op":"close","id":"a"}}
{{"tick":200,"op":"close","id":"b"}})",
                                             ramp_shape),
                                 400);
    History history(ramps.timeline.source->assets());
    for (const Frame& frame : ramps.timeline.frames) {
        history.record(frame);
        if (frame.tick == 1) {
            CHECK(colliders_at(history, 1).at(0).piece == colliders_at(history, 1).at(1).piece);
        } else if (frame.tick == 230) {
            CHECK(history.environment().colliders.triangle_count() == 1);
            CHECK(colliders_at(history, 199).size() == 1);
        }
    }
    CHECK(history.environment().colliders.piece_count() == 0);
    CHECK(history.environment().colliders.stored_bytes() == 0);
}

TEST_CASE("A piece that is larger than its collider says is refused", "[colliders]") {
    const ColliderTimeline ramp(R"({"tick":0,"op":"collider","id":"r",)" + ramp_shape + "}", 0);
    Frame frame = ramp.timeline.frames.at(0);
    const auto is_collider = [](const Entry& entry) { return std::holds_alternative<Collider>(entry); };
    auto& collider = std::get<Collider>(*std::ranges::find_if(frame.entries, is_collider));
    ColliderBody body = *collider.body;
    --body.pieces.at(0).bounds.high[0];
    collider.body = SharedBody(body);
    History history(ramp.timeline.source->assets());
    CHECK_THAT(error_of([&] { history.record(frame); }), Catch::Contains("larger than its collider says"));
}

TEST_CASE("A viewer gets the pose that a collider sweeps in from, and none from when it was hidden",
          "[colliders][privacy]") {
    const ColliderTimeline passing(R"({"tick":0,"op":"move","id":"p","at":[-900,0,0]}
{"tick":0,"op":"collider","id":"c","sphere":1,"anchor":"p"}
{"tick":1,"op":"move","id":"p","at":[-800,0,0]}
{"tick":3,"op":"move","id":"p","at":[800,0,0]}
{"tick":5,"op":"audience","id":"p","to":{"viewers":["zed"]}}
{"tick":5,"op":"move","id":"p","at":[2,0,0]}
{"tick":7,"op":"move","id":"p","at":[3,0,0]}
{"tick":7,"op":"audience","id":"p","to":"everyone"})",
                                   8);
    const Tick joins = GENERATE(0U, 8U);
    const Assets& assets = passing.timeline.source->assets();
    History server(assets);
    History viewer(assets);
    Feed feed({}, 32);
    for (const Frame& frame : passing.timeline.frames) {
        server.record(frame);
        if (frame.tick >= joins) {
            viewer.record(ColliderTimeline::through_bytes(feed.next(server)));
        }
    }
    CHECK(colliders_at(viewer, 0).empty());
    CHECK(world_point(colliders_at(viewer, 3).at(0).before.value()) == Position{-800, 0, 0});
    CHECK(colliders_at(viewer, 6).empty());
    CHECK(world_point(colliders_at(viewer, 7).at(0).now) == Position{3, 0, 0});
    CHECK(!colliders_at(viewer, 7).at(0).before);
}

TEST_CASE("A log, a cut of it and its dump all have its meshes", "[colliders][log]") {
    const ColliderTimeline ramp(R"({"tick":0,"op":"collider","id":"r",)" + ramp_shape + R"(}
{"tick":9,"op":"collider","id":"r","at":[0,1,0]})",
                                10);
    const Folder folder;
    ramp.timeline.record(folder.path("whole.swlog"));
    REQUIRE(cut_log(folder.path("whole.swlog"), {.first = 5, .last = 10, .only_public = true},
                    {folder.path("cut.swlog")}));
    std::string script;
    Dumper dumper([&](const std::string& line) { script += line + "\n"; });
    for (Reading reading(folder.path("cut.swlog")); reading.advance();) {
        dumper.write(reading.frame, reading.history, reading.log.assets());
    }
    const Scene dumped({}, script);
    for (const std::string& source :
         {folder.path("whole.swlog"), folder.path("cut.swlog"), dumped.script()}) {
        Playhead viewer(open_source({.source = source}), {});
        REQUIRE(viewer.seek(9));
        const PosedCollider posed = colliders_at(viewer.history(), 9).at(0);
        CHECK(posed.piece->mesh() == ramp.at(9).at(0).piece->mesh());
        CHECK(world_point(posed.now) == Position{0, 1, 0});
        CHECK(world_point(posed.before.value()) == Position{0, 0, 0});
    }
}

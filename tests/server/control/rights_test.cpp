// What admitted viewers are sent, on simulated links.
#include "tests/support/network.hpp"
#include "tests/support/tokens.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

/// An emitter for each kind of right, whose effect has its name.
Timeline guarded_match(const std::string& more = "") {
    std::map<std::string, std::string> effects;
    for (const char* name : {"open", "team", "gossip", "below", "far"}) {
        effects[name] = R"({"rate": 40, "lifetime": 1, "size": )" + std::to_string(effects.size() + 1) + "}";
    }
    return {Scene(effects, R"({"tick":0,"op":"start","id":1,"effect":"open"}
                              {"tick":0,"op":"start","id":2,"effect":"team","to":{"groups":"red"}}
                              {"tick":0,"op":"start","id":3,"effect":"gossip","to":{"except":"ana"}}
                              {"tick":0,"op":"start","id":4,"effect":"below","world":"nether"}
                              {"tick":0,"op":"start","id":5,"effect":"far","at":[5000,0,0]}
                              {"tick":0,"op":"blocks","from":[0,0,0],"to":[1,1,1],"block":"stone","world":"nether"}
                           )" + more)
                .source(),
            200};
}

JoinSettings holding(const std::string& token, const Viewpoint& viewpoint = {}) {
    return {.viewpoint = viewpoint, .token = [token] { return token; }};
}

/// The effects that it has been told of by `tick`, and "chunk" if any came.
std::set<std::string> told(Network::Client& client, std::optional<Tick> tick = {}) {
    if (tick) {
        client.viewer->seek(*tick);
    }
    std::set<std::string> names;
    for (const Frame& frame : client.frames) {
        for (const Entry& entry : frame.entries) {
            std::visit(Cases{[&](const Define& define) { names.insert(define.name); },
                             [&](const ChunkHistory&) { names.insert("chunk"); },
                             [](const auto& /*other*/) {}},
                       entry);
        }
    }
    return names;
}

using Told = std::set<std::string>;
const Viewpoint in_nether{WorldLocation{"nether"}};

} // namespace

TEST_CASE("A token's name, groups, worlds and caps decide what a viewer is sent", "[admission]") {
    const Timeline timeline =
        guarded_match(R"({"tick":0,"op":"viewer","id":"cy","groups":[],"budget":1000})");
    Network network(timeline, 1, {.token_key = token_key});
    auto& ana = network.join(holding(token_for("ana", {.groups = {"red"}}), {.viewer = "bo"}), {});
    auto& bo = network.join(holding(token_for("bo", {.worlds = Names{"nether"}}), in_nether), {});
    auto& cy =
        network.join(holding(token_for("cy", {.groups = {"red"}, .settings = {{Setting::budget, 7}}})), {});
    CHECK_THAT(
        error_of([&] { network.join(holding(token_for("di", {.worlds = Names{""}}), in_nether), {}); }),
        Contains(R"(may not see the world "nether")"));
    network.start();
    CHECK(told(ana, 40) == Told{"open", "team"});
    CHECK(told(bo, 40) == Told{"below", "chunk"});
    CHECK(told(cy, 40) == Told{"open", "gossip"}); // the game's groups count, and the lower budget
    CHECK(cy.viewer->caps().particles == 7);

    bo.viewer->look({});
    CHECK_THAT(error_of([&] { bo.viewer->seek(100); }), Contains("may not see the default world"));
    CHECK(told(bo) == Told{"below", "chunk"});
}

TEST_CASE("A spectator sees only what is for everyone, in the worlds allowed, and late", "[admission]") {
    const Timeline timeline = guarded_match();
    Network network(timeline, 1,
                    {.token_key = token_key, .spectators = true, .spectator_delay = 2, .per_address = 2});
    auto& spectator = network.join({}, {.viewer = "bo"});
    auto& player = network.join(holding(token_for("bo")), {});
    CHECK_THAT(error_of([&] { network.join({}, in_nether); }), Contains("may not see"));
    network.join();
    CHECK_THAT(error_of([&] { network.join(); }), Contains("2 spectators from this address"));
    network.start();
    player.viewer->seek(100);
    spectator.viewer->show(200);
    CHECK(spectator.frames.back().tick == 60);
    CHECK(told(spectator, 200) == Told{"open"});
    CHECK(spectator.frames.back().tick == 160); // the end of the timeline does not give the rest away
}

TEST_CASE("A pinned viewer is sent what is near its anchor, wherever it claims to be", "[admission]") {
    const Timeline timeline = guarded_match(R"({"tick":0,"op":"move","id":"body","at":[0,0,0]}
                                               {"tick":0,"op":"pin","id":"ana","anchor":"body"}
                                               {"tick":50,"op":"move","id":"body","at":[0,0,0],"world":"nether"}
                                               {"tick":100,"op":"unpin","id":"ana"})");
    Network network(timeline, 1, {.token_key = token_key});
    const Viewpoint claimed{WorldLocation{"", Place::nearest({5000, 0, 0})}};
    auto& ana = network.join(holding(token_for("ana", {.worlds = Names{""}}), claimed), {});
    network.start();
    CHECK(told(ana, 40) == Told{"open"});
    CHECK(ana.viewer->simulation().particle_count() == 40);
    CHECK(told(ana, 99) == Told{"open"}); // a pin does not open a world
    CHECK(ana.viewer->simulation().particle_count() == 0);
    CHECK(ana.viewer->location() == claimed.location); // nor tell of one
    CHECK(told(ana, 100) == Told{"open", "far"});
}

TEST_CASE("An effect that has not been named to a viewer cannot be had by its hash", "[admission]") {
    const Timeline timeline = guarded_match();
    Network network(timeline, 1, {.spectators = true});
    network.fast_forward(0);
    std::set<std::string> given;
    ConnectionId connection = 0;
    for (const Entry& entry : timeline.frames[0].entries) {
        if (const auto* define = std::get_if<Define>(&entry)) {
            const auto peer = std::make_shared<Peer>(Peer{.send = [&](ByteSpan datagram) {
                const Message message = decode_datagram(datagram).message;
                if (const auto* segment = std::get_if<Segment>(&message);
                    segment != nullptr && segment->stream == Stream::effects) {
                    given.insert(define->name);
                }
            }});
            network.server().receive(encode(Datagram{++connection, Hello{}}), peer, {});
            network.server().receive(encode(Datagram{connection, Ack{.wanted = {define->effect}}}), peer, {});
            network.server().receive(encode(Datagram{connection, Bye{}}), peer, {});
        }
    }
    CHECK(given == Told{"far", "open"}); // both have been played to everyone
}

TEST_CASE("One identity has one connection, and a kicked one needs a newer token", "[admission]") {
    const Timeline timeline = guarded_match();
    Network network(timeline, 1, {.token_key = token_key});
    std::vector<std::string> notices;
    network.server().on_presence = [&](const Presence& p) {
        notices.push_back((p.joined ? "+" : "-") + p.viewer);
    };
    JoinSettings ana = holding(token_for("ana", {}, -30));
    ana.persistent = true;
    auto& first = network.join(ana, {});
    network.wait(100ms);
    first.conditions.down = true; // so that it misses being told
    auto& second = network.join(ana, {});
    first.conditions.down = false;
    network.wait(1s);
    CHECK_THAT(first.end.fault().value_or(""), Contains("joined from somewhere else"));
    CHECK(!second.end.fault());

    CHECK(network.server().kick("ana", "cheating") == 1);
    network.wait(1s);
    CHECK_THAT(second.end.fault().value_or(""), Contains("kicked: cheating"));
    CHECK_THAT(error_of([&] { network.join(ana, {}); }), Contains("was kicked"));
    network.join(holding(token_for("ana", {}, -32)), {});
    network.wait(100ms);
    CHECK(notices == std::vector<std::string>{"+ana", "-ana", "+ana", "-ana", "+ana"});
}

TEST_CASE("A viewer that wakes does not take the place of a newer one, but does take its own",
          "[admission]") {
    const Timeline timeline = guarded_match();
    Network network(timeline, 1, {.token_key = token_key});
    auto& asleep = network.join(holding(token_for("ana")), {});
    asleep.conditions.down = true;
    network.wait(6s);
    auto& newer = network.join(holding(token_for("ana")), {});
    asleep.conditions.down = false;
    network.wait(1s);
    CHECK_THAT(asleep.end.fault().value_or(""), Contains("joined from somewhere else"));
    newer.conditions.down = true;
    network.wait(6s);
    newer.conditions.down = false;
    network.start();
    CHECK(newer.viewer->seek(20));
}

TEST_CASE("In a rush of joins to a large scene, viewers take turns, and spectators apart", "[admission]") {
    std::string script;
    for (int id = 0; id < 3000; ++id) {
        script += R"({"tick":0,"op":"start","effect":"smoke","id":)" + std::to_string(id) + "}\n";
    }
    const Timeline timeline(Scene({}, script).source(), 1);
    Distributor distributor(timeline.source->assets(), {}, {.token_key = token_key, .spectators = true});
    Instant now;
    for (const Frame& frame : timeline.frames) {
        distributor.publish(frame, now);
    }
    for (ConnectionId connection = 0; connection < 6; ++connection) {
        const Hello hello{.token = connection == 5 ? token_for("ana") : ""};
        distributor.receive(encode(Datagram{connection, hello}),
                            std::make_shared<Peer>(Peer{.send = [](ByteSpan) {}}), now);
    }
    const auto begun = [&] {
        std::string marks;
        for (const ViewerReport& viewer : distributor.viewers()) {
            marks += viewer.emitters == 3000 ? '+' : '-';
        }
        return marks;
    };
    CHECK(begun() == "+----+");
    for (int round = 0; round < 100; ++round) {
        distributor.poll(now += 10ms);
    }
    CHECK(begun() == "++++++");
}

TEST_CASE("A full server turns spectators away, and makes room for a token's holder", "[admission]") {
    const Assets assets;
    Distributor distributor(assets, {}, {.token_key = token_key, .spectators = true});
    std::vector<std::string> byes;
    Instant now;
    ConnectionId connection = 0;
    const auto hello = [&](const std::string& token) {
        const auto peer = std::make_shared<Peer>(Peer{.send = [&](ByteSpan datagram) {
            if (const Message message = decode_datagram(datagram).message;
                std::holds_alternative<Bye>(message)) {
                byes.push_back(std::get<Bye>(message).reason);
            }
        }});
        distributor.receive(encode(Datagram{++connection, Hello{.token = token}}), peer, now += 3ms);
    };
    while (byes.empty()) {
        hello("");
    }
    CHECK(connection == limits::viewers + 1);
    CHECK_THAT(byes.back(), Contains("full, with 16384 viewers"));
    hello(token_for("ana"));
    CHECK_THAT(byes.back(), Contains("a player needs the room"));
    CHECK(distributor.viewers().back().name == "ana");
}

TEST_CASE("A viewer that jumps at every tick is followed twice a second", "[admission]") {
    const Timeline timeline = guarded_match();
    Network network(timeline);
    auto& restless = network.join();
    network.start();
    while (restless.viewer->step()) {
        restless.viewer->look({WorldLocation{"", Place::nearest({100.0 * *restless.viewer->tick(), 0, 0})}});
    }
    const auto answers =
        std::ranges::count_if(restless.frames, [](const Frame& frame) { return frame.request != 0; });
    CHECK(answers == Approx(1 + 8 + 2 * 10).margin(2));
}

TEST_CASE("One session has one connection, and cannot make the server work without limit", "[admission]") {
    const Assets assets;
    Distributor distributor(assets, {});
    std::size_t answers = 0;
    const auto peer = std::make_shared<Peer>(Peer{.send = [&](ByteSpan) { ++answers; }});
    for (ConnectionId connection = 1; connection <= 4000; ++connection) {
        distributor.receive(encode(Datagram{connection, Hello{}}), peer, {});
    }
    CHECK(distributor.viewers().size() == 1);
    CHECK(answers == 4 * limits::joins_per_session_per_second);
    CHECK(distributor.counters().bad_datagrams > 3500);
}

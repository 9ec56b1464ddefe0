// The stream of effects and textures, on a real NATS server.
#include "server/cluster/asset_messages.hpp"
#include "server/cluster/asset_writer.hpp"
#include "server/cluster/stream_writer.hpp"
#include "server/cluster/timeline_reader.hpp"
#include "shared/platform/content.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/control.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <csignal>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// What release 0.1's nats.conf did not allow.
constexpr const char* permissions_of_release_0_1 = R"(no_auth_user: ana
    authorization { users: [{ user: ana, password: a, permissions: { publish: { deny: [
        "$JS.API.STREAM.PURGE.*", "$JS.API.STREAM.UPDATE.SPARKWIRE_default_ASSETS"] } } }] })";

void make_assets_stream_of_release_0_1(const Broker& broker) {
    REQUIRE_THAT(broker.publish("$JS.API.STREAM.CREATE.SPARKWIRE_default_ASSETS", "",
                                R"({"name": "SPARKWIRE_default_ASSETS", "description": "Sparkwire 1",
                                    "subjects": ["sparkwire.default.assets.>"], "max_msgs_per_subject": 1})"),
                 Contains("created"));
}

StreamState assets_state(const Streams& streams) {
    return streams.nats().state(streams.assets.name).value();
}

/// Publishes something else on the subject of every message that the stream has. Returns how many there are.
std::uint64_t overwrite_assets(const Streams& streams) {
    const StreamState state = assets_state(streams);
    for (std::uint64_t sequence = state.first_sequence; sequence <= state.last_sequence; ++sequence) {
        if (const auto message = streams.nats().message(streams.assets.name, sequence)) {
            REQUIRE(streams.nats().publish(
                {message->subject, {'?'}, "", sequence % 2 == 0 ? message->parts : 1}, std::nullopt));
        }
    }
    return state.messages;
}

TimelineSegment segment_naming(const std::vector<ContentHash>& hashes, Tick tick = 0) {
    TimelineSegment segment;
    segment.frames.push_back({tick});
    for (const ContentHash& hash : hashes) {
        segment.frames[0].entries.emplace_back(Define{.effect = hash});
    }
    return segment;
}

std::string script_of_effects(int count, int series) {
    std::string script;
    for (int effect = 0; effect < count; ++effect) {
        script +=
            fmt::format(R"({{"tick":0,"op":"define","effect":"e{0}","as":{{"rate":9,"size":{1}.{0}1}}}})"
                        "\n"
                        R"({{"tick":0,"op":"start","id":"e{0}","effect":"e{0}"}})"
                        "\n",
                        effect, series);
    }
    return script;
}

} // namespace

TEST_CASE("The assets stream keeps only the last two timelines' assets", "[cluster]") {
    const Broker broker;
    const Streams streams(broker.settings());
    std::vector<std::uint64_t> counts;
    for (int series = 1; series <= 4; ++series) {
        const Scene scene({}, script_of_effects(5, series));
        REQUIRE(run(member(broker, "authority", {"--script", scene.script(), "--ticks", "1"})).status == 0);
        counts.push_back(assets_state(streams).messages);
    }
    CHECK(counts == std::vector<std::uint64_t>{5, 10, 10, 10});
}

TEST_CASE("An authority that may not purge warns, and goes on", "[cluster]") {
    const Broker broker(1, permissions_of_release_0_1);
    const Scene scene({}, script_of_effects(1, 1));
    Outcome outcome;
    for (int timeline = 0; timeline < 3; ++timeline) {
        outcome = run(member(broker, "authority", {"--script", scene.script(), "--ticks", "1"}));
        CHECK(outcome.status == 0);
    }
    CHECK_THAT(outcome.err, Contains("grows until it can be purged") &&
                                Contains("$JS.API.STREAM.PURGE.SPARKWIRE_default_ASSETS"));
}

TEST_CASE("A timeline that forgets assets keeps a bounded stream, through any number of successors",
          "[cluster]") {
    const Broker broker;
    ClusterSettings settings = broker.settings();
    settings.stream_mebibytes = 1;
    const Streams streams(settings);
    streams.create();
    Assets assets;
    std::vector<ContentHash> hashes;
    constexpr std::size_t asset_bytes = 100'000;
    for (int number = 0; number < 100; ++number) {
        const Asset asset = make_asset(Bytes(asset_bytes, static_cast<std::uint8_t>(number)));
        assets.insert(asset);
        hashes.push_back(asset.hash);
    }
    const auto is_stored = [&](const ContentHash& hash) { return fetch_asset(streams, hash).has_value(); };

    // The first asset is needed throughout, and each other for one checkpoint.
    const std::size_t ticks_per_authority = GENERATE(2, 1000);
    std::optional<AssetWriter> writer(std::in_place, streams, assets, FailoverRecords(), std::nullopt);
    TimelineSegment checkpoint;
    const auto write_checkpoint = [&] {
        writer->add_failover_record(checkpoint.failover_records);
        writer->note_checkpoint(checkpoint);
    };
    for (std::size_t number = 1; number < hashes.size(); ++number) {
        checkpoint = segment_naming({hashes[0], hashes[number]});
        writer->store(checkpoint);
        write_checkpoint();
        if (number % ticks_per_authority == 0) {
            writer.emplace(streams, assets, checkpoint.failover_records, checkpoint);
        }
        await(
            [&] {
                write_checkpoint();
                return assets_state(streams).bytes < 32 * asset_bytes;
            },
            [] { return "the stream has not been purged"; });
        REQUIRE(is_stored(hashes[0]));
        REQUIRE(is_stored(hashes[number]));
        REQUIRE(is_stored(hashes[number - std::min<std::size_t>(number, 6)])); // for an edge that lags
    }

    REQUIRE(!is_stored(hashes[1]));
    writer->store(segment_naming({hashes[1]}));
    CHECK(is_stored(hashes[1]));
}

TEST_CASE("A reader whose asset is gone goes on from the latest checkpoint", "[cluster]") {
    const Broker broker;
    const Streams streams(broker.settings());
    StreamWriter writer(streams);
    const auto write_checkpoint = [&](Tick tick) {
        TimelineSegment checkpoint = segment_naming({}, tick);
        checkpoint.opening.emplace();
        checkpoint.frames[0].fresh = true;
        writer.write(streams.checkpoint, encode(checkpoint));
    };
    write_checkpoint(0);
    Assets assets;
    TimelineReader reader(streams, assets);
    REQUIRE(reader.find_checkpoint());
    writer.write(streams.ticks, encode(segment_naming({make_asset({1}).hash}, 1)));
    write_checkpoint(1);
    writer.write(streams.ticks, encode(segment_naming({}, 2)));

    std::vector<std::string> read;
    while (read.size() < 4) {
        retry_at_startup([&] {
            try {
                if (const std::optional<TimelineSegment> segment = reader.next()) {
                    read.push_back(fmt::format("{} {}", segment->opening ? "checkpoint" : "tick",
                                               segment->frames[0].tick));
                }
            } catch (const AssetLost&) {
                read.emplace_back("loss");
            }
        });
    }
    CHECK(read == std::vector<std::string>{"checkpoint 0", "loss", "checkpoint 1", "tick 2"});
}

TEST_CASE("Foreign messages on the subjects of assets hide none from an edge or a successor", "[cluster]") {
    const Broker broker(1, "max_payload: 1024"); // so that assets have several parts
    make_assets_stream_of_release_0_1(broker);
    const Streams streams(broker.settings());
    Process first(member(broker, "authority"));
    CHECK_THAT(ControlSocket(first).ask(R"({"op":"start","id":"torch","effect":"fire"})"),
               Contains(R"("ok": true)"));
    first.signal(SIGTERM);
    CHECK(first.finish().status == 0);
    CHECK(overwrite_assets(streams) > 2);

    const Process successor(member(broker, "authority"));
    CHECK_THAT(ControlSocket(successor).ask(R"({"op":"handles"})"), Contains(R"("emitters": ["torch"])"));
    const Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0"}));
    await_ticks(edge, 2);
}

TEST_CASE("An asset that is really lost is stored again by its authority, or else a new timeline begins",
          "[cluster]") {
    const Broker broker(1, permissions_of_release_0_1);
    make_assets_stream_of_release_0_1(broker);
    const Streams streams(broker.settings());
    const Scene scene({}, script_of_effects(1, 1));
    Process first(member(broker, "authority", {"--script", scene.script()}));
    first.await_log("a foreign message can replace another");
    // An authority ticks before what it has published is stored.
    await([&] { return assets_state(streams).messages != 0; }, [] { return "no asset is stored"; });
    CHECK(overwrite_assets(streams) == 1);
    const Process edge(member(broker, "edge", {"--listen", "127.0.0.1:0"}));
    await_ticks(edge, 2);

    first.signal(SIGTERM);
    CHECK(first.finish().status == 0);
    CHECK(overwrite_assets(streams) == 1);
    const Process successor(member(broker, "authority"));
    successor.await_log(
        "cannot be carried on, so a new one begins: the stream SPARKWIRE_default_ASSETS lacks");
    await_ticks(successor, 2);
}

// A viewer fetches the pieces of a level that it needs, while everything else plays on.
#include "shared/recording/writer.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "tests/support/network.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// A floor 4,096 blocks long, with sparks that bounce on its near end and smoke that does not.
const Timeline& long_level() {
    static const Timeline timeline = [] {
        std::vector<double> heights(std::size_t{2049} * 5);
        for (std::size_t i = 0; i < heights.size(); ++i) {
            heights[i] = static_cast<double>(i * i % 13) / 64;
        }
        const std::string script = fmt::format(
            R"({{"tick":0,"op":"collider","id":"level","heightfield":{{"columns":2049,"spacing":2,"heights":[{}]}}}}
{{"tick":0,"op":"start","id":"a","effect":"hail","at":[4,2,4]}}
{{"tick":0,"op":"start","id":"b","effect":"mist","at":[4,2,4]}})",
            fmt::join(heights, ","));
        return Timeline(
            Scene({{"hail",
                    R"({"rate": 20, "lifetime": 1.5, "gravity": 9, "collision": "bounce", "reach": 24})"},
                   {"mist", R"({"rate": 20, "lifetime": 1})"}},
                  script)
                .source(),
            200);
    }();
    return timeline;
}

std::size_t live_particles_of(const Playhead& viewer, const std::string& effect) {
    std::size_t count = 0;
    for (const auto& pool : viewer.simulation().pools()) {
        count += pool->name() == effect ? pool->size() : 0;
    }
    return count;
}

std::uint64_t level_digest_at(Tick tick) {
    ViewerSimulation perfect(long_level().source->assets());
    for (Tick next = 0; next <= tick; ++next) {
        perfect.play(long_level().frames.at(next));
    }
    return digest(perfect.simulation());
}

} // namespace

TEST_CASE("An emitter is hidden until the piece under it arrives, and holds up nothing else",
          "[colliders][link]") {
    Network network(long_level());
    Network::Client& client = network.join({.bytes_per_second = 10'000});
    Playhead& viewer = *client.viewer;
    const Folder folder;
    LogWriter log({folder.path("own.swlog")}, viewer.source().opening());
    History recorded(client.assets);
    const auto show = [&](Tick tick) {
        client.frames.clear();
        viewer.show(tick);
        for (const Frame& frame : client.frames) {
            recorded.record(frame);
            log.write(frame, recorded, viewer.source().opening(), client.assets);
        }
    };
    network.start();
    network.wait(Seconds(1.5));
    viewer.show(10);
    const Colliders& colliders = viewer.history().environment().colliders;
    CHECK(viewer.history().tick() == 10);
    CHECK(colliders.awaited_count() == 1);
    CHECK(live_particles_of(viewer, "mist") > 0);
    CHECK(live_particles_of(viewer, "hail") == 0);
    CHECK(!viewer.complete());
    for (const Frame& frame : client.frames) {
        recorded.record(frame);
    }
    log.write(client.frames.back(), recorded, viewer.source().opening(), client.assets);

    // It needs no new frame to take the piece up.
    network.wait(Seconds(8));
    show(10);
    CHECK(viewer.complete());
    CHECK(digest(viewer.simulation()) == level_digest_at(10));
    CHECK(colliders.triangle_count() == limits::piece_triangles);

    show(30);
    log.close();
    Playhead replay(open_source({.source = folder.path("own.swlog")}), {});
    REQUIRE(replay.seek(30));
    CHECK(live_particles_of(replay, "hail") > 0);
    CHECK(digest(replay.simulation()) == level_digest_at(30));
}

TEST_CASE("A viewer fetches more of a level as it walks, and none that it has already", "[colliders][link]") {
    const bool is_shipped = GENERATE(false, true);
    struct ShippedLevel : AssetCache {
        [[nodiscard]] std::optional<Asset> find(const ContentHash& hash) const override {
            return Asset{hash, long_level().source->assets().find(hash)};
        }
        void store(const Asset& /*asset*/) override {}
    } shipped;
    Network network(long_level());
    network.cache = is_shipped ? &shipped : nullptr;
    Playhead& viewer = *network.join().viewer;
    network.start();
    REQUIRE(viewer.seek(10));
    CHECK(digest(viewer.simulation()) == level_digest_at(10));
    CHECK(viewer.history().environment().colliders.piece_count() == 1);
    viewer.look({WorldLocation{"", Place::nearest({4000, 0, 0})}});
    REQUIRE(viewer.seek(60));
    CHECK(viewer.history().environment().colliders.triangle_count() == 2 * limits::piece_triangles);
    CHECK((viewer.source().link().value().asset_bytes == 0) == is_shipped);
}

#include "shared/platform/content.hpp"
#include "shared/protocol/wire/datagram.hpp"
#include "shared/simulation/history/history.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "sparkwire/error.hpp"
#include "tests/laws/generator.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

Timeline random_timeline(SeededRandom& rng) {
    const SceneFiles scene_files = random_scene_files(rng);
    const Scene scene{scene_files.files, random_script(rng, scene_files, 60)};
    return {scene.source(), 60};
}

Record decoded(const Bytes& bytes) {
    RecordReader reader;
    reader.feed(bytes);
    std::optional<Record> record = reader.next();
    if (!record) {
        throw Error("incomplete");
    }
    return std::move(*record);
}

} // namespace

TEST_CASE("Frames and snapshots come back from their bytes unchanged", "[record]") {
    SeededRandom rng(GENERATE(range(0, 10)));
    const Timeline timeline = random_timeline(rng);
    History history(timeline.source->assets());
    for (const Frame& frame : timeline.frames) {
        history.record(frame);
        REQUIRE((decoded(encode(frame)) == Record(frame)));
        REQUIRE((decoded(encode(history.snapshot())) == Record(history.snapshot())));
    }
}

TEST_CASE("A packed run has the bytes that the docs give", "[record]") {
    // Event 1 of effect 2 at (1, 0, -1/256) with seed 7, and then anchor 5 moving to the same place.
    const Place place = Place::nearest({1, 0, -1.0 / 256});
    const Bytes run{0x28, 0x80, 0x04, 0x00, 0x01, 7, 0, 0, 0, 0x02, 0x0a, 0, 0, 0};
    const Bytes bytes = encode(Frame{0, {Start{1, 2, 7, place, true}, Move{5, place}}});
    CHECK((std::search(bytes.begin(), bytes.end(), run.begin(), run.end()) != bytes.end()));
}

TEST_CASE("Places keep 256ths of a block out to the limit", "[record]") {
    const Place far = Place::nearest({-1e9 + 1.0 / 256, 30'000'000.5, 1e9});
    const Frame frame{3,
                      {Move{1, far}, Move{2, Place::nearest({1e9, 0, -1e9})}, Start{.id = 1, .place = far}}};
    CHECK(far.coordinate(0) == -999'999'999.99609375);
    CHECK((decoded(encode(frame)) == Record(frame)));
}

TEST_CASE("The largest datagrams leave room for encryption", "[record]") {
    const std::string name(256, 'x');
    const Request request{9, {name, Place::nearest({1, 2, 3})}, true, 5000};
    const Ack ack{{{{1, {{2, 3}}}, {3, {{4, ~0U}}}, {5}}},
                  std::vector<ContentHash>(wanted_per_ack),
                  request,
                  Prompt{Stream::effects, 7}};
    for (const Message& message : std::vector<Message>{
             Hello{1, name, request}, Hello{1, "", request, std::string(limits::token_bytes, 't')},
             Segment{Stream::textures, ~0U, Bytes(segment_bytes), true, false, RoundTripReport(321)},
             Segment{.offset = 9, .bytes = {1, 2}, .copies = {{3}, Bytes(300, 4)}}, ack, Ping{},
             Bye{name, Welcome::later}}) {
        const Datagram datagram{~0ULL, message};
        const Bytes bytes = encode(datagram);
        CHECK(bytes.size() + 29 <= 1200);
        CHECK((decode_datagram(bytes) == datagram));
    }
}

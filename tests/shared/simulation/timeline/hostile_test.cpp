// Small frames that ask for a great deal. Each viewer has far less than the usual means, so that it soon
// gives up.
#include "client/sources/disk_cache.hpp"
#include "client/view/draw/block_meshes.hpp"
#include "shared/effects/assets/image.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/file.hpp"
#include "shared/protocol/checksum.hpp"
#include "tests/support/fake_server.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

constexpr CostLimits scant{.work = 300'000'000, .memory = 16 * limits::mebibyte};
constexpr CostLimits scant_memory{.memory = scant.memory};
const std::string over_work = "the limit of 300000000 steps of work";
const std::string over_memory = "the limit of 16 MiB of memory";

/// Each emitter has so many births in every tick, and neither it nor its particles ever end.
Part endless_part(float births) {
    constexpr Register zero = emitter_column::count;
    Part part{.births = zero + 1,
              .finished = zero,
              .crowd = zero,
              .age = zero,
              .fate = 2,
              .life = 100,
              .horizon = 100};
    part.start = part.tick = {zero, {0, to_lane(births)}};
    part.birth = part.step = {3, {0, to_lane(1), to_lane(2000)}, 4, {{Op::copy, 2, 3}}};
    std::fill_n(part.channels.begin(), channel::first_optional, 3);
    return part;
}

Start emitter_numbered(Id id) {
    return {.id = id, .anchor = 7};
}

class HostileTimeline {
public:
    explicit HostileTimeline(const Part& part = endless_part(0), const CostLimits& cost_limits = scant,
                             const Caps& caps = {})
        : HostileTimeline(CompiledEffect{{part}}, cost_limits, caps) {}

    HostileTimeline(const CompiledEffect& effect, const CostLimits& cost_limits, const Caps& caps = {})
        : fake_server_({.viewpoint = {.caps = caps}, .cost_limits = cost_limits}) {
        const Asset asset = make_asset(encode(effect));
        fake_server_.give(asset);
        define = {.effect = asset.hash};
        fake_server_.send(encode(Opening{}));
        send({tick, {define}, true, 0, 0, limits::history_ticks});
        viewer().step();
    }

    Playhead& viewer() { return *fake_server_.viewer(); }
    void send(const Frame& frame) { fake_server_.send(encode(frame)); }

    /// What the viewer says within so many ticks, the first of which has these entries.
    std::string suffer(std::vector<Entry> entries, int ticks = 1) {
        return suffer_each(ticks, [&] { return std::exchange(entries, {}); });
    }

    std::string suffer_each(int ticks, const std::function<std::vector<Entry>()>& entries) {
        return error_of([&] {
            for (; ticks != 0; --ticks) {
                ++tick;
                send({tick, entries()});
                viewer().step();
            }
        });
    }

    Define define;
    Tick tick = 1'000'000;

private:
    FakeServer fake_server_;
};

const BlockType plain_rock{.number = 1, .name = "rock", .solids = {Solid()}};

Edit box_of_rock(std::int32_t radius) {
    return {.box = CellBox().grown(radius, radius), .block = 1};
}

/// Makes every item of the list that has `count` of them refer to its first, which must be the largest.
void share_first_item(Bytes& bytes, std::uint32_t count) {
    for (std::size_t list = 0; list + 4 * (count + 1) < bytes.size(); list += 4) {
        if (read_u32(ByteSpan(bytes).subspan(list)) == count &&
            read_u32(ByteSpan(bytes).subspan(list + 4)) >= 4 * count &&
            read_u32(ByteSpan(bytes).subspan(list + 4)) < bytes.size()) {
            Bytes offsets;
            for (std::uint32_t i = 0; i < count; ++i) {
                append_u32(offsets, read_u32(ByteSpan(bytes).subspan(list + 4)) - 4 * i);
            }
            std::ranges::copy(offsets, &bytes[list + 4]);
            return;
        }
    }
    FAIL("there is no such list");
}

} // namespace

TEST_CASE("A modest timeline plays within scant means for as long as it likes", "[hostile]") {
    HostileTimeline hostile(endless_part(10));
    Id next = 1;
    // In all, this is more memory and more work than the viewer has.
    CHECK(hostile.suffer_each(400, [&] {
        std::vector<Entry> entries;
        for (const Id last = next + 40; next != last; ++next) {
            entries.insert(entries.end(),
                           {Start{.id = next + 40, .world = std::string(200, 'w')}, Drop{next}});
        }
        return entries;
    }) == "no error");
    CHECK(hostile.suffer({Start{.id = 1'000'000}}, 3) == "no error");
    CHECK(hostile.viewer().simulation().particle_count() == 30);
}

TEST_CASE("A server cannot make one tick take any amount of work", "[hostile]") {
    Part part = endless_part(1e6);
    const auto refusal = [&](std::vector<Entry> entries, const Caps& caps = {.particles = 100}) {
        return HostileTimeline(part, {.work = scant.work}, caps).suffer(std::move(entries), 2);
    };
    const std::vector<Entry> one{emitter_numbered(1)};
    std::string said;
    SECTION("by a long program over many births") {
        part.step.code.resize(60'000, {Op::pow, 2, 2, 1});
        said = refusal(one, {.particles = 10'000});
    }
    SECTION("by births that its budget leaves out") {
        part.tally = Tally{part.step, 2};
        part.tally->program.code.resize(60'000, {Op::add, 2, 2, 1});
        said = refusal(one);
    }
    SECTION("by births that run one after another") {
        part.start = part.tick = {emitter_column::count + 1, {to_lane(1e6)}};
        part.tally = Tally{part.step, 2, {{2, emitter_column::count}}};
        part.tally->program.code.resize(1000, {Op::add, 2, 2, 1});
        said = refusal(one);
    }
    SECTION("by a history from long ago") {
        said = refusal({EmitterHistory{emitter_numbered(1), 0}});
    }
    SECTION("by sweeping wide particles far") {
        part.step.code = {{Op::bundle, 6, 5, 5, 5},
                          {Op::bundle, 7, 3, 3, 3},
                          {Op::sweep, 8, 7, 6, 6},
                          {Op::unbundle, 2, 8, 3}};
        said = refusal({plain_rock, Edit{.box = {{0, -9, 0}, {0, -9, 0}}, .block = 1}, emitter_numbered(1)});
    }
    SECTION("by editing the same blocks over and over") {
        std::vector<Entry> edits(1000, box_of_rock(100));
        edits[0] = plain_rock;
        said = refusal(edits);
    }
    SECTION("by blocks that have had ambient events for ages") {
        part.horizon = 600'000;
        BlockType lava = plain_rock;
        lava.ambient = Ambient{};
        said = refusal({lava, box_of_rock(8)});
    }
    SECTION("by models that would take for ever to draw") {
        part.figure = Figure{{0, 0, 0}, {{.program = {3}}}, std::vector<CubeFace>(10'000)};
        std::vector<Entry> many;
        for (Id id = 1; id <= 100; ++id) {
            many.emplace_back(emitter_numbered(id));
        }
        said = refusal(many);
    }
    CHECK_THAT(said, Catch::Contains(over_work));
}

TEST_CASE("A server cannot make a viewer hold any amount of memory", "[hostile]") {
    Part part = endless_part(0);
    Id next = 0;
    const auto more = [&](std::size_t count, const std::function<Entry()>& make) {
        std::vector<Entry> entries(count);
        std::ranges::generate(entries, make);
        return entries;
    };
    const auto more_emitters = [&] { return more(500, [&] { return emitter_numbered(++next); }); };
    std::string said;
    SECTION("in wide particles") {
        part = endless_part(1e6);
        part.birth = part.step = {limits::columns};
        said = HostileTimeline(part, scant_memory).suffer({emitter_numbered(1)});
    }
    SECTION("in sub-emitters, whatever its budget") {
        part = endless_part(100);
        part.step.code = {{Op::copy, 2, 4}};
        Part child = endless_part(0);
        child.is_root = false;
        part.firings.resize(limits::firings, {.part = 1, .flag = 2});
        said =
            HostileTimeline({{part, child}}, scant_memory, {.particles = 100}).suffer({emitter_numbered(1)});
    }
    SECTION("in emitters that never end") {
        said = HostileTimeline(part, scant_memory).suffer_each(100, more_emitters);
    }
    SECTION("in emitters that wait for an effect") {
        HostileTimeline hostile(part, scant_memory);
        hostile.send({++hostile.tick, {Define{.number = 1}}});
        said = error_of([&] {
            for (int round = 0; round < 200; ++round) {
                hostile.viewer().show(hostile.tick);
                hostile.send({++hostile.tick, more(500, [&] { return Start{.id = ++next, .effect = 1}; })});
            }
        });
    }
    SECTION("in the paths of many anchors") {
        part.horizon = 600'000;
        HostileTimeline hostile(part, {.memory = 4 * limits::mebibyte});
        CHECK(hostile.suffer(more(500, [&] {
            ++next;
            return Start{.id = next, .anchor = next};
        })) == "no error");
        CHECK_THAT(
            hostile.suffer_each(
                300,
                [&] {
                    return more(500, [&] {
                        ++next;
                        return Move{1 + next % 500, corner_of({0, static_cast<int>(next / 500 % 2), 0})};
                    });
                }),
            Catch::Contains("4 MiB of memory"));
        return;
    }
    SECTION("in one effect under many numbers") {
        part.step.code.resize(60'000, {Op::add, 6, 4, 4});
        HostileTimeline hostile(part, scant_memory);
        said = hostile.suffer(more(100, [&] {
            return Define{static_cast<EffectNumber>(++next), "", hostile.define.effect};
        }));
    }
    SECTION("in terms for other viewers") {
        said = HostileTimeline(part, scant_memory).suffer_each(100, [&] {
            return more(1, [&] {
                return Terms{.viewer = std::to_string(++next), .groups = Names(1000, std::string(256, 'g'))};
            });
        });
    }
    SECTION("in chunks") {
        said = HostileTimeline(part, scant_memory).suffer({plain_rock, box_of_rock(400)});
    }
    SECTION("in ambient events") {
        BlockType lava = plain_rock;
        lava.ambient = Ambient{.chance = 1};
        said = HostileTimeline(part, scant_memory).suffer({lava, box_of_rock(20)});
    }
    CHECK_THAT(said, Catch::Contains(over_memory));
}

TEST_CASE("A viewer that has given up has no particles, and goes on saying why", "[hostile]") {
    HostileTimeline hostile(endless_part(10));
    CHECK(hostile.suffer({emitter_numbered(1)}) == "no error");
    const std::string said = hostile.suffer({EmitterHistory{emitter_numbered(2), 0}});
    CHECK_THAT(said, Catch::Contains(over_work));
    CHECK(hostile.viewer().simulation().particle_count() == 0);
    CHECK(hostile.suffer({}) == said);
}

TEST_CASE("A viewer that is far behind its server returns to its host, and catches up call by call",
          "[hostile]") {
    HostileTimeline hostile;
    const Tick far = hostile.tick + 1500;
    hostile.send({far});
    hostile.viewer().show(far);
    CHECK(hostile.viewer().history().tick() < far);
    for (int call = 0; call < 20; ++call) {
        hostile.viewer().show(far);
    }
    CHECK((hostile.viewer().settled() && hostile.viewer().tick() == far));
}

TEST_CASE("A record or an effect that refers to one list many times is refused", "[hostile]") {
    const auto refusal = [](Entry large, const Entry& small) {
        Frame frame{0, std::vector(201, small)};
        frame.entries[0] = std::move(large);
        Bytes bytes = encode(frame);
        const auto decode = [&] {
            RecordReader reader;
            reader.feed(bytes);
            reader.next();
        };
        CHECK(error_of(decode) == "no error");
        share_first_item(bytes, 201);
        return error_of(decode);
    };
    const auto too_large = Catch::Contains("over 32 times its size");
    CHECK_THAT(refusal(Terms{.groups = Names(2000, "g")}, Terms{}), too_large);

    CHECK_THAT(refusal(EmitterHistory{.checkpoint = Checkpoint{{.deaths = std::vector<Deaths>(5000)}}},
                       EmitterHistory{}),
               too_large);
    CHECK_THAT(refusal(ChunkHistory{.blocks = std::vector(chunk_cells, Run{1})}, ChunkHistory{}), too_large);

    CompiledEffect effect{std::vector(201, endless_part(0))};
    effect.parts[0].step.code.resize(60'000, {Op::add, 6, 4, 4});
    Bytes bytes = encode(effect);
    CHECK(decode_effect(bytes) == effect);
    share_first_item(bytes, 201);
    CHECK_THROWS_WITH(decode_effect(bytes), too_large);
}

TEST_CASE("An image's size is checked against its bytes before it is decoded", "[hostile]") {
    Bytes png = encode_png({1, 1, Bytes(4)});
    const auto claim_side = [&](std::uint8_t high_byte) {
        png[18] = png[22] = high_byte; // in IHDR, whose big-endian checksum follows it
        png[19] = png[23] = 0;
        const std::uint32_t sum = checksum(ByteSpan(png).subspan(12, 17));
        for (std::size_t i = 0; i < 4; ++i) {
            png[29 + i] = static_cast<std::uint8_t>(sum >> (24 - 8 * i));
        }
        return error_of([&] { decode_png(png); });
    };
    CHECK_THAT(claim_side(0x20), Catch::Contains("too short for 8192x8192"));
    CHECK_THAT(claim_side(0x21), Catch::Contains("the limit is 8192 a side"));
}

TEST_CASE("Blocks are meshed only up to a number of vertices", "[hostile]") {
    Terrain terrain;
    terrain.define({.number = 1, .solids = {{.high = {9, 9, 9}}}, .color = {0, 0, 0, 255}});
    terrain.apply({.box = {{0, 0, 0}, {159, 0, 0}}, .block = 1}, 0);
    BlockReader blocks(terrain);
    blocks.go_to(0);
    // Each of the ten chunks has 16 boxes of 36 vertices.
    BlockMeshes meshes(3 * 16 * 36);
    CHECK(std::ranges::count_if(meshes.update(blocks, key_of(""), CellBox().grown(10, 10), ignore_warning),
                                [](const auto& chunk) { return !chunk.second.materials.empty(); }) == 3);
}

TEST_CASE("A viewer's cache stays within its size while it runs", "[hostile]") {
    const Folder folder;
    constexpr std::size_t most = 100'000;
    DiskCache cache(folder.path(), most);
    for (std::uint8_t fill = 0; fill < 60; ++fill) {
        const Asset asset = make_asset(Bytes(fill < 30 ? 9000 : 1, fill));
        cache.store(asset);
        CHECK(cache.find(asset.hash));
        std::size_t total = 0;
        for (const std::filesystem::path& file : files_in(folder.path())) {
            total += std::max<std::size_t>(file_size(file), 4096);
        }
        CHECK(total <= most);
    }
}

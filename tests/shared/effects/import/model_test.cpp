#include "shared/effects/import/voxels.hpp"
#include "shared/platform/file.hpp"
#include "shared/simulation/world/block_reader.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

std::string vox_words(std::initializer_list<std::size_t> words) {
    Bytes bytes;
    for (const std::size_t word : words) {
        append_u32(bytes, static_cast<std::uint32_t>(word));
    }
    return std::string(as_text(bytes));
}

std::string vox_chunk(const std::string& id, const std::string& content) {
    return id + vox_words({content.size(), 0}) + content;
}

std::string vox_text(const std::string& text) {
    return vox_words({text.size()}) + text;
}

/// Voxel (0, 0, 0) in colour 1, (1, 0, 0) in colour 2, and (1, 0, 1) in colour 216, with z up.
std::string vox_file(const std::string& more = "") {
    const std::string chunks = vox_chunk("SIZE", vox_words({2, 1, 2})) +
                               vox_chunk("XYZI", vox_words({3, 0x01000000, 0x02000001, 0xd8010001})) + more;
    return "VOX " + vox_words({150}) + "MAIN" + vox_words({0, chunks.size()}) + chunks;
}

std::string vox_transform(std::size_t id, std::size_t child, const std::string& turn,
                          const std::string& move) {
    return vox_chunk("nTRN", vox_words({id, 0, child, ~0U, 0, 1, 2}) + vox_text("_r") + vox_text(turn) +
                                 vox_text("_t") + vox_text(move));
}

} // namespace

TEST_CASE("A .vox file is read with y up, in the default palette or its own", "[models]") {
    const Voxels plain = read_vox(as_bytes(vox_file()));
    CHECK(plain.cells == std::map<Cell, std::uint8_t>{{{0, 0, 0}, 1}, {{1, 0, 0}, 2}, {{1, 1, 0}, 216}});
    CHECK(plain.palette[2] == std::array<std::uint8_t, 4>{0xff, 0xff, 0xcc, 0xff});
    CHECK(plain.palette[216] == std::array<std::uint8_t, 4>{0xee, 0, 0, 0xff});
    CHECK(
        read_vox(as_bytes(vox_file(vox_chunk("RGBA", "abcdefgh" + std::string(1016, 'x'))))).palette[2][0] ==
        'e');
}

TEST_CASE("A .vox scene moves and turns its models", "[models]") {
    const std::string scene = vox_transform(0, 1, "4", "0 0 0") +
                              vox_chunk("nGRP", vox_words({1, 0, 2, 2, 3})) +
                              vox_transform(2, 4, "4", "0 0 0") + vox_transform(3, 4, "20", "10 0 0") +
                              vox_chunk("nSHP", vox_words({4, 0, 1, 0, 0}));
    const Voxels voxels = read_vox(as_bytes(vox_file(scene)));
    CHECK(voxels.cells.size() == 6);
    CHECK((voxels.cells.at({10, 1, 0}) == 216 && voxels.cells.at({11, 0, 0}) == 1)); // mirrored in x
    CHECK_THROWS_WITH(read_vox(as_bytes(vox_file(vox_transform(0, 0, "4", "0 0 0")))),
                      Contains("in a circle"));
}

TEST_CASE("A .vox file that is cut short says where", "[models]") {
    const std::string whole = vox_file();
    for (std::size_t size = 0; size < whole.size(); ++size) {
        CHECK_THROWS_AS(read_vox(as_bytes(whole.substr(0, size))), Error);
    }
    CHECK_THROWS_WITH(read_vox(as_bytes(whole.substr(0, 60))), Contains("at byte 56"));
}

TEST_CASE("A .vox file loads as blocks of a world, and as a particle's model", "[models]") {
    const Scene scene({{"e", R"({"burst": 1, "model": "rock.vox"})"}},
                      R"({"tick":0,"op":"blocks","at":[15,1,0],"block":"sand"}
        {"tick":0,"op":"place","model":"rock.vox","at":[15,0,0]}
        {"tick":0,"op":"emit","effect":"e"})");
    scene.folder().write("rock.vox", vox_file());
    Playhead viewer(open_source(scene.source()), {});
    viewer.step();
    BlockReader blocks(viewer.simulation().settings().environment->terrain);
    blocks.go_to(0);
    CHECK((blocks.at(key_of(""), {16, 1, 0}).name == "#ee0000" &&
           blocks.at(key_of(""), {15, 1, 0}).name == "sand"));
    CHECK(viewer.simulation().pools()[0]->part().material.model->size() == (3 * 6 - 4) * 6);
}

// Effects in an archive of the host's own.
#include "client/sources/source.hpp"
#include "shared/effects/assets/image.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/platform/file.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/match.hpp"
#include "tests/support/modelling.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <set>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

using PakFiles = std::map<std::string, std::string>;

ArchiveReader pak_of(const PakFiles& files, const std::string& name = "game.pak") {
    Names paths;
    for (const auto& [path, content] : files) {
        paths.push_back(path);
    }
    return {name, [paths] { return paths; },
            [files](const std::string& path, std::size_t /*limit*/) {
                return Bytes(files.at(path).begin(), files.at(path).end());
            }};
}

const Bytes pak_texel{10, 20, 30, 255};

PakFiles pak_files() {
    return {{"fx/ember.json",
             R"({"burst": 7, "lifetime": 5, "velocity": {"spread": 3}, "texture": "../art/ember"})"},
            {"fx/shard.json", R"({"burst": 2, "lifetime": 5, "model": "shard.obj"})"},
            {"fx/shard.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
            {"art/Ember.PNG", std::string(as_text(encode_png({1, 1, pak_texel})))},
            {"fx/wand.bbmodel", bbmodel({animation("idle", "loop", 1, {}, {cue(0, "ember")})})}};
}

/// Where the viewer's sprites are, and the pixels of each of their textures.
std::pair<std::vector<Float3>, std::set<Bytes>> sight_of(Viewer& viewer) {
    std::set<Bytes> textures;
    const DrawList& list = viewer.draw_list({.nearest = -1e6F, .height = 1e4F}, 1);
    for (const Material& material : list.materials()) {
        textures.insert(viewer.texture(material).value_or(Image()).pixels);
    }
    return {places_of(viewer), textures};
}

} // namespace

TEST_CASE("A host's archive plays as the same files do in a folder", "[library]") {
    const Folder folder;
    for (const auto& [path, content] : pak_files()) {
        folder.write(path, content);
    }
    const ArchiveReaders archives{pak_of(pak_files())};

    SECTION("on a server") {
        const auto played = [](ServerSettings settings) {
            settings.driven = true;
            Server server(settings);
            Viewer viewer(server.admit("ana"));
            server.emit("ember");
            server.emit("shard");
            const ModelHandle wand = server.play("wand", "idle");
            Tick tick = 0;
            while (tick < 5) {
                tick = server.advance();
            }
            REQUIRE(viewer.settle(tick));
            CHECK(viewer.particle_count() == 16);
            CHECK(sight_of(viewer).second.contains(pak_texel));
            return std::pair(viewer.digest(), sight_of(viewer));
        };
        CHECK(played({.archives = archives}) == played({.effects = {folder.path()}}));
    }
    SECTION("on a viewer") {
        const auto played = [](const ViewerSettings& settings) {
            Viewer viewer("shard", settings);
            REQUIRE(viewer.settle(0));
            viewer.emit("ember", {.seed = 3});
            viewer.seek(3);
            CHECK(places_of(viewer).size() == 9);
            CHECK(sight_of(viewer).second.contains(pak_texel));
            return sight_of(viewer);
        };
        CHECK(played({.archives = archives}) == played({.effects = {folder.path()}}));
    }
}

TEST_CASE("All of a pack's effects can be played with one reading of each file", "[library]") {
    ArchiveReader pak =
        pak_of({{"a.json", bedrock({}, "", "t:a")},
                {"b.json", bedrock({{"emitter_lifetime_events", R"({"expiration_event": "go"})"}},
                                   R"("events": {"go": {"particle_effect": {"effect": "t:a"}}})")},
                {"blocks/stone.json", R"({"format_version": "1.21.0"})"}});
    std::map<std::string, int> readings;
    pak.read = [&readings, read = pak.read](const std::string& path, std::size_t limit) {
        ++readings[path];
        return read(path, limit);
    };
    const std::shared_ptr<Catalogue> catalogue = catalogue_for({.archives = {pak}});
    const std::vector<Catalogue::Listed> items = catalogue->contents("(host)/game.pak");
    CHECK(items.size() == 2);
    for (const Catalogue::Listed& item : items) {
        CHECK(open_lone(item.name, item.is_model, catalogue, {})->next({}));
    }
    CHECK(readings == std::map<std::string, int>{{"a.json", 1}, {"b.json", 1}, {"blocks/stone.json", 1}});
}

TEST_CASE("A later archive overrides an earlier one, and a folder overrides both", "[library]") {
    const auto count_with = [](const ViewerSettings& settings) {
        Viewer viewer("fire", settings);
        REQUIRE(viewer.settle(1));
        return viewer.particle_count();
    };
    const Folder folder;
    folder.write("fire.json", R"({"burst": 3})");
    const ArchiveReaders archives{pak_of({{"fire.json", R"({"burst": 1})"}}),
                                  pak_of({{"fire.json", R"({"burst": 2})"}}, "mod.pak")};
    CHECK(count_with({.archives = archives}) == 2);
    CHECK(count_with({.effects = {folder.path()}, .archives = archives}) == 3);
}

TEST_CASE("A fault in a host's archive is named by file and place", "[library]") {
    const Folder folder;
    const std::string outside = folder.write("outside.png", as_text(encode_png({1, 1, pak_texel})));
    ArchiveReader pak = pak_of({{"fx/slip.json", "{\"burst\": 1,\n  \"lifetme\": 2}"},
                                {"huge.json", std::string(std::size_t{5} << 20, ' ')},
                                {"stray.json", R"({"burst": 1, "texture": ")" + outside + "\"}"}});
    Server server({.driven = true, .archives = {pak}});
    const auto slip =
        Contains(test::system_path("(host)/game.pak/fx/slip.json:2:3: \"lifetme\" is not a field"));
    CHECK_THROWS_WITH(server.effect("slip"), slip);
    CHECK_THROWS_WITH(Viewer("fire", {.archives = {pak}}).emit("slip"), slip);
    CHECK_THROWS_WITH(server.effect("huge"),
                      Contains(test::system_path("game.pak/huge.json: the file is over the limit")));
    CHECK_THROWS_WITH(server.effect("stray"), Contains("is neither an image file within"));

    for (const char* name : {"game.pak", "", "..", "a/b"}) {
        CHECK_THROWS_WITH(Viewer("fire", {.archives = {pak, pak_of({}, name)}}),
                          Contains("a name of its own"));
    }
    pak.read = [](const std::string&, std::size_t) -> Bytes { throw std::runtime_error("bad sector"); };
    CHECK_THROWS_WITH(Viewer("slip", {.archives = {pak}}),
                      Contains(test::system_path("game.pak/fx/slip.json: bad sector")));
    pak.list = []() -> Names { throw std::runtime_error("no index"); };
    CHECK_THROWS_WITH(Server({.archives = {pak}}), Contains("game.pak: no index"));
}

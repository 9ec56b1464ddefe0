#include "shared/effects/assets/image.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/platform/file.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <numeric>

using namespace sparkwire;
using Catch::Contains;

namespace {

/// An effect that can be told by the name of its parameter.
std::string marked(const std::string& mark) {
    return R"({"burst": "v.)" + mark + "\"}";
}

std::string pack_effect(const std::string& identifier, const std::string& texture) {
    return R"({"particle_effect": {"description": {"identifier": ")" + identifier +
           R"(", "basic_render_parameters": {"texture": ")" + texture + R"("}}, "components": {}}})";
}

std::string pixel(std::uint8_t red) {
    return std::string(as_text(encode_png({1, 1, {red, 0, 0, 255}})));
}

/// The red of the effect's texture, or -1 if it has none.
int red_of(const LoadedEffect& effect) {
    return effect.textures.empty() ? -1 : decode_png(*effect.textures[0].bytes).pixels[0];
}

} // namespace

TEST_CASE("Every built-in effect loads without a warning and makes particles", "[catalogue]") {
    Catalogue catalogue({}, default_tick_rate);
    catalogue.load_all();
    CHECK(catalogue.take_warnings().empty());
    for (const std::string& name : catalogue.names()) {
        CAPTURE(name);
        Playhead viewer(open_source({.source = name}), {});
        while (viewer.tick() < 40U && viewer.step()) {
        }
        CHECK(viewer.simulation().counters().spawned > 0);
    }
}

TEST_CASE("A user's file beats a built-in, and a later path beats an earlier", "[catalogue]") {
    const test::Folder folder;
    folder.write("a/fire.json", marked("a"));
    folder.write("a/deep/ash.particle.JSON", marked("a"));
    folder.write("b/ash.json", marked("b"));
    Catalogue catalogue({folder.path("a"), folder.path("b")}, default_tick_rate);
    CHECK(catalogue.loaded("fire").effect->parameters.at(0) == "variable.a");
    CHECK(catalogue.loaded("ash").effect->parameters.at(0) == "variable.b");
    CHECK_THROWS_WITH(Catalogue({folder.path()}, 20).loaded("ash"),
                      Contains("could be") && Contains(test::system_path("b/ash.json")));
}

TEST_CASE("A file name that two effects share means the one with no other name", "[catalogue]") {
    const test::Folder folder;
    folder.write("a/ash.json", R"({"name": "a:ash", "burst": 1})");
    folder.write("b/ash.json", marked("b"));
    folder.write("c/ash.json", R"({"name": "c:ash", "burst": 1})");
    CHECK(Catalogue({folder.path()}, default_tick_rate).loaded("ash").effect->parameters.at(0) ==
          "variable.b");
}

TEST_CASE("One faulty file spoils only its own effect, and other JSON is passed over", "[catalogue]") {
    const test::Folder folder;
    folder.write("torn.json", "{\"burst\": ");
    folder.write("smoke.json", R"({"format_version": 2, "header": {}})");
    folder.write("mist.json", pack_effect("pack:haze", ""));
    Catalogue catalogue({folder.path()}, default_tick_rate);
    CHECK(catalogue.take_warnings().size() == 1);
    CHECK_THROWS_WITH(catalogue.loaded("torn"), Contains("torn.json:1:11"));
    CHECK(catalogue.loaded("smoke").textures.size() == 1);
    CHECK(&catalogue.loaded("mist") == &catalogue.loaded("pack:haze"));
    CHECK_THROWS_WITH(catalogue.loaded("haze"), Contains("did you mean \"pack:haze\"?"));
    CHECK_THROWS_WITH(Catalogue({folder.path("absent")}, 20), Contains("absent: cannot read it"));
}

TEST_CASE("A pack's textures are found by path, then beside the effect", "[catalogue]") {
    const test::Folder folder;
    folder.write("textures/particle/a.png", pixel(1));
    folder.write("particles/deep/a.png", pixel(2));
    folder.write("particles/deep/b.png", pixel(3));
    folder.write("particles/deep/torn.png", pixel(4).substr(0, 40));
    const auto texture = [&](const std::string& name) {
        const std::string file = folder.write("particles/deep/e.json", pack_effect("e", name));
        const int from_folder = red_of(Catalogue({folder.path()}, 20).loaded("e"));
        CHECK(red_of(Catalogue({file}, 20).loaded("e")) == from_folder);
        return from_folder;
    };
    CHECK(texture("textures/particle/a") == 1);
    CHECK(texture("minecraft:textures/particle/a.png") == 1);
    CHECK(texture("textures\\\\particle\\\\a") == 1);
    CHECK(texture("textures/particle/b") == 3);
    CHECK(texture("textures/particle/absent") == -1);
    CHECK(texture("torn") == -1);
}

TEST_CASE("No texture is read from outside the folder that was named", "[catalogue]") {
    const test::Folder folder;
    const std::string outside = test::slashed(folder.write("private/photo.png", pixel(9)));
    folder.write("pack/own.png", pixel(5));
    folder.link("pack/link.png", outside);
    const auto load = [&](const std::string& effect) {
        folder.write("pack/fx/e.json", effect);
        return Catalogue({folder.path("pack")}, 20).loaded("e");
    };
    CHECK(red_of(load(R"({"burst": 1, "texture": "../own.png"})")) == 5);
    for (const std::string& name : {std::string("../../private/photo"), outside, std::string("../link")}) {
        CHECK(red_of(load(pack_effect("e", name))) == -1);
        CHECK_THROWS_WITH(load(R"({"burst": 1, "texture": ")" + name + "\"}"), Contains("is neither"));
    }
}

TEST_CASE("A variable that nothing sets gets a warning", "[catalogue]") {
    const auto warnings = [](const std::string& fields) {
        const Json json = Json::parse(R"({"burst": 1, )" + fields + "}", Location::of_file("e.json"));
        const LoadedEffect loaded = Catalogue({}, default_tick_rate).load(EffectFile(json));
        return std::accumulate(loaded.warnings.begin(), loaded.warnings.end(), std::string());
    };
    CHECK_THAT(warnings(R"("params": {"power": 1}, "size": "v.powr * 3")"),
               Contains("e.json:1:46:") && Contains(R"(did you mean "power"?)"));
    CHECK_THAT(warnings(R"("size": "v.particle_aeg")"), Contains(R"(did you mean "particle_age"?)"));
    CHECK_THAT(warnings(R"("params": {"w": [1, 0, 0]}, "size": "v.w")"), Contains("not of the type"));
    CHECK_THAT(warnings(R"("params": {"w": 1}, "color": "v.w")"), Contains("not of the type"));
    CHECK_THAT(warnings(R"("sub_emitters": [{"on": "death", "effect": {"burst": "v.n"}}])"),
               Contains(R"("n" is not in)"));
    CHECK(warnings(R"("sub_emitters": [{"on": "death", "params": {"n": 2}, "effect": {"burst": "v.n"}}])")
              .empty());
    CHECK(warnings(R"("size": "v.grown = v.grown + 1; return v.grown * (v.scale ?? 1);")").empty());
}

#include "shared/effects/assets/image.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "shared/simulation/text/limits.hpp"
#include "tests/support/modelling.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <regex>

using namespace sparkwire;
using Catch::Contains;

namespace {

namespace fs = std::filesystem;

using Contents = std::map<std::string, std::string>;

std::string textured(const std::string& identifier, const std::string& texture = "textures/particle/spark") {
    return R"({"particle_effect": {"description": {"identifier": ")" + identifier +
           R"(", "basic_render_parameters": {"texture": ")" + texture + R"("}}, "components": {}}})";
}

std::string dot_of(std::uint8_t red) {
    return std::string(as_text(encode_png({1, 1, {red, 0, 0, 255}})));
}

int red_in(const Effect& effect) {
    return effect.look.texture ? decode_png(*effect.look.texture->bytes).pixels[0] : -1;
}

std::string tga_dot_of(char red) {
    return {0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 0, 0, red};
}

std::string zipped(const test::Folder& folder, const std::string& name, const Contents& contents) {
    std::map<std::string, Bytes> files;
    for (const auto& [path, text] : contents) {
        files[path] = {text.begin(), text.end()};
    }
    write_archive(folder.path(name), files);
    return folder.path(name);
}

std::string zip_of(const Contents& contents) {
    const test::Folder folder;
    zipped(folder, "a.zip", contents);
    return folder.read("a.zip");
}

const std::string glowing = test::bbmodel({test::animation(
    "idle", "loop", 1, {}, {test::cue(0, "glow", "tip", R"("file": "C:\\art\\Stored.json")")})});

const Model::Cue& only_cue(Catalogue& catalogue) {
    return catalogue.model("m").animations.at(0).cues.at(0);
}

} // namespace

TEST_CASE("A keyframe's effect is looked for in a fixed order", "[catalogue]") {
    const test::Folder folder;
    const std::string model = folder.write("m.bbmodel", glowing);
    folder.write(
        "entity/other.json",
        R"({"minecraft:client_entity": {"description": {"particle_effects": {"glow": "t:wrong"}}}})");
    folder.write(
        "entity/own.json",
        R"({"minecraft:client_entity": {"description": {"geometry": {"default": "geometry.m"}, "particle_effects": {"glow": "t:particles/deep/x.json"}}}})");
    const std::vector<std::string> order{
        "stored.json",           "glow.particle.json",           "glow.json",
        "particles/Stored.json", "particles/glow.particle.json", "particles/glow.json",
        "particles/deep/x.json", "particles/deep/Stored.json",   "particles/deep/glow.json"};
    for (const std::string& path : order) {
        folder.write(path, textured("t:" + path));
    }
    for (const std::string& path : order) {
        for (const std::string& named : {model, folder.path()}) {
            Catalogue catalogue({named}, 20);
            CHECK(only_cue(catalogue).played->effect.name == "t:" + path);
        }
        folder.write(path, R"({"textures": {}, "display": {}})"); // no longer a particle file
    }
    Catalogue catalogue({model}, 20);
    CHECK(only_cue(catalogue).played == nullptr);
}

TEST_CASE("A model's effect finds its texture in a fixed order", "[catalogue]") {
    const test::Folder folder;
    const test::Folder game;
    folder.write("m.bbmodel", glowing);
    folder.write("particles/deep/glow.json", textured("t:glow"));
    const std::vector order{folder.write("textures/Particle/spark.png", dot_of(0)),
                            folder.write("particles/deep/Spark.PNG", dot_of(1)),
                            folder.write("spark.png", dot_of(2)),
                            folder.write("particles/spark.png", dot_of(3)),
                            game.write("textures/particle/spark.png", dot_of(4)),
                            folder.write("textures/particles/spark.png", dot_of(5))};
    for (int red = 0; red <= 6; ++red) {
        Catalogue catalogue({game.path(), folder.path("m.bbmodel")}, 20);
        CHECK(red_in(only_cue(catalogue).played->effect) == (red < 6 ? red : -1));
        CHECK(catalogue.take_warnings().size() == (red < 6 ? 0 : 1));
        fs::remove(order[std::min(red, 5)]);
    }
}

TEST_CASE("A child is the one in its parent's own pack", "[catalogue]") {
    const test::Folder folder;
    const std::string parent =
        test::bedrock({{"emitter_lifetime_events", R"({"expiration_event": "go"})"}},
                      R"("events": {"go": {"particle_effect": {"effect": "t:child"}}})");
    for (const auto& [pack, red] : {std::pair<std::string, int>("a", 1), {"b", 2}, {"c", 3}}) {
        folder.write(pack + "/particles/children/child.json", textured("t:child"));
        folder.write(pack + "/textures/particle/spark.png", dot_of(red));
    }
    for (const std::string& named :
         {folder.write("b/particles/parents/parent.json", parent), folder.path()}) {
        CHECK(red_in(*Catalogue({named}, 20).loaded("parent").model->offspring.at(0).effect) == 2);
    }
}

TEST_CASE("A bad save leaves parents and models with the last good effect", "[catalogue]") {
    const test::Folder folder;
    folder.write("m.bbmodel", glowing);
    folder.write("a.json", test::bedrock({{"emitter_lifetime_events", R"({"expiration_event": "go"})"}},
                                         R"("events": {"go": {"particle_effect": {"effect": "t:glow"}}})"));
    folder.write("glow.json", textured("t:glow"));
    Catalogue catalogue({folder.path()}, 20);
    catalogue.load_all();
    for (const std::string& slip :
         {test::bedrock({{"particle_initial_speed", R"("3*(")"}}, "", "t:glow"), std::string("{")}) {
        folder.write("glow.json", slip);
        catalogue = catalogue.reloaded();
        CHECK(catalogue.loaded("a").effect->parts.size() == 2);
        CHECK(only_cue(catalogue).played != nullptr);
    }
}

TEST_CASE("A pack is read from an archive as from a folder", "[catalogue]") {
    const test::Folder folder;
    for (const auto& [name, top] : {std::pair<std::string, std::string>("p.mcpack", ""),
                                    {"p.ZIP", "My Pack/"},
                                    {"q.zip", "made on\\windows\\"}}) {
        CAPTURE(name);
        const std::string path = zipped(folder, name,
                                        {{top + "particles/glow.json", textured("t:glow")},
                                         {top + "Textures/Particle/spark.png", dot_of(7)},
                                         {top + "m.bbmodel", glowing},
                                         {"__MACOSX/._glow.json", "\1"}});
        Catalogue catalogue({path}, 20);
        CHECK(red_in(*catalogue.loaded("t:glow").model) == 7);
        CHECK(red_in(only_cue(catalogue).played->effect) == 7);
        CHECK(catalogue.take_warnings().empty());
        CHECK(test::lines_of(test::run({"sparkwire", "check", path}).out).size() == 2);
    }
}

TEST_CASE("A Bedrock effect prefers a TGA, a native one a PNG, and either the kind that it names",
          "[catalogue]") {
    const test::Folder folder;
    folder.write("spark.TGA", tga_dot_of(1));
    folder.write("spark.png", dot_of(2));
    folder.write("lone.tga", tga_dot_of(3));
    folder.write("misnamed.jpg", dot_of(4));
    const auto red_from = [&](const std::string& effect) {
        return red_in(*Catalogue({folder.write("e.json", effect)}, 20).loaded("e").model);
    };
    CHECK(red_from(textured("t:e", "spark")) == 1);
    CHECK(red_from(textured("t:e", "spark.png")) == 2);
    CHECK(red_from(textured("t:e", "misnamed")) == 4);
    CHECK(red_from(R"({"burst": 1, "texture": "spark"})") == 2);
    CHECK(red_from(R"({"burst": 1, "texture": "spark.tga"})") == 1);
    CHECK(red_from(R"({"burst": 1, "texture": "lone"})") == 3);
}

TEST_CASE("The packs in an add-on are read, each with its own textures", "[catalogue]") {
    const test::Folder folder;
    const auto pack = [](const std::string& identifier, char red) {
        return zip_of(
            {{"particles/e.json", textured(identifier)}, {"textures/particle/spark.tga", tga_dot_of(red)}});
    };
    const Contents packs{{"A.mcpack", pack("t:a", 1)},
                         {"more/B.zip", pack("t:b", 2)},
                         {"BP.mcpack", zip_of({{"manifest.json", "{}"}})}};
    for (const std::string& path :
         {zipped(folder, "p.mcaddon", packs), zipped(folder, "p.zip", {{"p.mcaddon", zip_of(packs)}})}) {
        Catalogue catalogue({path}, 20);
        CHECK(red_in(*catalogue.loaded("t:a").model) == 1);
        CHECK(red_in(*catalogue.loaded("t:b").model) == 2);
        CHECK(catalogue.take_warnings().empty());
        const test::Outcome checked = test::run({"sparkwire", "check", path});
        CHECK((checked.status == 0 && test::lines_of(checked.out).size() == 2));
    }
}

TEST_CASE("A pack that is damaged, too deep or too large spoils only itself", "[catalogue]") {
    const test::Folder folder;
    std::string deep = zip_of({{"e.json", textured("t:deep")}});
    for (std::size_t level = 1; level < limits::archive_depth; ++level) {
        deep = zip_of({{"in.mcpack", deep}});
    }
    CHECK(Catalogue({folder.write("deep.mcaddon", deep)}, 20).has_effect("t:deep"));

    // Its directory claims 1.25 GiB for the file, 24 bytes into the file's record.
    std::string large = zip_of({{"filler", "x"}});
    large[large.find("PK\1\2") + 27] = 0x50;
    const std::string path = zipped(folder, "p.mcaddon",
                                    {{"a.json", textured("t:a")},
                                     {"deep.mcpack", deep},
                                     {"torn.zip", "PK"},
                                     {"large1.mcpack", large},
                                     {"large2.mcpack", large}});
    const test::Outcome checked = test::run({"sparkwire", "check", path});
    CHECK(checked.status == 1);
    CHECK_THAT(checked.out, Contains(R"(effect "t:a")") &&
                                Contains("in.mcpack: archives can be nested 4 deep") &&
                                Contains("torn.zip: cannot open the archive") && !Contains("large1") &&
                                Contains("large2.mcpack: an archive can hold"));
    CHECK(Catalogue({path}, 20).take_warnings().size() == 3);
}

TEST_CASE("A name is found however its accents are composed", "[catalogue]") {
    const std::string whole = "caf\u00e9";
    const std::string parted = "cafe\u0301";
    for (const auto& [saved, named] : {std::pair(whole, parted), {parted, whole}}) {
        const test::Folder folder;
        const Contents contents{
            {"particles/" + saved + ".json",
             textured("t:" + saved, fmt::format("textures/{0}/\u00c9{0}", named))},
            {fmt::format("textures/{0}/e\u0301{0}.png", saved), dot_of(5)},
            {"parent.json",
             test::bedrock({{"emitter_lifetime_events", R"({"expiration_event": "go"})"}},
                           R"("events": {"go": {"particle_effect": {"effect": "t:)" + named + "\"}}}")},
            {saved + ".bbmodel",
             test::bbmodel({test::animation("idle", "loop", 1, {}, {test::cue(0, named)})})}};
        for (const auto& [name, content] : contents) {
            folder.write("pack/" + name, content);
        }
        for (const std::string& path : {folder.path("pack"), zipped(folder, "p.mcpack", contents)}) {
            Catalogue catalogue({path}, 20);
            CHECK(red_in(*catalogue.loaded(named).model) == 5);
            CHECK(red_in(*catalogue.loaded("t:" + named).model) == 5);
            CHECK(red_in(*catalogue.loaded("parent").model->offspring.at(0).effect) == 5);
            CHECK(catalogue.model(named).animations.at(0).cues.at(0).played != nullptr);
        }
    }
}

TEST_CASE("JSON that is for Minecraft alone does not fail a pack, and a broken effect does", "[catalogue]") {
    const test::Folder folder;
    folder.write("pack/particles/e.json", textured("t:e"));
    folder.write("pack/textures/particle/spark.png", dot_of(1));
    folder.write("pack/tsconfig.json", R"({"extends": "../base", "compilerOptions": {}})");
    const Contents foreign{
        {"ui/hud.json", R"({"namespace": "hud", "trail": {},})"},
        {"sounds.json", ""},
        {"texts/languages.json", std::string("\xff\xfe[\0]\0", 6)},
        {"textures/particles/spark.texture_set.json", "{"},
        {"textures/palette.json", "[1,]"},
        {"items/bow.json", R"({"format_version": "1.21.0", "minecraft:item": {"rate": 1)"}};
    for (const auto& [name, content] : foreign) {
        folder.write("pack/" + name, content);
    }
    const auto statuses = [&] {
        return std::pair(test::run({"sparkwire", "check", folder.path("pack")}).status,
                         test::run({"sparkwire", "export", folder.path("pack"), "-o", folder.path("out.zip"),
                                    "--overwrite"})
                             .status);
    };
    CHECK(statuses() == std::pair(0, 0));
    Catalogue catalogue({folder.path("pack")}, 20);
    CHECK(catalogue.take_warnings().size() == foreign.size());
    CHECK(catalogue.contents(folder.path("pack")).size() == 1);

    for (const auto& [name, content] :
         Contents{{"particles/deep/empty.json", ""},
                  {"ui/click.json", R"({"burst": 1,})"},
                  {"stray.json", R"({"format_version": "1.10.0", "particle_effect": {)"}}) {
        CAPTURE(name);
        const std::string path = folder.write("pack/" + name, content);
        CHECK(statuses() == std::pair(1, 1));
        fs::remove(path);
    }
    folder.write("own/empty.json", "");
    CHECK(Catalogue({folder.path("own")}, 20).has_effect("empty"));
}

TEST_CASE("A missing texture is one warning, with a count", "[catalogue]") {
    const test::Folder folder;
    for (const std::string name : {"a", "b", "c"}) {
        folder.write("pack/" + name + ".json", textured("t:" + name));
    }
    folder.write("pack/d.json", textured("t:d", "other"));
    Catalogue catalogue({folder.path("pack")}, 20);
    catalogue.load_all();
    for (Warnings said :
         {catalogue.take_warnings(),
          test::lines_of(test::run({"sparkwire", "check", folder.path("pack")}).err),
          test::lines_of(
              test::run({"sparkwire", "export", folder.path("pack"), "-o", folder.path("out")}).err)}) {
        std::erase_if(said,
                      [](const std::string& line) { return line.find("the texture") == std::string::npos; });
        REQUIRE(said.size() == 2);
        CHECK_THAT(said[0], Contains("a.json:1:") && Contains("spark") && Contains("(3 places name it)"));
        CHECK_THAT(said[1], Contains("d.json:1:") && !Contains("places"));
    }
}

TEST_CASE("Every file of a folder gets a name of its own, even if it shares them all", "[catalogue]") {
    const test::Folder folder;
    for (const auto& [pack, red] : {std::pair<std::string, int>("a", 1), {"b", 2}}) {
        folder.write(pack + "/particles/e.json", textured("t:e"));
        folder.write(pack + "/textures/particle/spark.png", dot_of(red));
    }
    Catalogue catalogue({folder.path()}, 20);
    std::vector<int> reds;
    for (const Catalogue::Listed& item : catalogue.contents(folder.path())) {
        reds.push_back(red_in(*catalogue.loaded(item.name).model));
    }
    CHECK(reds == std::vector{1, 2});
}

TEST_CASE("Nothing in an archive or a model leads outside it", "[catalogue]") {
    const test::Folder folder;
    const std::string secret = folder.write("secret.png", dot_of(9));
    const std::string outside = test::slashed(folder.write("outside.json", textured("t:outside")));
    Catalogue packed({zipped(folder, "p.zip",
                             {{"a.json", textured("t:a", "../secret")},
                              {"b.json", textured("t:b", secret)},
                              {"../c.json", textured("t:c")}})},
                     20);
    CHECK(red_in(*packed.loaded("t:a").model) == -1);
    CHECK(red_in(*packed.loaded("t:b").model) == -1);
    CHECK_THROWS_WITH(packed.loaded("t:c"), Contains("there is no effect"));

    folder.write(
        "own/m.bbmodel",
        test::bbmodel({test::animation("idle", "loop", 1, {},
                                       {test::cue(0, "../outside", "", R"("file": ")" + outside + '"')})}));
    folder.link("own/outside.json", outside);
    folder.link("own/particles", folder.path());
    Catalogue loose({folder.path("own/m.bbmodel")}, 20);
    CHECK(only_cue(loose).played == nullptr);
}

TEST_CASE("A damaged archive is refused by name", "[catalogue]") {
    const test::Folder folder;
    zipped(folder, "p.zip", {{"a.json", textured("t:a")}});
    std::string bytes = folder.read("p.zip");
    CHECK_THROWS_WITH(Catalogue({folder.write("cut.zip", bytes.substr(0, 50))}, 20),
                      Contains("cut.zip: cannot open the archive"));
    bytes[60] ^= 1;
    CHECK_THROWS_WITH(Catalogue({folder.write("bent.zip", bytes)}, 20).loaded("a"),
                      Contains(test::system_path("bent.zip/a.json")) && Contains("damaged"));
}

TEST_CASE("Effects and models play alike however they were saved", "[catalogue]") {
    const auto digest_of = [](const std::string& from, const std::string& to) {
        const std::string effect = test::bedrock(
            {{"emitter_rate_instant", R"({"num_particles": 5})"},
             {"emitter_initialization", R"({"creation_expression": "variable.k = 2;"})"},
             {"emitter_shape_sphere", R"j({"radius": "math.random(0.5, variable.k) * -1.5"})j"},
             {"particle_appearance_tinting",
              R"({"color": {"interpolant": "variable.particle_age", "gradient": {"0.0": "#ff0000", "1.0": "#0000ff"}}})"}});
        const std::string model = test::bbmodel({test::animation(
            "idle", "loop", 1,
            {test::keyframe("rotation", 0, R"j("z": "math.sin(query.anim_time * 90) * 0.5")j")},
            {test::cue(0.1, "e")})});
        const auto saved = [&](const std::string& text) {
            return std::regex_replace(text, std::regex(from), to);
        };
        REQUIRE((from == to || saved(effect) != effect));
        test::Playing playing({{"e", saved(effect)}, {"m.bbmodel", saved(model)}},
                              R"({"tick":0,"op":"play","id":"x","model":"m"})");
        REQUIRE(playing.at(9).size() == 5);
        return digest(playing.simulation());
    };
    const std::uint64_t clean = digest_of("x", "x");
    for (const auto& [from, to] : std::vector<std::pair<std::string, std::string>>{
             {"^", "\xef\xbb\xbf"},
             {"\n", "\r\n"},
             {"\n", " // a note\n"},
             {"\n", "/* a\nnote */"},
             {"math\\.random", "Math.Random"},
             {"variable\\.", "V."},
             {"0\\.5", "0.5f"},
             {"0\\.5", ".5"},
             {": 5\\}", ": \"5.0\"}"},
             {"= 2;", "= 2"},
             {"#ff0000", "#FFFF0000"},
             {"\"#0000ff\"", "[0, \"0\", 1]"},
             {"(\"0.0\": \"#ff0000\"), (\"1.0\": \"#0000ff\")", "$2, $1"},
             {"\"num_particles\"", "\"num_particles\": 9, $&"},
             {"math\\.random", "$&()"},
             {"\"radius\"", "\"surface_only\": 0, $&"},
             {"\"components\": \\{", "$&\"minecraft:particle_initial_speed\": null, "
                                     "\"minecraft:particle_lifetime_events\": {\"timeline\": []},"},
             {"\"size\"", "\"uv\": {\"texture_width\": \"16\"}, $&"},
             {"1\\.10\\.0", "1.26.10"}}) {
        CAPTURE(from, to);
        CHECK(digest_of(from, to) == clean);
    }
}

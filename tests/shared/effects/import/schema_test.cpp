// Keeps schema/effect.schema.json and the importer in agreement.
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/effects/expression/easing.hpp"
#include "shared/effects/import/native.hpp"
#include "shared/platform/file.hpp"
#include "shared/simulation/text/limits.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <regex>

using namespace sparkwire;

namespace {

using Document = nlohmann::json;
using Effects = std::vector<std::string>;
using Vocabulary = std::set<std::string>;

const Effects no_effects;
const std::filesystem::path schema_file = in_source("schema/effect.schema.json");

std::string source_text(const std::filesystem::path& path) {
    return std::string(as_text(read_file(path, limits::effect_file_bytes)));
}

const Document& schema_document() {
    static const Document document = Document::parse(source_text(schema_file));
    return document;
}

/// Those that the jsonschema program refuses. It is slow to start, so it is given many at once.
Effects misfits(const Effects& effects) {
    const test::Folder folder;
    std::vector<std::string> words{"jsonschema", "--output", "pretty", schema_file.string()};
    for (std::size_t i = 0; i < effects.size(); ++i) {
        const Document without_comments = Document::parse(effects[i], nullptr, true, true);
        words.insert(words.end(), {"--instance", folder.write(std::to_string(i), without_comments.dump())});
    }
    const test::Outcome outcome = test::run(words);
    Effects refused;
    for (std::size_t i = 0; i < effects.size(); ++i) {
        const std::string file = "===(" + folder.path(std::to_string(i)) + ")";
        if (outcome.err.find("[ValidationError]" + file) != std::string::npos) {
            refused.push_back(effects[i]);
        } else if (outcome.out.find("[SUCCESS]" + file) == std::string::npos) {
            FAIL(outcome.err);
        }
    }
    return refused;
}

std::string import_fault(const std::string& effect) {
    static const test::Folder folder;
    static Catalogue catalogue({folder.write("triangle.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")},
                               default_tick_rate);
    return test::error_of([&] { import_native(Json::parse(effect, {}), catalogue); });
}

/// The importer keeps no list of its fields, but each is a string in its source.
Vocabulary words_of_importer() {
    Vocabulary words;
    const std::regex word(R"re("([$a-z_]+)")re");
    for (const std::filesystem::path& file : files_in(in_source("shared/effects/import"))) {
        const std::string name = file.filename().string();
        const std::string text =
            name.starts_with("native") || name.starts_with("imported") ? source_text(file) : "";
        std::transform(std::sregex_iterator(text.begin(), text.end(), word), std::sregex_iterator(),
                       std::inserter(words, words.end()),
                       [](const std::smatch& match) { return match.str(1); });
    }
    return words;
}

/// An object in an effect, and where the schema defines it.
struct SchemaSample {
    std::string definition; ///< empty for the effect itself
    std::string pointer;
    std::string object;
};

std::vector<SchemaSample> schema_samples() {
    std::vector<SchemaSample> samples{
        {"", "", R"({"burst": 1})"},
        {"parameter", "/params/p", R"({"default": 1})"},
        {"sub_emitter", "/sub_emitters/0", R"({"on": "tick", "effect": {"burst": 1}})"},
        {"sub_emitter", "/sub_emitters/0", R"({"on": "contact", "sound": "ping"})"},
        {"other_surfaces", "/sub_emitters/0/surface", R"({"except": "metal"})"},
        {"trail", "/trail", R"({"spacing": 1})"},
        {"beam", "/beam", "{}"},
        {"velocity", "/velocity", "{}"},
        {"cone", "/velocity/cone", "{}"},
        {"planar", "/velocity/planar", "{}"},
        {"line_pattern", "/pattern", R"({"type": "line", "count": 2, "to": [1, 0, 0]})"},
        {"keep", "/drag", R"({"keep": 0.5, "per": 1})"},
        {"turbulence", "/turbulence", "{}"},
        {"halting_collision", "/collision", R"({"type": "stop"})"},
        {"bouncing_collision", "/collision", R"({"type": "bounce"})"},
        {"bounds", "/bounds", R"({"min": [0, 0, 0], "max": [1, 1, 1]})"},
        {"phase", "/phases/0", "{}"},
        {"edge", "/edge", "{}"},
        {"rim", "/rim", "{}"},
        {"decal", "/decal", "{}"},
        {"tail", "/tail", "{}"},
        {"mesh_shape", "/shape", R"({"type": "mesh", "mesh": "cube", "surface": true})"},
        {"file_mesh", "/model", R"({"type": "file", "path": "triangle.obj"})"},
        {"flipbook", "/flipbook", "{}"}};
    for (const std::string type : {"point", "sphere", "disc", "box", "ring", "cone"}) {
        samples.push_back({type + "_shape", "/shape", Document{{"type", type}}.dump()});
    }
    for (const std::string type : {"cube", "ring", "cylinder", "sphere"}) {
        samples.push_back({type + "_mesh", "/model", Document{{"type", type}}.dump()});
    }
    for (const std::string type : {"burst", "circle", "sphere", "cone", "grid"}) {
        samples.push_back({type + "_pattern", "/pattern", Document{{"type", type}, {"count", 2}}.dump()});
    }
    for (const auto& [definition, pointer, key] :
         {std::tuple("value_curve", "/size", "1"), {"color_curve", "/color", R"("#ff8000")"}}) {
        for (const char* form :
             {R"({"over_cycle": [K]})", R"({"curve": [K], "of": 1})", R"({"three": [K, K, K]})"}) {
            samples.push_back({definition, pointer, std::regex_replace(form, std::regex("K"), key)});
        }
    }
    return samples;
}

std::string effect_around(const SchemaSample& sample, const Document& object) {
    Document effect{{sample.pointer == "/beam" ? "lifetime" : "burst", 1}};
    if (sample.pointer.starts_with("/sub_emitters")) {
        effect.update({{"collision", "stop"},
                       {"sub_emitters", Document::parse(R"([{"on": "death", "sound": "pop"}])")}});
    }
    effect[Document::json_pointer(sample.pointer)] = object;
    return effect.dump();
}

Vocabulary fields_in_schema(const Document& definition) {
    Vocabulary fields;
    for (const auto& field : definition.at("properties").items()) {
        fields.insert(field.key());
    }
    return fields;
}

} // namespace

TEST_CASE("Every built-in effect fits the schema", "[schema][linux]") {
    Effects effects;
    for (const auto& [path, content] : builtin_files()) {
        if (has_extension(path, ".json") && builtin_json(path)->is_effect()) {
            effects.emplace_back(content);
        }
    }
    CHECK(effects.size() == builtin_effects().size());
    CHECK(misfits(effects) == no_effects);
}

TEST_CASE("The schema names the fields that the importer takes, and no others", "[schema][linux]") {
    const Vocabulary words = words_of_importer();
    std::map<std::string, Vocabulary> taken;
    Effects sound;
    Effects strange;
    for (const SchemaSample& sample : schema_samples()) {
        const Document object = Document::parse(sample.object);
        INFO(effect_around(sample, object));
        REQUIRE(import_fault(effect_around(sample, object)) == "no error");
        sound.push_back(effect_around(sample, object));
        for (const std::string& word : words) {
            Document widened = object;
            widened.emplace(word, nullptr);
            if (import_fault(effect_around(sample, widened)).find("is not a field") == std::string::npos) {
                taken[sample.definition].insert(word);
            }
        }
        Document misspelt = object;
        misspelt["stranger"] = 1;
        strange.push_back(effect_around(sample, misspelt));
    }
    CHECK(misfits(sound) == no_effects);
    CHECK(misfits(strange) == strange);

    CHECK(taken[""] == fields_in_schema(schema_document()));
    for (const auto& definition : schema_document().at("definitions").items()) {
        if (definition.value().contains("properties")) {
            INFO(definition.key());
            CHECK(taken[definition.key()] == fields_in_schema(definition.value()));
        }
    }
}

TEST_CASE("The importer takes every choice that the schema offers", "[schema]") {
    for (const auto& field : schema_document().at("properties").items()) {
        for (const Document& choice : field.value().value("enum", Document::array())) {
            CHECK(import_fault(Document{{"burst", 1}, {field.key(), choice}}.dump()) == "no error");
        }
    }
    const Document& names = schema_document().at("definitions").at("easing").at("enum");
    CHECK(names.size() == easings().size() + 1); // and "linear"
    for (const Document& name : names) {
        const SchemaSample curve{.pointer = "/size"};
        CHECK(import_fault(effect_around(curve, {{"pulse", 1}, {"ease", name}})) == "no error");
    }
}

TEST_CASE("The schema and the importer both take the rarer forms", "[schema][linux]") {
    const Effects effects{
        R"({"$schema": "effect.schema.json", "extends": "smoke", "texture": null, "rate": null, "burst": 3})",
        R"({"emitters": ["smoke", {"burst": 1}], "priority": 9, "sound": "boom", "params": {"n": 1}})",
        R"({"params": {"tint": "#ff0000", "wind": [1, 0, 0]}, "rate": 1, "color": "v.tint", "velocity": "v.wind"})",
        R"({"burst": 1, "size": [1, [1, 2], {"pulse": 1}], "rotation": [0, [0, 360], {"pulse": 9}], "spin": [1, 2, 3]})",
        R"({"burst": 1, "drag": [1, {"keep": 0.9, "per": 0.05}, [1, 2]], "medium": ["air", "water"]})",
        R"({"burst": 1, "color": {"over_life": {"0": "@water", "0.5": [1, [0, 1], 0]}, "ease": ["quad_in"]}})",
        R"({"burst": 1, "pattern": {"type": "burst", "count": 2, "extent": {"min": [0, 0, 0], "max": [1, 1, 1]}}})"};
    CHECK(misfits(effects) == no_effects);
    for (const std::string& effect : effects) {
        INFO(effect);
        CHECK(import_fault(effect) == "no error");
    }
}

TEST_CASE("The schema and the importer both refuse a bad effect", "[schema][linux]") {
    const Effects effects{
        R"({"lifetime": 1})",
        R"({"burst": -1})",
        R"({"burst": 1, "lifetime": [-1, 1]})",
        R"({"burst": 1, "alpha": 2})",
        R"({"burst": 1, "priority": 10})",
        R"({"burst": 1, "blend": "add"})",
        R"({"burst": 1, "size": [1, 2, 3, 4]})",
        R"({"burst": 1, "size": [1, -2, 3]})",
        R"({"burst": 1, "attached": "yes"})",
        R"({"burst": 1, "model": {"type": "ring", "inner": 1}})",
        R"({"burst": 1, "model": {"type": "sphere", "segments": 129}})",
        R"({"burst": 1, "model": {"type": "torus"}})",
        R"({"burst": 1, "shape": {"type": "mesh"}})",
        R"({"burst": 1, "size": {}})",
        R"({"burst": 1, "color": "red"})",
        R"({"burst": 1, "size": {"curve": [0, 1]}})",
        R"({"burst": 1, "size": {"over_life": {"end": 1}}})",
        R"({"burst": 1, "size": {"pulse": 1, "ease": "in_sine"}})",
        R"({"burst": 1, "velocity": [0, 1]})",
        R"({"burst": 1, "shape": {"type": "box", "radius": 1}})",
        R"({"trail": {"spacing": 0}})",
        R"({"beam": {"segments": 0}})",
        R"({"burst": 1, "toward_target": 2})",
        R"({"burst": 1, "collision": {"type": "stop", "restitution": 1}})",
        R"({"emitters": ["smoke"], "size": 1})",
        R"({"burst": 1, "sound": ""})",
        R"({"burst": 1, "sub_emitters": [{"on": "death"}]})",
        R"({"burst": 1, "sub_emitters": [{"on": "death", "sound": "pop", "align": true}]})",
        R"({"burst": 1, "sub_emitters": [{"on": "death", "sound": "pop", "min_speed": 1}]})",
        R"({"burst": 1, "collision": "stop", "sub_emitters": [{"on": "birth", "sound": "a", "surface": "b"}]})",
        R"({"emitters": [{"burst": 1, "lifetme": 1}]})",
        R"({"burst": 1, "sub_emitters": [{"on": "death", "rate": 1, "effect": "smoke"}]})"};
    CHECK(misfits(effects) == effects);
    for (const std::string& effect : effects) {
        INFO(effect);
        CHECK(import_fault(effect) != "no error");
    }
}

// Particles' meshes, built in and from files, as a viewer decodes them.
#include "shared/simulation/text/limits.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// The mesh of a particle whose size is 1.
struct DrawnModel {
    Material material;
    double scale = 1;

    explicit DrawnModel(const std::string& model, std::map<std::string, std::string> files = {}) {
        files["e"] = R"({"burst": 1, "size": 1, "model": )" + model + "}";
        Playing playing(files, R"({"tick":0,"op":"emit","effect":"e"})");
        scale = playing.at(0).at(0).size[1];
        material = playing.simulation().pools()[0]->part().material;
    }

    [[nodiscard]] std::size_t corners() const { return material.model->size(); }
    [[nodiscard]] Double3 point(std::size_t i) const {
        return Double3::of(material.model->at(i).position) * scale;
    }
    [[nodiscard]] Double3 normal(std::size_t i) const {
        return Double3::of(material.attributes->normals.at(i));
    }
    [[nodiscard]] std::array<float, 2> uv(std::size_t i) const { return material.attributes->uvs.at(i); }

    /// Of the triangle that begins at `i`, along its normal.
    [[nodiscard]] Double3 area(std::size_t i) const {
        return cross(point(i + 1) - point(i), point(i + 2) - point(i)) * 0.5;
    }
};

double model_gap(const Double3& a, const Double3& b) {
    return std::sqrt(dot(a - b, a - b));
}

DrawnModel obj_model(const std::string& text, const std::string& model = R"("m.obj")") {
    return DrawnModel(model, {{"m.obj", text}});
}

const std::string obj_rectangle = "v 0 0 0 1 0 0\r\nv 4 0 0\r\nv 4 2 0\r\nv 0 2 0\r\n";

} // namespace

TEST_CASE("Each built-in mesh has its area, faces outwards, and shows a texture the right way round",
          "[meshes]") {
    constexpr double pi = std::numbers::pi;
    const auto [fields, expected] = GENERATE_COPY(table<std::string, double>(
        {{R"("ring", "inner": 0.6, "arc": 90)", pi / 16 * (1 - 0.36)},
         {R"("ring", "inner": 0)", pi / 4},
         {R"("cylinder")", pi},
         {R"("cylinder", "top": 0.5, "caps": true)", pi * 0.75 * std::hypot(1, 0.25) + pi / 4 + pi / 16},
         {R"("cone")", pi / 2 * std::hypot(1, 0.5)},
         {R"("sphere")", pi},
         {R"("sphere", "arc": 180)", pi / 2}}));
    CAPTURE(fields);
    const DrawnModel model(R"({"segments": 48, "type": )" + fields + "}");
    double area = 0;
    std::size_t faults = 0;
    for (std::size_t i = 0; i < model.corners(); i += 3) {
        const double own = model_gap(model.area(i), {});
        const auto along = [&](std::size_t corner, std::size_t axis) {
            return model.uv(i + corner)[axis] - model.uv(i)[axis];
        };
        area += own;
        faults +=
            dot(model.area(i), model.normal(i)) > 0.99 * own && dot(model.normal(i), model.point(i)) >= 0 ? 0
                                                                                                          : 1;
        faults += along(1, 0) * along(2, 1) > along(1, 1) * along(2, 0) ? 1 : 0; // v runs down
    }
    CHECK(area == Approx(expected).epsilon(0.005));
    CHECK(faults == 0);
}

TEST_CASE("A ring keeps its centre, with u round its arc and v from its outer rim", "[meshes]") {
    const DrawnModel ring(
        R"({"type": "ring", "inner": 0.6, "arc": 160, "segments": 8, "offset": [0, 2, 0]})");
    for (std::size_t i = 0; i < ring.corners(); ++i) {
        const double angle = (ring.uv(i)[0] - 0.5) * 160 * std::numbers::pi / 180;
        const double radius = 0.5 - 0.2 * ring.uv(i)[1];
        CHECK(model_gap(ring.point(i), {radius * std::sin(angle), 2, -radius * std::cos(angle)}) < 1e-5);
    }
}

TEST_CASE("An OBJ file gives colours, uvs and normals, fitted or in its own units", "[meshes]") {
    const std::string text = obj_rectangle + "vt 0.25 0\nvt 2 0.75\nvn 0 3 4\nf 1/1/1 2/-1/1 3//1 -1/2\r\n";
    const DrawnModel fitted = obj_model(text);
    REQUIRE(fitted.corners() == 6);
    CHECK(fitted.material.model->at(0) == Vertex{{-0.5F, -0.25F, 0}, {255, 0, 0, 255}});
    CHECK(fitted.material.model->at(5) == Vertex{{-0.5F, 0.25F, 0}});
    CHECK((fitted.uv(0) == std::array{0.25F, 1.0F} && fitted.uv(1) == std::array{2.0F, 0.25F}));
    CHECK(model_gap(fitted.normal(0), {0, 0.6, 0.8}) < 1e-6);
    CHECK(fitted.normal(5) == Double3{0, 0, 1});
    CHECK(obj_model(text, R"({"type": "file", "path": "m.obj", "fit": false})").point(2) == Double3{4, 2, 0});
    CHECK(obj_model(obj_rectangle + "f 1 2 3").material.attributes == nullptr);
}

TEST_CASE("The faulty OBJ files that release 0.1 took still load", "[meshes]") {
    for (const std::string& lines :
         Names{"f 1 2\nf\nf 1 2 3", "vn nan nan nan\nvt x\nf 1/9/1 2/1/9 3/x", "f 1/1/1/1 2 3",
               "mtllib C:\\\nf 1 2 3", "v 1e20 0 0\nf 1 2 5", std::string("f 1 2 3\n\0\0", 10)}) {
        CAPTURE(lines);
        CHECK(obj_model(obj_rectangle + lines).corners() == 3);
    }
    std::string face = "f";
    for (std::size_t i = 0; i <= limits::polygon_corners; ++i) {
        face += fmt::format(" {}", i % 4 + 1);
    }
    CHECK(obj_model(obj_rectangle + face).corners() == 3 * (limits::polygon_corners - 1));
}

TEST_CASE("A glTF file gives colours, uvs and normals, which its nodes turn", "[meshes]") {
    GltfSample sample;
    sample.buffer += raw_numbers<float>({0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F, 0.6F, 0, 0.8F}) +
                     raw_numbers<std::uint8_t>({0, 255, 51, 102, 255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    sample.members["bufferViews"] = R"([{"buffer": 0, "byteLength": 124}])";
    const std::string accessors = R"([{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
        {"bufferView": 0, "byteOffset": 48, "componentType": 5123, "count": 6, "type": "SCALAR"},
        {"bufferView": 0, "byteOffset": 60, "componentType": 5126, "count": 4, "type": "VEC3"},
        {"bufferView": 0, "byteOffset": 108, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"},
        {"bufferView": 0, "byteOffset": 108, "componentType": 5121, "normalized": true, "type": "VEC2", "count": )";
    sample.members["accessors"] = accessors + "4}]";
    sample.members["meshes"] =
        R"([{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 2, "COLOR_0": 3, "TEXCOORD_0": 4}, "indices": 1}]}])";
    sample.members["nodes"] = R"([{"mesh": 0, "scale": [-0.75, 1, 1]}])";
    for (const DrawnModel& model :
         {DrawnModel(R"("m.glb")", {{"m.glb", sample.glb()}}),
          DrawnModel(R"("m.gltf")", {{"m.gltf", sample.json("m.bin")}, {"m.bin", sample.buffer}})}) {
        REQUIRE(model.corners() == 6);
        CHECK(model_gap(model.point(0), {0.5, -1.0 / 3, 0}) < 1e-6);
        CHECK(model_gap(model.normal(0), {-std::sqrt(0.5), 0, std::sqrt(0.5)}) < 1e-6);
        CHECK(model.area(0).z > 0);
        CHECK(model.uv(0) == std::array{0.0F, 1.0F});
        CHECK(model.material.model->at(0).color == Tint{0, 255, 124, 102}); // a linear 0.2 is 0.485 in sRGB
    }
    sample.members["accessors"] = accessors + "3}]";
    CHECK_THAT(error_of([&] {
                   const DrawnModel model(R"("m.glb")", {{"m.glb", sample.glb()}});
               }),
               Contains("m.glb") && Contains("TEXCOORD_0 has fewer elements"));
}

TEST_CASE("A mesh that cannot be used is refused with its place and the cause", "[meshes]") {
    CHECK_THAT(error_of([] { obj_model("v 0 0 0\nf 1 2 3"); }),
               Contains("m.obj:2: there is no vertex \"2\""));
    CHECK_THAT(error_of([] { obj_model(obj_rectangle); }), Contains("it has no faces"));
    std::string crowded = obj_rectangle;
    for (std::size_t i = 0; i <= limits::model_triangles; ++i) {
        crowded += "f 1 2 3\n";
    }
    CHECK_THAT(error_of([&] { obj_model(crowded); }), Contains("16384 triangles at most"));
    CHECK_THAT(error_of([] { obj_model("", R"("torus")"); }), Contains(R"("ring", "cylinder")"));
    CHECK_THAT(error_of([] { obj_model("", R"({"type": "cone", "bottom": 0})"); }),
               Contains("cannot both be 0"));
    CHECK_THAT(error_of([] { obj_model("", R"({"type": "cube", "offset": [1e38, 0, 0]})"); }),
               Contains("within 500000 blocks"));
}

TEST_CASE("A mesh's offset changes no tail's width, and no ball of occlusion", "[meshes]") {
    const std::string standing =
        R"({"burst": 1, "size": 3, "model": {"type": "cube", "offset": [0, 0.5, 0]}, )";
    Playing playing(standing + R"("tail": {"width": 0.5}})");
    const float height = playing.at(0).at(0).size[1];
    CHECK(height * playing.simulation().pools()[0]->part().tail.value().width[0] == 1.5F);
    CHECK_THAT(error_of([&] { Playing(standing + R"("occlusion": 1})"); }),
               Catch::Contains(R"(cannot have "occlusion")"));
}

TEST_CASE("A range of sizes is one draw for all sides, even if a phase gives three", "[meshes]") {
    Playing playing(
        R"({"burst": 5, "model": "cube", "size": [0.1, 0.5], "phases": [{"for": 0.2}, {"size": [1, 2, 3]}]})");
    const std::vector<Particle> early = playing.at(0);
    CHECK(early.at(0).size != early.at(1).size);
    for (const Particle& cube : early) {
        CHECK((cube.size[0] == cube.size[1] && cube.size[0] == cube.depth));
    }
    const Particle later = playing.at(10).at(0);
    CHECK((later.size == std::array{1.0F, 2.0F} && later.depth == 3));
}

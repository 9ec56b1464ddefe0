#include "shared/effects/assets/image.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/file.hpp"
#include "sparkwire/sprite.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;

namespace {

/// Its texture is linked, and is red, green, blue and white from the top left.
class PaintedModel {
public:
    explicit PaintedModel(const std::string& elements,
                          const std::string& link = R"("relative_path": "skins/skin.png")") {
        folder.write("m/skins/skin.png", as_text(png));
        file = folder.write("m/m.bbmodel", R"({"meta": {"format_version": "5.0"}, "textures": [{)" + link +
                                               R"(}], "elements": [)" + elements + "]}");
    }

    /// As a viewer has it.
    [[nodiscard]] std::pair<Figure, std::vector<Asset>> figure() const {
        const LoadedEffect loaded = Catalogue({file}, 20).model_effect("m", {});
        return {*loaded.effect->parts[0].figure, loaded.textures};
    }

    const Bytes png =
        encode_png({2, 2, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255}});
    const test::Folder folder;
    std::string file;
};

using DrawnCorners = std::set<std::array<long, 3>>;

/// In the model's units.
DrawnCorners corners_of_face(const CubeFace& face) {
    DrawnCorners corners;
    for (const float x : {-0.5F, 0.5F}) {
        for (const float y : {-0.5F, 0.5F}) {
            const Float3 at = Sprite{face.middle, {face.across, face.up, face.twist}}.on_quad(x, y);
            corners.insert({std::lround(at[0] * 16), std::lround(at[1] * 16), std::lround(at[2] * 16)});
        }
    }
    return corners;
}

const std::string painted_cube =
    R"("from": [0, 0, 0], "to": [16, 16, 16], "faces": {"north": {"uv": [0, 0, 16, 16]}})";

const std::string painted_mesh =
    R"({"type": "mesh", "uuid": "m", "origin": [0, 0, 4], "rotation": [90, 0, 90],
    "vertices": {"a": [0, 0, 0], "b": [8, 0, 0], "c": [0, 8, 0], "d": [6, 12, 0]},
    "faces": {"quad": {"vertices": ["a", "b", "c", "d"], "uv": {"a": [0, 16], "b": [16, 16], "c": [0, 0], "d": [16, 0]}},
              "triangle": {"vertices": ["a", "b", "c"], "uv": {"a": [1, 1], "b": [15, 3], "c": [3, 15]}},
              "edge": {"vertices": ["a", "b"]}}})";

} // namespace

TEST_CASE("A model's texture can be a file in its folder", "[model]") {
    for (const char* link :
         {R"("relative_path": "skins/skin.png")", R"("relative_path": "..\\skins\\skin.png")"}) {
        const PaintedModel model("{" + painted_cube + "}", link);
        CHECK(*model.figure().second.at(0).bytes == model.png);
    }
    const PaintedModel straying("{" + painted_cube + "}", R"("relative_path": "../outside.png")");
    straying.folder.write("outside.png", as_text(straying.png));
    CHECK(straying.figure().second.empty());
}

TEST_CASE("A model can hold its texture as a JPEG", "[model][linux]") {
    const PaintedModel linked("");
    const std::string jpeg = linked.folder.path("skin.jpg");
    REQUIRE(test::run({"ffmpeg", "-i", linked.folder.path("m/skins/skin.png"), jpeg}).status == 0);
    const PaintedModel model("{" + painted_cube + "}", R"("source": "data:image/jpeg;base64,)" +
                                                           to_base64(read_file(jpeg, 1 << 20)) + "\"");
    CHECK(decode_png(*model.figure().second.at(0).bytes).width == 2);
}

TEST_CASE("A mesh's faces are drawn with their own corners and parts of the texture", "[model]") {
    const auto [figure, textures] = PaintedModel(painted_mesh).figure();
    REQUIRE(figure.cube_faces.size() == 2);
    // It turns about z first, so x becomes z, and y becomes -x.
    CHECK(corners_of_face(figure.cube_faces[0]) ==
          DrawnCorners{{0, 0, 4}, {0, 0, 12}, {-8, 0, 4}, {-12, 0, 10}});
    CHECK(figure.cube_faces[0].texture == 0);
    const CubeFace& triangle = figure.cube_faces[1];
    CHECK(corners_of_face(triangle) == DrawnCorners{{0, 0, 4}, {0, 0, 12}, {-8, 0, 4}, {-4, 0, 8}});
    const Image atlas = decode_png(*textures.at(triangle.texture.value()).bytes);
    const auto color_at = [&](float right, float down) {
        const auto x = static_cast<std::size_t>((triangle.uv[0] + triangle.uv[2] * right) *
                                                static_cast<float>(atlas.width));
        const auto y = static_cast<std::size_t>((triangle.uv[1] + triangle.uv[3] * down) *
                                                static_cast<float>(atlas.height));
        const std::span pixel = std::span(atlas.pixels).subspan(4 * (y * atlas.width + x), 3);
        return Bytes(pixel.begin(), pixel.end());
    };
    CHECK(color_at(0.05F, 0.95F) == Bytes{255, 0, 0});
    CHECK(color_at(0.9F, 0.95F) == Bytes{0, 255, 0});
    CHECK(color_at(0.05F, 0.1F) == Bytes{0, 0, 255});
}

TEST_CASE("A turned cube with rescale spans what it did before", "[model]") {
    const CubeFace face = PaintedModel(R"({"rescale": true, "rotation": [0, 45, 0], )" + painted_cube + "}")
                              .figure()
                              .first.cube_faces.at(0);
    CHECK(std::abs(face.across[0]) == Approx(1));
    CHECK(std::abs(face.across[2]) == Approx(1));
    CHECK(face.up[1] == Approx(1));
}

TEST_CASE("Visibility decides what is drawn, and the export flag what is exported", "[model][export]") {
    const PaintedModel model(R"({"uuid": "1", "visibility": false, "inflate": 1, )" + painted_cube +
                             R"(}, {"uuid": "2", "export": false, )" + painted_cube + "}, " + painted_mesh);
    const Figure figure = model.figure().first;
    REQUIRE(figure.cube_faces.size() == 3);
    CHECK(figure.cube_faces[0].up[1] == 1);
    REQUIRE(test::run({"sparkwire", "export", model.file, "-o", model.folder.path("out")}).status == 0);
    const Figure exported =
        *Catalogue({model.folder.path("out")}, 20).model_effect("m", {}).effect->parts[0].figure;
    REQUIRE(exported.cube_faces.size() == 3);
    CHECK(exported.cube_faces[0].up[1] == 18.0F / 16);
    CHECK(corners_of_face(exported.cube_faces[1]) == corners_of_face(figure.cube_faces[1]));
    CHECK(exported.cube_faces[1].uv == figure.cube_faces[1].uv);
}

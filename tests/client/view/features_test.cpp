// What a host is given for the looks that it cannot draw, and the order of a crowd of glows.
#include "client/view/draw/list_maker.hpp"
#include "sparkwire/viewer.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/seeded_random.hpp"

#include <catch2/catch.hpp>

#include <set>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// One particle with these fields, as it is listed for a host.
struct ListedLook {
    explicit ListedLook(const std::string& fields, const DrawSettings& settings = {})
        : scene({{"e", R"({"burst": 1, )" + fields + "}"}}, R"({"tick":0,"op":"emit","effect":"e"})"),
          viewer(scene.script(), {.effects = {scene.folder().path()}}) {
        viewer.settle(0);
        list = &viewer.draw_list({.eye = {0, 1, 4}}, 1, settings);
    }

    [[nodiscard]] const Sprite& sprite() const {
        REQUIRE(list->sprites().size() == 1);
        return list->sprites()[0];
    }
    [[nodiscard]] const Material& material() const { return list->materials()[sprite().material]; }

    Scene scene;
    Viewer viewer;
    const DrawList* list = nullptr;
};

} // namespace

TEST_CASE("A host that asks for no features is given nothing that it would draw wrongly", "[draw]") {
    for (const char* fields : {R"("blend": "multiply")", R"("blend": "subtract")", R"("distortion": 0.2)"}) {
        const ListedLook plain(fields);
        CHECK((plain.list->sprites().empty() && plain.list->materials().empty() &&
               plain.list->statistics().culled == 1));
        CHECK(ListedLook(fields, {.features = DrawFeatures::all()}).list->sprites().size() == 1);
    }
    const ListedLook decal(R"("decal": true, "size": 2)");
    CHECK((!decal.material().is_decal() && decal.list->batches()[0].pass == DrawPass::alpha));
    CHECK(decal.sprite().axes == std::array<Float3, 3>{{{2, 0, 0}, {0, 0, -2}, {0, 0, 0}}});
    CHECK(decal.sprite().position[1] == -1 + 1.0F / 128);

    CHECK(ListedLook(R"("dissolve": 0.8)").sprite().color[3] == 51);
    CHECK(ListedLook(R"("rim": {"center_alpha": 0, "edge_alpha": 0.4})").sprite().color[3] == 51);
    CHECK(ListedLook(R"("dissolve": 0.75, "size": 2, "blend": "cutout")").sprite().axes[0] ==
          Float3{0.5, 0, 0});
    const ListedLook ramp(R"("ramp": ["#ff0000", "#0000ff"])");
    CHECK((ramp.sprite().color == Tint{127, 0, 127, 255} && !ramp.material().ramp));

    const ListedLook ring(R"("model": "ring", "texture": "dot")");
    CHECK((ring.material().model && !ring.material().texture));
    CHECK((ring.sprite().color[3] > 30 &&
           ring.sprite().color[3] < 160)); // a dot covers about a third of its square
}

TEST_CASE("A host's own shader is given each particle's values, between ticks too", "[draw]") {
    ListedLook look(R"("custom": ["v.particle_age * 20", 7], "emissive": 3)");
    look.viewer.seek(2.5);
    const DrawList& list = look.viewer.draw_list({.eye = {0, 0, 4}}, 1);
    REQUIRE((list.details().size() == 1 && list.materials()[0].has_details));
    CHECK(list.details()[0].custom[0] == Approx(2.5));
    CHECK((list.details()[0].custom[1] == 7 && list.details()[0].emissive == 3));
    CHECK(ListedLook(R"("size": 1)").list->details().empty());
}

TEST_CASE("Glows are drawn in order among what covers them, however many there are", "[draw]") {
    const std::size_t count = GENERATE(100, 20'000);
    const double nearest_smoke = GENERATE(5, -0.2); // the eye may be inside a puff
    SeededRandom random(7);
    ListMaker list;
    list.begin({}, 1);
    for (const auto& [blend, nearest, farthest] :
         {std::tuple(Blend::additive, 1.0, 40), {Blend::alpha, nearest_smoke, 30}}) {
        std::vector<Particle> crowd(count, {.size = {2, 2}, .color = {1, 1, 1, 1}});
        for (Particle& particle : crowd) {
            particle.position[2] = -random.between(nearest, farthest);
        }
        list.add({.blend = blend}, crowd);
    }
    list.finish();
    REQUIRE((list.batches().size() == 1 && list.order().size() == 2 * count));
    CHECK(std::set(list.order().begin(), list.order().end()).size() == 2 * count);
    // For each blend, the least depth that has been drawn. A crowd is sorted to within a 500th.
    std::array<float, 2> nearest{INFINITY, INFINITY};
    const float slack = count > 2048 ? 1.002F : 1;
    std::size_t misplaced = 0;
    for (const std::uint32_t index : list.order()) {
        const Sprite& sprite = list.sprites()[index];
        const float depth = -sprite.position[2];
        misplaced += depth > nearest[1] * (sprite.material == 0 ? slack : 1) ||
                             (sprite.material == 1 && depth > nearest[0] * slack)
                         ? 1
                         : 0;
        nearest[sprite.material] = std::min(nearest[sprite.material], depth);
    }
    CHECK(misplaced == 0);
}

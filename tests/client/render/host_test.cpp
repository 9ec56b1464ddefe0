// What a game that takes the renderer relies on.
#include "client/render/painter.hpp"
#include "sparkwire/viewer.hpp"
#include "tests/client/render/render_fixture.hpp"
#include "tests/support/allocations.hpp"

#include <epoxy/gl.h>
#include <fmt/core.h>

#include <new>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// A sample of a game's state, each part of which the renderer needs otherwise.
std::vector<GLint> host_state() {
    std::vector<GLint> state;
    const auto note = [&](GLenum name) {
        std::array<GLint, 4> values{};
        glGetIntegerv(name, values.data());
        state.insert(state.end(), values.begin(), values.end());
    };
    for (const GLenum name : {GL_CURRENT_PROGRAM,
                              GL_VERTEX_ARRAY_BINDING,
                              GL_ARRAY_BUFFER_BINDING,
                              GL_TEXTURE_BUFFER,
                              GL_PIXEL_UNPACK_BUFFER_BINDING,
                              GL_DRAW_FRAMEBUFFER_BINDING,
                              GL_READ_FRAMEBUFFER_BINDING,
                              GL_ACTIVE_TEXTURE,
                              GL_VIEWPORT,
                              GL_BLEND,
                              GL_BLEND_SRC_RGB,
                              GL_BLEND_DST_ALPHA,
                              GL_BLEND_EQUATION_RGB,
                              GL_DEPTH_TEST,
                              GL_DEPTH_FUNC,
                              GL_DEPTH_WRITEMASK,
                              GL_CULL_FACE,
                              GL_FRONT_FACE,
                              GL_SCISSOR_TEST,
                              GL_COLOR_WRITEMASK,
                              GL_POLYGON_MODE,
                              GL_UNPACK_ROW_LENGTH,
                              GL_RASTERIZER_DISCARD}) {
        note(name);
    }
    for (GLenum unit = 0; unit < 6; ++unit) {
        glActiveTexture(GL_TEXTURE0 + unit);
        note(GL_TEXTURE_BINDING_2D);
        note(GL_TEXTURE_BINDING_BUFFER);
        note(GL_SAMPLER_BINDING);
    }
    return state;
}

} // namespace

TEST_CASE_METHOD(RenderFixture,
                 "the renderer draws into a game's framebuffer whatever its state, and restores that",
                 "[render]") {
    GLint framebuffer = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    target.framebuffer = framebuffer;
    const gl::Object other(gl::Kind::framebuffer);
    const gl::Object buffer(gl::Kind::buffer);
    const gl::Object image(gl::Kind::texture);
    const gl::Object sampler(gl::Kind::sampler);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, other.name());
    glBindBuffer(GL_ARRAY_BUFFER, buffer.name());
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.name());
    glBindTexture(GL_TEXTURE_2D, image.name());
    glBindSampler(0, sampler.name());
    glViewport(1, 2, 3, 4);
    glScissor(0, 0, 1, 1);
    for (const GLenum on : {GL_SCISSOR_TEST, GL_CULL_FACE, GL_RASTERIZER_DISCARD}) {
        glEnable(on);
    }
    glFrontFace(GL_CW);
    glBlendFunc(GL_DST_COLOR, GL_ONE);
    glBlendEquation(GL_MAX);
    glDepthFunc(GL_GREATER);
    glDepthMask(GL_FALSE);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 77);
    glActiveTexture(GL_TEXTURE5);

    const std::vector<GLint> before = host_state();
    draw({{{.blend = Blend::opaque}, quad({0, 0, 1, 1}, -1)},
          {{.texture = quarters(), .softness = 2, .shadows = true}, quad()}});
    CHECK(host_state() == before);
    CHECK(glGetError() == GL_NO_ERROR);
    CHECK(at(-1, 1)[0] == Approx(128).margin(2));
}

TEST_CASE_METHOD(RenderFixture, "a game's depth hides sprites, and its depth texture softens them",
                 "[render]") {
    // With the near plane at 1 and the far one at 9, a depth of d is stored as 9 (d - 1) / 8 d.
    view.nearest = 1;
    view.farthest = 9;
    glClearDepth(0.9); // 5 blocks
    glClear(GL_DEPTH_BUFFER_BIT);
    const gl::Object depth(gl::Kind::texture);
    const std::vector<float> wall(std::size_t{side} * side, 0.875F); // 4.5 blocks
    glBindTexture(GL_TEXTURE_2D, depth.name());
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, side, side, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                 wall.data());
    target.depth_texture = GENERATE(false, true) ? depth.name() : 0;
    draw({{{.softness = 2}, quad({1, 0, 0, 1})}, {{}, quad({0, 1, 0, 1}, -1.1)}});
    CHECK_THAT(at(0, 0), close_to({target.depth_texture != 0 ? 64 : 128, 0, 0}));
}

TEST_CASE("1,000 emitters of four textures take one draw call if they are solid, and one if not",
          "[render]") {
    std::map<std::string, std::string> effects;
    std::string script;
    const std::array textures{"puff", "dot", "star", "glow"};
    const std::array blends{"alpha", "alpha", "alpha", "additive", "cutout"};
    for (int i = 0; i < 1000; ++i) {
        effects[fmt::format("e{}", i % 20)] = fmt::format(
            R"({{"rate": 20, "velocity": {{"spread": 3}}, "texture": "{}", "blend": "{}", "facing": "{}"}})",
            textures[i % 4], blends[i % 5], i % 20 < 10 ? "camera" : "velocity");
        script += fmt::format(R"({{"tick":0,"op":"start","id":{},"effect":"e{}","at":[{},{},{}]}})"
                              "\n",
                              i + 1, i % 20, i % 10, i / 10 % 10, i / 100);
    }
    Playing playing(effects, script);
    const std::size_t alive = playing.at(4).size();
    REQUIRE(playing.simulation().emitter_count() == 1000);
    const Offscreen offscreen(64, 64);
    Painter painter;
    painter.draw(playing.viewer(), OrbitCamera{.distance = 50}.view(), offscreen.viewport());
    CHECK((painter.statistics().submitted == alive && alive >= 4000));
    CHECK(painter.statistics().draw_calls == 2);
}

TEST_CASE("A steady frame allocates nothing in our code", "[render]") {
    const Scene scene(
        {{"e",
          R"({"rate": 400, "velocity": {"spread": 2}, "texture": "puff", "softness": 1, "material": "a tag too long to be kept in place",
        "emitters": [{"rate": 20, "ribbon": true, "velocity": [1, 1, 0], "light": 3, "blend": "additive"},
                     {"rate": 20, "model": "cube", "shadows": true, "attached": true}]})"}},
        R"({"tick":0,"op":"block","name":"air","light":0.5}
        {"tick":0,"op":"blocks","from":[-4,-1,-4],"to":[4,-1,4],"block":"grass"}
        {"tick":0,"op":"collider","id":"ball","sphere":1,"at":[2,1,0]}
        {"tick":0,"op":"collider","id":"ramp","vertices":[[0,0,0],[0,0,2],[-2,1,0]]}
        {"tick":0,"op":"start","id":"s","effect":"e"}
        {"tick":0,"op":"play","id":"m","model":"box"})");
    scene.folder().write(
        "box.bbmodel",
        R"({"meta": {"format_version": "4.10"}, "outliner": [{"uuid": "b", "name": "body", "children": ["c"]}],
        "elements": [{"uuid": "c", "from": [0, 0, 0], "to": [8, 8, 8], "faces": {"south": {"uv": [0, 0, 16, 16]}}}]})");
    Viewer viewer(scene.script(), {.effects = {scene.folder().path()}});
    const Offscreen offscreen(64, 64);
    OpenGlRenderer renderer(viewer);
    OrbitCamera camera{.distance = 12};
    std::size_t submitted = 0;
    const auto allocations_over = [&](double first, double last) {
        std::size_t total = 0;
        for (int frame = 0; first + frame * 0.375 < last; ++frame) {
            viewer.seek(first + frame * 0.375);
            camera.orbit(3, 0);
            const std::size_t before = allocations();
            const DrawList& list = viewer.draw_list(camera.view(), 1, {.blocks = true});
            renderer.draw(list, {offscreen.viewport()});
            submitted = list.statistics().submitted;
            total += allocations() - before;
        }
        return total;
    };
    CHECK(allocations_over(30, 34) > 0);
    CHECK(allocations_over(34, 46) == 0);
    CHECK(submitted > 400);
    CHECK(std::ranges::count(offscreen.picture().pixels, 0) < 64 * 64 * 3);
}

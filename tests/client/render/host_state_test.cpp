// The ways in which a game may have set OpenGL up.
#include "tests/client/render/effect_fixture.hpp"

#ifndef _WIN32
#include <epoxy/egl.h>
#endif

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// A game's own framebuffer, which is bound while it lives.
class HostFramebuffer {
public:
    HostFramebuffer(GLenum depth_format, int samples, std::size_t colors = 1)
        : shown_(gl::integer(GL_DRAW_FRAMEBUFFER_BINDING)) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
        const std::array<GLenum, 3> attachments{GL_DEPTH_ATTACHMENT, GL_COLOR_ATTACHMENT0,
                                                GL_COLOR_ATTACHMENT1};
        for (std::size_t i = 0; i <= colors; ++i) {
            glBindRenderbuffer(GL_RENDERBUFFER, buffers_[i].name());
            glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, i == 0 ? depth_format : GL_RGBA8, side,
                                             side);
            glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, buffers_[i].name());
        }
        glDrawBuffers(static_cast<GLsizei>(colors), &attachments[1]);
        glClearColor(0, 0, 0, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }

    /// Copies one of its pictures to the framebuffer that was bound before, and binds that.
    void present(GLenum attachment = GL_COLOR_ATTACHMENT0) const {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
        glReadBuffer(attachment);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, shown_);
        glBlitFramebuffer(0, 0, side, side, 0, 0, side, side, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glBindFramebuffer(GL_FRAMEBUFFER, shown_);
    }

private:
    static constexpr int side = RenderFixture::side;

    GLuint shown_;
    gl::Object framebuffer_{gl::Kind::framebuffer};
    std::array<gl::Object, 3> buffers_{gl::Object(gl::Kind::renderbuffer), gl::Object(gl::Kind::renderbuffer),
                                       gl::Object(gl::Kind::renderbuffer)};
};

/// A soft red quad one block in front of a wall that is 5 blocks from the eye, and a green one behind the
/// wall.
const Quads soft_and_hidden{{{.softness = 2}, quad({1, 0, 0, 1})}, {{}, quad({0, 1, 0, 1}, -1.1)}};

} // namespace

TEST_CASE_METHOD(RenderFixture, "Depth may be reversed, multisampled, and from 0 to 1 in clip space",
                 "[render]") {
    const auto [format, samples] = GENERATE(std::pair<GLenum, int>(GL_DEPTH_COMPONENT32F, 0),
                                            std::pair<GLenum, int>(GL_DEPTH24_STENCIL8, 4));
    const bool is_endless = GENERATE(false, true);
    target.reversed_depth = GENERATE(false, true);
    glClipControl(GL_LOWER_LEFT, GENERATE(GL_NEGATIVE_ONE_TO_ONE, GL_ZERO_TO_ONE));
    view.nearest = 1;
    view.farthest = is_endless ? INFINITY : 9;
    const double wall = is_endless ? 1 - 1.0 / 5 : 9.0 * (5 - 1) / (8 * 5);
    const HostFramebuffer host(format, samples);
    glClearDepth(target.reversed_depth ? 1 - wall : wall);
    glClear(GL_DEPTH_BUFFER_BIT);
    list.begin(view, 1);
    for (const auto& [material, particle] : soft_and_hidden) {
        list.add(material, {&particle, 1});
    }
    list.finish();
    renderer->draw(list, assets, target);
    CHECK(glGetError() == GL_NO_ERROR);
    host.present();
    take_picture();
    CHECK_THAT(at(0, 0), close_to({128, 0, 0}));
}

TEST_CASE_METHOD(RenderFixture, "A depth texture that is also attached is not read while it is drawn with",
                 "[render]") {
    view.nearest = 1;
    const gl::Object depth(gl::Kind::texture);
    glBindTexture(GL_TEXTURE_2D, depth.name());
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, side, side, 0, GL_DEPTH_COMPONENT, GL_FLOAT,
                 nullptr);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth.name(), 0);
    glClearDepth(1 - 1.0 / 5);
    glClear(GL_DEPTH_BUFFER_BIT);
    target.depth_texture = depth.name();
    draw(soft_and_hidden);
    CHECK_THAT(at(0, 0), close_to({128, 0, 0}));

    SceneCopy copy;
    REQUIRE(copy.bind_depth(gl::integer(GL_DRAW_FRAMEBUFFER_BINDING), target.viewport, depth.name()));
    CHECK(gl::integer(GL_TEXTURE_BINDING_2D) != static_cast<int>(depth.name()));
}

TEST_CASE_METHOD(RenderFixture, "A game's other draw buffers keep their pixels, blending and masks",
                 "[render]") {
    const HostFramebuffer host(GL_DEPTH_COMPONENT24, 0, 2);
    constexpr std::array<float, 4> normals{0, 0, 1, 1};
    glClearBufferfv(GL_COLOR, 1, normals.data());
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnablei(GL_BLEND, 1);
    glBlendFunci(1, GL_DST_COLOR, GL_ZERO);
    glBlendEquationi(1, GL_MAX);
    glColorMaski(1, GL_FALSE, GL_TRUE, GL_TRUE, GL_TRUE);
    glEnable(GL_CLIP_DISTANCE3);
    draw({{{}, quad({1, 0, 0, 1})}});
    CHECK(at(0, 0) == red);
    const auto of_second = [](GLenum name) {
        std::array<GLint, 4> values{};
        glGetIntegeri_v(name, 1, values.data());
        return values[0];
    };
    CHECK((glIsEnabledi(GL_BLEND, 1) && !glIsEnabledi(GL_BLEND, 0) && glIsEnabled(GL_CLIP_DISTANCE3)));
    CHECK((of_second(GL_BLEND_SRC_RGB) == GL_DST_COLOR && of_second(GL_BLEND_EQUATION_RGB) == GL_MAX));
    CHECK(of_second(GL_COLOR_WRITEMASK) == GL_FALSE);
    host.present(GL_COLOR_ATTACHMENT1);
    take_picture();
    CHECK(at(0, 0) == blue);
}

#ifndef _WIN32 // it makes a context with EGL
TEST_CASE("Fire is drawn in a compatibility context that has left the alpha test on", "[render]") {
    const Offscreen offscreen(1, 1); // which finds the display
    EGLDisplay display = eglGetCurrentDisplay();
    EGLContext core = eglGetCurrentContext();
    constexpr std::array<EGLint, 7> wanted{EGL_CONTEXT_MAJOR_VERSION,
                                           3,
                                           EGL_CONTEXT_MINOR_VERSION,
                                           3,
                                           EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                           EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
                                           EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted.data());
    REQUIRE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE);
    {
        gl::Canvas canvas;
        canvas.bind(1, 1, GL_RGBA8);
        glClear(GL_COLOR_BUFFER_BIT);
        glEnable(GL_ALPHA_TEST);
        glAlphaFunc(GL_GREATER, 0.1F);
        ListMaker list;
        list.begin({.eye = {0, 0, 4}}, 1);
        list.add({.blend = Blend::additive}, std::array{quad({1, 0, 0, 1})});
        list.finish();
        Renderer().draw(list, Assets(), {});
        CHECK((glIsEnabled(GL_ALPHA_TEST) && glGetError() == GL_NO_ERROR));
        std::array<std::uint8_t, 4> pixel{};
        glBindFramebuffer(GL_READ_FRAMEBUFFER, gl::integer(GL_DRAW_FRAMEBUFFER_BINDING));
        glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
        CHECK(pixel[0] == 255);
    }
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, core);
    eglDestroyContext(display, context);
}
#endif

#include "client/render/gl.hpp"

#include "client/render/gl_state.hpp"
#include "client/view/draw/vectors.hpp"
#include "shared/simulation/text/builtin_file.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"
#include "sparkwire/projection.hpp"

#include <epoxy/gl.h>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <tuple>

namespace sparkwire {
std::span<const BuiltinFile> shader_files(); // the build makes it from the folder `shaders`
} // namespace sparkwire

namespace sparkwire::gl {
namespace {

struct ObjectFunctions {
    PFNGLGENBUFFERSPROC create;
    PFNGLDELETEBUFFERSPROC destroy;
};

ObjectFunctions functions_for(Kind kind) {
    switch (kind) {
    case Kind::buffer:
        return {glGenBuffers, glDeleteBuffers};
    case Kind::vertex_array:
        return {glGenVertexArrays, glDeleteVertexArrays};
    case Kind::texture:
        return {glGenTextures, glDeleteTextures};
    case Kind::sampler:
        return {glGenSamplers, glDeleteSamplers};
    case Kind::renderbuffer:
        return {glGenRenderbuffers, glDeleteRenderbuffers};
    case Kind::framebuffer:
        return {glGenFramebuffers, glDeleteFramebuffers};
    case Kind::program:
        break;
    }
    return {[](GLsizei /*count*/, GLuint* name) { *name = glCreateProgram(); },
            [](GLsizei /*count*/, const GLuint* name) { glDeleteProgram(*name); }};
}

/// Where a texture of some format is attached, and how its texels would be given.
std::array<GLenum, 3> layout_of(int format) {
    switch (format) {
    case GL_RGBA8:
        return {GL_COLOR_ATTACHMENT0, GL_RGBA, GL_UNSIGNED_BYTE};
    case GL_RGBA16F:
        return {GL_COLOR_ATTACHMENT0, GL_RGBA, GL_HALF_FLOAT};
    case GL_DEPTH24_STENCIL8:
        return {GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8};
    case GL_DEPTH32F_STENCIL8:
        return {GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV};
    case GL_DEPTH_COMPONENT32F:
        return {GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT, GL_FLOAT};
    default:
        return {GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT};
    }
}

void attach(GLuint program, GLenum stage, const std::string& prelude, const std::string& source) {
    const GLuint shader = glCreateShader(stage);
    const char* version =
        epoxy_is_desktop_gl()
            ? "#version 330 core\n"
            : "#version 300 es\nprecision highp float; precision highp int; precision highp sampler2D;\n";
    const std::array<const char*, 4> pieces{
        version, stage == GL_VERTEX_SHADER ? "#define VERTEX_STAGE\n" : "", prelude.c_str(), source.c_str()};
    glShaderSource(shader, pieces.size(), pieces.data(), nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    GLint compiled = GL_FALSE;
    std::array<char, 1024> log{};
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glDeleteShader(shader); // takes effect when the program goes
    if (compiled == GL_FALSE) {
        throw Error("the OpenGL driver cannot compile a shader: " + printable(log.data()));
    }
}

} // namespace

Object::Object(Kind kind) : kind_(kind) {
    functions_for(kind_).create(1, &name_);
}

Object::~Object() {
    functions_for(kind_).destroy(1, &name_);
}

Shader::Shader(const std::string& vertex_source, const std::string& fragment_source,
               const std::string& prelude) {
    attach(program_.name(), GL_VERTEX_SHADER, prelude, vertex_source);
    attach(program_.name(), GL_FRAGMENT_SHADER, prelude, fragment_source);
    glLinkProgram(program_.name());
    GLint linked = GL_FALSE;
    glGetProgramiv(program_.name(), GL_LINK_STATUS, &linked);
    if (linked == GL_FALSE) {
        std::array<char, 1024> log{};
        glGetProgramInfoLog(program_.name(), log.size(), nullptr, log.data());
        throw Error("the OpenGL driver cannot link a shader: " + printable(log.data()));
    }
}

void Shader::use(const View& view, const Viewport& viewport) const {
    const glm::mat3 axes = as_matrix({view.right, view.up, view.back});
    use(viewport);
    glUniformMatrix3fv(uniform("view_axes"), 1, GL_FALSE, glm::value_ptr(axes));
    glUniformMatrix4fv(uniform("projection"), 1, GL_FALSE, projection_matrix(view, viewport.aspect()).data());
}

void Shader::use(const Viewport& viewport) const {
    glViewport(viewport.x, viewport.y, viewport.width, viewport.height);
    glUseProgram(program_.name());
}

int Shader::uniform(const char* name) const {
    return glGetUniformLocation(program_.name(), name);
}

std::string shader_source(std::initializer_list<std::string_view> names) {
    std::string text;
    for (const std::string_view name : names) {
        text += std::ranges::find(shader_files(), name, &BuiltinFile::path)->content;
    }
    return text;
}

void Canvas::bind(int width, int height, int format) {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer_.name());
    glBindTexture(GL_TEXTURE_2D, texture_.name());
    if (std::tie(width, height, format) == std::tie(area_.width, area_.height, format_)) {
        return;
    }
    area_ = {.width = width, .height = height};
    format_ = format;
    const auto [attachment, parts, type] = layout_of(format);
    glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, parts, type, nullptr);
    const GLint filter = attachment == GL_COLOR_ATTACHMENT0 ? GL_LINEAR : GL_NEAREST;
    set_filters(filter, filter);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_TEXTURE_2D, 0, 0);
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture_.name(), 0);
    const GLenum drawn = attachment == GL_COLOR_ATTACHMENT0 ? GL_COLOR_ATTACHMENT0 : GL_NONE;
    glDrawBuffers(1, &drawn);
    // OpenGL 3.3 calls a framebuffer incomplete if it is set to read from a buffer that it lacks.
    const GLuint read = integer(GL_READ_FRAMEBUFFER_BINDING);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_.name());
    glReadBuffer(drawn);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, read);
}

void set_filters(int when_smaller, int when_larger) {
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, when_smaller);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, when_larger);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

} // namespace sparkwire::gl

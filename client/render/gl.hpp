// Owners of OpenGL objects. Each must be made and destroyed while its context is current.
#pragma once

#include "sparkwire/camera.hpp"
#include "sparkwire/opengl.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

namespace sparkwire::gl {

enum class Kind { buffer, vertex_array, texture, sampler, renderbuffer, framebuffer, program };

class Object {
public:
    explicit Object(Kind kind);
    ~Object();
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;

    [[nodiscard]] unsigned name() const { return name_; }

private:
    Kind kind_;
    unsigned name_ = 0;
};

/// A vertex and a fragment shader, which learn of the view through two uniforms: `mat3 view_axes`, whose
/// columns are right, up and back, and `mat4 projection`.
class Shader {
public:
    /// Each source is compiled as GLSL 3.30 or GLSL ES 3.00, after `prelude`. Throws an Error with the
    /// driver's message if it rejects them.
    Shader(const std::string& vertex_source, const std::string& fragment_source,
           const std::string& prelude = {});

    /// Makes this the current program, drawing `view` into `viewport`.
    void use(const View& view, const Viewport& viewport) const;

    /// The same, for one that knows of no view.
    void use(const Viewport& viewport) const;

    /// The location of a uniform.
    [[nodiscard]] int uniform(const char* name) const;

private:
    Object program_{Kind::program};
};

/// The text of these files of the folder `shaders`, in turn.
std::string shader_source(std::initializer_list<std::string_view> names);

/// A texture that can be drawn or copied into.
class Canvas {
public:
    /// Makes it what is drawn into, and binds its texture to the active unit. What it holds is lost if its
    /// size or its format is new.
    void bind(int width, int height, int format);

    [[nodiscard]] unsigned texture() const { return texture_.name(); }
    [[nodiscard]] const Viewport& area() const { return area_; }

private:
    Object texture_{Kind::texture};
    Object framebuffer_{Kind::framebuffer};
    Viewport area_;
    int format_ = 0;
};

/// Filters the bound 2D texture with `when_smaller` and `when_larger`, and holds its edges.
void set_filters(int when_smaller, int when_larger);

} // namespace sparkwire::gl

// Text over the picture, through Dear ImGui. It draws on any context, with or without a window.
#pragma once

#include "client/render/viewport.hpp"

#include <span>
#include <string>
#include <vector>

struct ImGuiContext;

namespace sparkwire {

/// The colour of a value.
enum class Tone { plain, good, bad };

struct Row {
    std::string label;
    std::string value;
    Tone tone = Tone::plain;
};

struct Panel {
    std::string title;
    std::vector<Row> rows;
    Viewport within; ///< it sits in the top left corner of this
};

/// Needs a current OpenGL 3.3 context for all its life. There can be one at a time.
class Overlay {
public:
    Overlay();
    ~Overlay();
    Overlay(const Overlay&) = delete;
    Overlay& operator=(const Overlay&) = delete;

    /// Draws `panels` over `whole`, which is all of the bound framebuffer.
    void draw(std::span<const Panel> panels, const Viewport& whole);

private:
    ImGuiContext* context_;
};

} // namespace sparkwire

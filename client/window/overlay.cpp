#include "client/window/overlay.hpp"

#include "shared/text/error.hpp"

#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <algorithm>

namespace sparkwire {
namespace {

constexpr float inset = 12;       // pixels from the picture's edge, and from the panel's to its text
constexpr float column_gap = 16;  // pixels between a label and its value
constexpr float line_height = 17; // pixels

constexpr ImU32 paper = IM_COL32(8, 10, 18, 190);
constexpr ImU32 title_ink = IM_COL32(255, 200, 120, 255);
constexpr ImU32 label_ink = IM_COL32(140, 152, 178, 255);

ImU32 ink(Tone tone) {
    switch (tone) {
    case Tone::good:
        return IM_COL32(120, 230, 150, 255);
    case Tone::bad:
        return IM_COL32(255, 100, 90, 255);
    default:
        return IM_COL32(232, 236, 245, 255);
    }
}

float width_of(const std::string& text) {
    return ImGui::CalcTextSize(text.c_str()).x;
}

// An ImGui window learns its size a frame late, which would leave a single picture without its panels.
void draw_panel(const Panel& panel, const Viewport& whole) {
    float label_width = 0;
    float value_width = 0;
    for (const Row& row : panel.rows) {
        label_width = std::max(label_width, width_of(row.label) + column_gap);
        value_width = std::max(value_width, width_of(row.value));
    }
    const float width = std::max(width_of(panel.title), label_width + value_width) + 2 * inset;
    const float height =
        static_cast<float>(panel.rows.size()) * line_height + ImGui::GetFontSize() + 2 * inset;
    const float left = static_cast<float>(panel.within.x) + inset;
    const float top = static_cast<float>(whole.height - panel.within.y - panel.within.height) + inset;

    ImDrawList& canvas = *ImGui::GetBackgroundDrawList();
    canvas.AddRectFilled({left, top}, {left + width, top + height}, paper, inset / 2);
    ImVec2 pen(left + inset, top + inset);
    canvas.AddText(pen, title_ink, panel.title.c_str());
    for (const Row& row : panel.rows) {
        pen.y += line_height;
        canvas.AddText(pen, label_ink, row.label.c_str());
        canvas.AddText({pen.x + label_width, pen.y}, ink(row.tone), row.value.c_str());
    }
}

} // namespace

Overlay::Overlay() : context_(ImGui::CreateContext()) {
    ImGui::GetIO().IniFilename = nullptr;
    if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
        ImGui::DestroyContext(context_);
        throw Error("cannot draw text: Dear ImGui cannot load OpenGL");
    }
}

Overlay::~Overlay() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext(context_);
}

void Overlay::draw(std::span<const Panel> panels, const Viewport& whole) {
    ImGui::GetIO().DisplaySize = {static_cast<float>(whole.width), static_cast<float>(whole.height)};
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
    for (const Panel& panel : panels) {
        draw_panel(panel, whole);
    }
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

} // namespace sparkwire

#include "client/editor/panels/gui.hpp"

#include "client/editor/panels/widgets.hpp"
#include "shared/platform/this_process.hpp"
#include "sparkwire/error.hpp"

#include <imgui_impl_opengl3.h>

#include <cmath>
#include <filesystem>

namespace sparkwire {
namespace {

constexpr float font_pixels = 15;

constexpr std::array<std::pair<ImGuiKey, Key>, 16> editing_keys{{{ImGuiKey_Tab, Key::tab},
                                                                 {ImGuiKey_LeftArrow, Key::left},
                                                                 {ImGuiKey_RightArrow, Key::right},
                                                                 {ImGuiKey_UpArrow, Key::up},
                                                                 {ImGuiKey_DownArrow, Key::down},
                                                                 {ImGuiKey_Home, Key::home},
                                                                 {ImGuiKey_End, Key::end},
                                                                 {ImGuiKey_Delete, Key::erase},
                                                                 {ImGuiKey_Backspace, Key::backspace},
                                                                 {ImGuiKey_Enter, Key::enter},
                                                                 {ImGuiKey_Escape, Key::escape},
                                                                 {ImGuiKey_A, letter_key('A')},
                                                                 {ImGuiKey_C, letter_key('C')},
                                                                 {ImGuiKey_V, letter_key('V')},
                                                                 {ImGuiKey_X, letter_key('X')},
                                                                 {ImGuiKey_Z, letter_key('Z')}}};

// Keys became events in Dear ImGui 1.87, and Debian 12 has 1.86.
#if IMGUI_VERSION_NUM >= 18700
void set_key(ImGuiIO& io, ImGuiKey key, bool is_down) {
    io.AddKeyEvent(key, is_down);
}

void set_modifiers(ImGuiIO& io, bool control, bool shift) {
    io.AddKeyEvent(ImGuiMod_Ctrl, control);
    io.AddKeyEvent(ImGuiMod_Shift, shift);
    io.ConfigInputTrickleEventQueue = false; // an Input is already what one frame can take
}
#else
void set_key(ImGuiIO& io, ImGuiKey key, bool is_down) {
    io.KeyMap[key] = key;
    io.KeysDown[key] = is_down;
}

void set_modifiers(ImGuiIO& io, bool control, bool shift) {
    io.KeyCtrl = control;
    io.KeyShift = shift;
}
#endif

void load_font(ImFontAtlas& fonts, float scale) {
    static constexpr std::array<ImWchar, 3> latin_to_cyrillic{0x20, 0x52f, 0};
    for (const std::filesystem::path& file : font_files()) {
        if (std::error_code absent; std::filesystem::is_regular_file(file, absent)) {
            fonts.AddFontFromFileTTF(file.string().c_str(), std::round(font_pixels * scale), nullptr,
                                     latin_to_cyrillic.data());
            return;
        }
    }
    ImFontConfig config;
    config.SizePixels = std::round(13 * scale);
    fonts.AddFontDefault(&config);
}

void dress(ImGuiStyle& style, float scale) {
    style.WindowPadding = {10, 8};
    style.FramePadding = {6, 3};
    style.ItemSpacing = {6, 4};
    style.IndentSpacing = 10;
    style.ScrollbarSize = 10;
    style.GrabMinSize = 6;
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.PopupRounding = 3;
    style.ScaleAllSizes(scale);
    style.WindowMinSize = {1, 1};
    const auto paint = [&](ImU32 color, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) {
            style.Colors[part] = ImColor(color);
        }
    };
    paint(ink::text, {ImGuiCol_Text});
    paint(ink::label, {ImGuiCol_TextDisabled});
    paint(ink::paper, {ImGuiCol_WindowBg, ImGuiCol_PopupBg});
    paint(ink::well, {ImGuiCol_FrameBg, ImGuiCol_Separator});
    paint(IM_COL32(48, 56, 78, 255), {ImGuiCol_Button, ImGuiCol_FrameBgHovered, ImGuiCol_HeaderHovered});
    paint(IM_COL32(66, 78, 108, 255),
          {ImGuiCol_ButtonHovered, ImGuiCol_FrameBgActive, ImGuiCol_ScrollbarGrab});
    paint(ink::chosen, {ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_ButtonActive});
    paint(IM_COL32(132, 88, 42, 255), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
    paint(ink::accent, {ImGuiCol_CheckMark});
    paint(0, {ImGuiCol_ScrollbarBg});
}

} // namespace

Gui::Gui(float scale) : context_(ImGui::CreateContext()) {
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    load_font(*io.Fonts, scale);
    dress(ImGui::GetStyle(), scale);
    if (!ImGui_ImplOpenGL3_Init("#version 330 core")) {
        ImGui::DestroyContext(context_);
        throw Error("cannot draw text: Dear ImGui cannot load OpenGL");
    }
}

Gui::~Gui() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui::DestroyContext(context_);
}

void Gui::begin(const Input& input, const Viewport& whole) {
    ImGui::SetCurrentContext(context_);
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(whole.width), static_cast<float>(whole.height)};
    io.DeltaTime = std::max(static_cast<float>(input.elapsed.count()), 1e-4F);
    io.MousePos = {static_cast<float>(input.pointer.x), static_cast<float>(input.pointer.y)};
    io.MouseWheel = static_cast<float>(input.wheel);
    io.MouseDown[ImGuiMouseButton_Left] = input.buttons.contains(Button::left);
    set_modifiers(io, input.held.contains(Key::control), input.held.contains(Key::shift));
    // Keys are the editor's, except while text is being typed.
    for (const auto& [theirs, ours] : editing_keys) {
        set_key(io, theirs, io.WantTextInput && input.held.contains(ours));
    }
    for (const char32_t character : input.typed) {
        io.AddInputCharacter(character);
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
}

void Gui::end() {
    ImGui::SetCurrentContext(context_);
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

} // namespace sparkwire

#include "client/editor/window/display.hpp"

#include <windows.h>

#include <algorithm>

namespace sparkwire {

// Where there is no desktop, SFML gives a window without OpenGL, and does not abort.
std::optional<std::string> display_problem() {
    return std::nullopt;
}

float display_scale() {
    return std::clamp(static_cast<float>(GetDpiForSystem()) / USER_DEFAULT_SCREEN_DPI, 1.0F, 4.0F);
}

} // namespace sparkwire

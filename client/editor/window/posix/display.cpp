#include "client/editor/window/display.hpp"

#include "shared/simulation/text/number.hpp"
#include "shared/simulation/text/wording.hpp"

#include <X11/Xlib.h>

#include <algorithm>

namespace sparkwire {
namespace {

/// It stays open, since an X server resets, and refuses connections meanwhile, when its last client leaves.
Display* x_display() {
    static Display* const display = XOpenDisplay(nullptr);
    return display;
}

} // namespace

std::optional<std::string> display_problem() {
    const std::string_view name = XDisplayName(nullptr);
    if (name.empty()) {
        return "there is no display (DISPLAY is not set)";
    }
    if (x_display() == nullptr) {
        return "the display " + quote(name) + " cannot be opened";
    }
    return std::nullopt;
}

float display_scale() {
    constexpr float usual_dpi = 96;
    const char* dpi = display_problem() ? nullptr : XGetDefault(x_display(), "Xft", "dpi");
    return std::clamp(parse_number<float>(dpi != nullptr ? dpi : "").value_or(usual_dpi) / usual_dpi, 1.0F,
                      4.0F);
}

} // namespace sparkwire

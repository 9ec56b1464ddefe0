#include "client/window/display.hpp"

#include "shared/text/wording.hpp"

#include <X11/Xlib.h>

namespace sparkwire {

std::optional<std::string> display_problem() {
    const std::string_view name = XDisplayName(nullptr);
    if (name.empty()) {
        return "there is no display (DISPLAY is not set)";
    }
    // It stays open, since an X server resets, and refuses connections meanwhile, when its last client
    // leaves.
    static Display* const display = XOpenDisplay(nullptr);
    if (display == nullptr) {
        return "the display " + quote(name) + " cannot be opened";
    }
    return std::nullopt;
}

} // namespace sparkwire

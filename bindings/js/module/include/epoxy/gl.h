// Stands in for libepoxy's header, so that client/render compiles for WebGL 2.
#pragma once

#include <GLES3/gl3.h>

inline bool epoxy_is_desktop_gl() {
    return false;
}

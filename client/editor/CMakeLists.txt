# The window of `sparkwire view`, its tools and their panels.
find_package(SFML 2.5 REQUIRED COMPONENTS window)
# Dear ImGui has no build of its own, so each distribution lays it out differently. Debian's leaves out stb.
find_path(IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui REQUIRED)
find_path(IMGUI_BACKENDS_DIR imgui_impl_opengl3.h PATH_SUFFIXES imgui/backends REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED)
pkg_check_modules(stb QUIET stb)

sparkwire_library(editor USES render LINKS sfml-window ${IMGUI_LIBRARY} ${stb_LINK_LIBRARIES} ${CMAKE_DL_LIBS})
target_include_directories(sparkwire_editor SYSTEM PUBLIC ${IMGUI_INCLUDE_DIR} ${IMGUI_BACKENDS_DIR})
if(NOT WIN32)
    find_package(X11 REQUIRED)
    target_link_libraries(sparkwire_editor PRIVATE X11::X11)
endif()

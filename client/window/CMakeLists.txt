find_package(SFML 2.5 REQUIRED COMPONENTS window)
find_package(X11 REQUIRED)

# What the window's tools do, the panels that show them, and the demo.
sources_in(window ../tools ../panels ../demo)
add_library(sparkwire_window ${window} display.cpp window.cpp)
target_link_libraries(sparkwire_window PUBLIC sparkwire_draw sparkwire_render sparkwire_server
                      PRIVATE sfml-window X11::X11 sparkwire_imgui ${CMAKE_DL_LIBS})
set_target_properties(sparkwire_window PROPERTIES UNITY_BUILD_MODE GROUP) # Xlib's macros break SFML

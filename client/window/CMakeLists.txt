find_package(SFML 2.5 REQUIRED COMPONENTS window)
find_package(X11 REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

add_library(sparkwire_window agreement.cpp display.cpp overlay.cpp readout.cpp window.cpp)
target_link_libraries(sparkwire_window PUBLIC sparkwire_render
                      PRIVATE sfml-window X11::X11 PkgConfig::imgui ${CMAKE_DL_LIBS})
set_source_files_properties(display.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # Xlib's macros break SFML

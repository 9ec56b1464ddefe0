find_package(glm REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

add_library(sparkwire_render backdrop.cpp gl.cpp offscreen.cpp renderer.cpp painter.cpp textures.cpp)
target_link_libraries(sparkwire_render PUBLIC sparkwire_draw sparkwire_viewer PRIVATE PkgConfig::epoxy glm::glm)

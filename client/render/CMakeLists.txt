find_package(glm REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

sources_in(render .)
add_library(sparkwire_render ${render})
target_link_libraries(sparkwire_render PUBLIC sparkwire_viewer PRIVATE PkgConfig::epoxy glm::glm)

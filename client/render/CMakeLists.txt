find_package(glm REQUIRED)
pkg_check_modules(sparkwire_epoxy REQUIRED IMPORTED_TARGET epoxy)

sources_in(render .)
add_library(sparkwire_render ${render})
publish(sparkwire_render opengl)
target_link_libraries(sparkwire_render PUBLIC sparkwire_viewer
                      PRIVATE sparkwire_draw PkgConfig::sparkwire_epoxy $<BUILD_INTERFACE:glm::glm>)

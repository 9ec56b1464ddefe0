# Draws a draw list with OpenGL.
pkg_check_modules(sparkwire_epoxy REQUIRED IMPORTED_TARGET epoxy)
sparkwire_embed(shader_files ${CMAKE_CURRENT_SOURCE_DIR}/shaders *.glsl *.vert *.frag)
sparkwire_library(render AS opengl USES viewer SOURCES shader_files.cpp LINKS PkgConfig::sparkwire_epoxy)
target_link_libraries(sparkwire_render PUBLIC sparkwire_viewer)
if(WIN32)
    target_link_libraries(sparkwire_render PRIVATE opengl32)
endif()

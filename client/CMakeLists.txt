# Sources and the simulation of them, with no graphics.
sources_in(viewer source viewer load)
add_library(sparkwire_playhead ${viewer})
target_include_directories(sparkwire_playhead SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(sparkwire_playhead PUBLIC sparkwire_shared Threads::Threads)

add_subdirectory(draw)
sources_in(embedding embedding)
add_library(sparkwire_viewer ${embedding})
publish(sparkwire_viewer viewer)
target_link_libraries(sparkwire_viewer PUBLIC sparkwire_simulation Threads::Threads PRIVATE sparkwire_draw)
if(SPARKWIRE_PARTS STREQUAL "headless")
    return()
endif()

add_subdirectory(render)
add_subdirectory(sfml)
if(NOT SPARKWIRE_PROGRAMS)
    return()
endif()

# Dear ImGui has no build of its own, so each distribution lays it out differently. Debian's leaves out stb.
find_path(IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui REQUIRED)
find_path(IMGUI_BACKENDS_DIR imgui_impl_opengl3.h PATH_SUFFIXES imgui/backends REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED)
pkg_check_modules(stb QUIET stb)
add_library(sparkwire_imgui INTERFACE)
target_include_directories(sparkwire_imgui SYSTEM INTERFACE ${IMGUI_INCLUDE_DIR} ${IMGUI_BACKENDS_DIR})
target_link_libraries(sparkwire_imgui INTERFACE ${IMGUI_LIBRARY} ${stb_LINK_LIBRARIES})

add_subdirectory(film)
add_subdirectory(window)

sources_in(bench bench)
add_library(sparkwire_bench ${bench})
target_link_libraries(sparkwire_bench PUBLIC sparkwire_draw sparkwire_shared PRIVATE hwy::hwy)

sources_in(program cli)
add_executable(sparkwire ${program})
target_link_libraries(sparkwire PRIVATE sparkwire_bench sparkwire_film sparkwire_window sparkwire_server sparkwire_cli
    sparkwire_conformance)
set_source_files_properties(bench/bare_loop.cpp cli/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_target(programs DEPENDS sparkwire sparkwire-server)

# Sources and the simulation of them, with no graphics.
add_library(sparkwire_viewer source/disk_cache.cpp source/file_kind.cpp source/network_source.cpp source/source.cpp viewer/viewer.cpp)
target_include_directories(sparkwire_viewer SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(sparkwire_viewer PUBLIC sparkwire_shared Threads::Threads)

add_subdirectory(draw)
add_subdirectory(render)
add_subdirectory(window)

add_executable(sparkwire bench/bare_loop.cpp cli/bench.cpp cli/check.cpp cli/demo.cpp cli/eval.cpp cli/main.cpp cli/render.cpp
                         cli/trace.cpp cli/view.cpp)
target_link_libraries(sparkwire PRIVATE sparkwire_window sparkwire_server sparkwire_cli hwy::hwy)

# Every source again, in a few large files for clang-tidy, which spends 15 seconds on the libraries' headers in each.
# Nothing builds them.
set(root ${PROJECT_SOURCE_DIR})
set(all)
foreach(folder client shared server tests)
    file(GLOB_RECURSE found RELATIVE ${root} ${root}/${folder}/*.cpp)
    list(FILTER found INCLUDE REGEX /windows/)
    list(TRANSFORM found PREPEND ${root}/)
    list(APPEND for_windows ${found})
endforeach()

# unit(NAME PATTERN...) makes one file of the sources that no earlier unit has taken.
function(unit name)
    list(TRANSFORM ARGN PREPEND ${root}/)
    file(GLOB_RECURSE sources ${ARGN})
    list(REMOVE_ITEM sources ${all} ${for_windows} "")
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
    set(all ${all} ${sources} PARENT_SCOPE)
endfunction()

# Each of these has a main function, includes itself, has Xlib's macros, or has a library within it.
foreach(alone client/app/bench/bare_loop client/view/draw/shaping client/editor/window/posix/display
              server/websocket/beast/listener shared/effects/meshes/gltf shared/effects/meshes/obj
              shared/simulation/engine/kernels tests/benchmarks/emit tests/benchmarks/peers/effect
              tests/benchmarks/peers/osg_particle tests/host/host tests/host/minimal tests/client/sfml/picture)
    cmake_path(GET alone FILENAME name)
    unit(alone_${name} ${alone}.cpp)
endforeach()
# ./dev leaves performance-unnecessary-value-param out for these, since it searches the whole file again for each of its 100 findings in CLI11.
unit(cli_server shared/cli/*.cpp server/app/*.cpp)
unit(cli_viewer client/app/main.cpp)

unit(whole_client client/*.cpp)
unit(whole_server server/*.cpp bindings/c/*.cpp)
unit(whole_simulation shared/simulation/*.cpp shared/conformance/*.cpp)
unit(whole_shared shared/*.cpp)
unit(whole_tests tests/*_test.cpp)
unit(support tests/*.cpp)
if(NOT TARGET sparkwire-bench-osg)
    list(FILTER all EXCLUDE REGEX osg_particle)
endif()

find_package(tomlplusplus REQUIRED)
add_library(sparkwire_lint OBJECT EXCLUDE_FROM_ALL ${all})
set_target_properties(sparkwire_lint PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(sparkwire_lint PRIVATE sparkwire_proto hwy::hwy tomlplusplus::tomlplusplus Catch2::Catch2)
sparkwire_link(sparkwire_lint app)
target_compile_definitions(sparkwire_lint PRIVATE SPARKWIRE_PROGRAMS="" SPARKWIRE_SOURCE="" SPARKWIRE_VERSION=""
SPARKWIRE_C_LIBRARY="" SPARKWIRE_SIZE_T="m" SPARKWIRE_HAS_NATS=1)
target_compile_options(sparkwire_lint PRIVATE -Wno-shadow) # one file's locals would shadow another's constants

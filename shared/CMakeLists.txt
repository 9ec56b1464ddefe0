find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

# All that it takes to turn a timeline into particles. It needs only Highway and FlatBuffers.
sources_in(simulation text engine timeline world simulation history)
add_library(sparkwire_simulation ${simulation})
target_include_directories(sparkwire_simulation PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sparkwire_simulation PRIVATE sparkwire_proto hwy::hwy)
# The scalar target is a cross-check, so the compiler must not turn it into vector code.
set_source_files_properties(engine/kernels.cpp PROPERTIES
    COMPILE_DEFINITIONS HWY_COMPILE_ALL_ATTAINABLE COMPILE_OPTIONS -fno-tree-vectorize)

set(effects ${PROJECT_SOURCE_DIR}/effects)
file(GLOB_RECURSE builtin CONFIGURE_DEPENDS RELATIVE ${effects} ${effects}/*.json ${effects}/*.jsonl ${effects}/*.png
     ${effects}/*.bbmodel)
list(TRANSFORM builtin PREPEND ${effects}/ OUTPUT_VARIABLE builtin_paths)
add_custom_command(
    OUTPUT builtin_files.cpp
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${effects} "-DFILES=${builtin}" -DOUTPUT=builtin_files.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/catalogue/embed.cmake
    DEPENDS ${builtin_paths} catalogue/embed.cmake
    VERBATIM)

sources_in(shared asset json expression effect import export catalogue authority builder transport secure log)
add_library(sparkwire_shared ${shared} builtin_files.cpp)
target_link_libraries(sparkwire_shared PUBLIC sparkwire_simulation spdlog::spdlog
    PRIVATE sparkwire_proto nlohmann_json::nlohmann_json OpenSSL::SSL PNG::PNG ZLIB::ZLIB PkgConfig::zstd
            PkgConfig::zip)
set_target_properties(sparkwire_simulation sparkwire_shared PROPERTIES UNITY_BUILD_MODE GROUP)

add_library(sparkwire_cli cli/command_line.cpp)
target_link_libraries(sparkwire_cli PUBLIC sparkwire_shared CLI11::CLI11)
target_compile_definitions(sparkwire_cli PRIVATE SPARKWIRE_VERSION="${PROJECT_VERSION}")

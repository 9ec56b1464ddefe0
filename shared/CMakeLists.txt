# All that it takes to turn a timeline into particles. It needs only Highway and FlatBuffers.
sources_in(simulation text engine timeline world simulation history)
add_library(sparkwire_simulation ${simulation})
publish(sparkwire_simulation simulation)
target_compile_features(sparkwire_simulation PUBLIC cxx_std_20)
target_include_directories(sparkwire_simulation PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# What is only headers is marked as BUILD_INTERFACE throughout, so that an installation does not need it.
target_link_libraries(sparkwire_simulation PRIVATE $<BUILD_INTERFACE:sparkwire_proto>
                      $<IF:$<BOOL:${SPARKWIRE_HEADERS}>,$<BUILD_INTERFACE:hwy::hwy>,hwy::hwy>)
target_compile_options(sparkwire_simulation PRIVATE -ftree-vectorize) # for the loops over births and deaths
# The scalar target is a cross-check, so the compiler must not turn it into vector code.
set_source_files_properties(engine/kernels.cpp PROPERTIES
    COMPILE_DEFINITIONS HWY_COMPILE_ALL_ATTAINABLE COMPILE_OPTIONS -fno-tree-vectorize)
add_custom_command(TARGET sparkwire_simulation POST_BUILD
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:sparkwire_simulation>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/conformance/refuse_libm.cmake
    VERBATIM)

# embed(FUNCTION FOLDER PATTERN...) makes FUNCTION.cpp, which returns those files.
function(embed function folder)
    list(TRANSFORM ARGN PREPEND ${folder}/)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${ARGN})
    list(TRANSFORM files PREPEND ${folder}/ OUTPUT_VARIABLE paths)
    add_custom_command(
        OUTPUT ${function}.cpp
        COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DFOLDER=${folder} "-DFILES=${files}"
                -P ${CMAKE_CURRENT_SOURCE_DIR}/text/embed.cmake
        DEPENDS ${paths} text/embed.cmake
        VERBATIM)
endfunction()

embed(conformance_builtin_files ${CMAKE_CURRENT_SOURCE_DIR}/conformance/recordings *.records *.digests)
add_library(sparkwire_conformance conformance/suite.cpp conformance_builtin_files.cpp)
target_link_libraries(sparkwire_conformance PUBLIC sparkwire_simulation PRIVATE hwy::hwy)
add_executable(sparkwire-selftest conformance/main.cpp)
target_link_libraries(sparkwire-selftest PRIVATE sparkwire_conformance)
set_target_properties(sparkwire_simulation sparkwire_conformance PROPERTIES UNITY_BUILD_MODE GROUP)
if(SPARKWIRE_PARTS STREQUAL "simulation")
    return()
endif()

find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto SSL)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(sparkwire_zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(sparkwire_zip REQUIRED IMPORTED_TARGET libzip)

embed(builtin_files ${PROJECT_SOURCE_DIR}/effects *.json *.jsonl *.png *.bbmodel)
sources_in(shared messages asset json expression effect import export catalogue authority builder transport secure log)
add_library(sparkwire_shared ${shared} builtin_files.cpp)
target_link_libraries(sparkwire_shared PUBLIC sparkwire_simulation spdlog::spdlog
    PRIVATE $<BUILD_INTERFACE:sparkwire_proto> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> OpenSSL::SSL
            PNG::PNG ZLIB::ZLIB PkgConfig::sparkwire_zstd PkgConfig::sparkwire_zip)
set_target_properties(sparkwire_shared PROPERTIES UNITY_BUILD_MODE GROUP)
if(NOT SPARKWIRE_PROGRAMS)
    return()
endif()

find_package(CLI11 REQUIRED)
add_library(sparkwire_cli cli/command_line.cpp)
target_link_libraries(sparkwire_cli PUBLIC sparkwire_shared CLI11::CLI11)
target_compile_definitions(sparkwire_cli PRIVATE SPARKWIRE_VERSION="${PROJECT_VERSION}")

cmake_minimum_required(VERSION 3.25)
project(Sparkwire VERSION 0.1.0 DESCRIPTION "Particle effects for multiplayer games" LANGUAGES CXX)

set(choices simulation core server headless all)
set(SPARKWIRE_PARTS all CACHE STRING
    "How much to build: simulation, core (the portable libraries), server, headless (all but graphics) or all")
if(NOT SPARKWIRE_PARTS IN_LIST choices)
    message(FATAL_ERROR "SPARKWIRE_PARTS is \"${SPARKWIRE_PARTS}\"; it must be simulation, core, server, headless or all.")
endif()
option(SPARKWIRE_PROGRAMS "Build the programs as well as the libraries" ${PROJECT_IS_TOP_LEVEL})
option(SPARKWIRE_INSTALL "Make rules to install and package what is built" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(SPARKWIRE_TESTS "Build the test suite" ${PROJECT_IS_TOP_LEVEL}
                       "SPARKWIRE_PROGRAMS;SPARKWIRE_PARTS STREQUAL \"all\"" OFF)
set(SPARKWIRE_HEADERS "" CACHE PATH
    "For a cross build: a folder with the headers of the libraries that we use. It gives one vector target")
option(SPARKWIRE_SANITIZE "Build with Clang's AddressSanitizer, UBSan and checked containers, and for fuzzing" OFF)

if(NOT PROJECT_IS_TOP_LEVEL AND NOT SPARKWIRE_INSTALL)
    set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON) # a host builds only what it links
endif()

set(BUILD_SHARED_LIBS OFF) # whatever a host has chosen, since only the C library has a stable binary interface
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The libraries go into the C library, and into hosts' own shared objects, and export nothing from those.
if(NOT EMSCRIPTEN)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG") # -O3 is no faster here, and slower to build

find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# A fused multiply-add rounds once where the same code on another CPU rounds twice, so contraction would
# break the identity law.
if(MSVC)
    add_compile_options(/fp:strict /utf-8 /permissive- /bigobj)
else()
    add_compile_options(-ffp-contract=off)
    if(NOT PROJECT_IS_TOP_LEVEL)
        add_compile_options(-fno-fast-math) # a host's flags are handed down to this folder
    endif()
    # Designated initialisers leave fields at their defaults on purpose.
    add_compile_options(-fno-math-errno -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
endif()
if(WIN32)
    enable_language(RC)
    add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX UNICODE)
endif()
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC puts AVX vectors on Windows' stack without aligning it (its bug 54412), so no move may need alignment.
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-muse-unaligned-vector-move,-mbig-obj>)
endif()
if(SPARKWIRE_SANITIZE)
    # UBSan's checks of pointers double the time to build, and AddressSanitizer catches nearly all that they do.
    # The counters are all that libFuzzer needs; tracing comparisons as well would slow the tests.
    add_compile_options(-fsanitize=address,undefined
                        -fno-sanitize=alignment,function,null,object-size,pointer-overflow,vptr
                        -fno-sanitize-recover=all -gline-tables-only -fsanitize-coverage=inline-8bit-counters,pc-table)
    # Every vector target runs the same source, and each takes 10 seconds to build, so only AVX2 and scalar are kept.
    add_compile_definitions(_GLIBCXX_ASSERTIONS SPARKWIRE_SKIPPED_TARGETS=HWY_SSSE3+HWY_SSE4+HWY_AVX3+HWY_AVX3_DL)
    add_link_options(-fsanitize=address,undefined)
endif()

if(SPARKWIRE_HEADERS)
    # Highway's library only chooses among targets, and reports failed assertions.
    add_library(hwy::hwy INTERFACE IMPORTED GLOBAL)
    target_compile_definitions(hwy::hwy INTERFACE HWY_COMPILE_ONLY_STATIC HWY_IS_DEBUG_BUILD=0)
    include_directories(SYSTEM ${SPARKWIRE_HEADERS})
    target_include_directories(hwy::hwy INTERFACE ${SPARKWIRE_HEADERS})
    add_compile_definitions(FMT_HEADER_ONLY)
else()
    find_package(hwy REQUIRED)
    # Highway 1.0.3 misspells this name once, and so fails with -march=native on the newest processors.
    add_compile_definitions(HWY_BASELINE=HWY_ENABLED_BASELINE)
endif()
if(NOT SPARKWIRE_PARTS STREQUAL "simulation" AND NOT SPARKWIRE_HEADERS)
    enable_language(C)
    find_package(PkgConfig REQUIRED)
endif()
if(SPARKWIRE_PARTS MATCHES "server|headless|all")
    find_package(Threads REQUIRED)
    find_package(spdlog REQUIRED)
endif()

# Our own includes give their path from here. A host sees only include/, through the targets that it links.
include_directories(${PROJECT_SOURCE_DIR})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
include(cmake/library.cmake)

# The libraries, each after those that it uses.
set(folders proto shared/simulation shared/conformance)
if(NOT SPARKWIRE_PARTS STREQUAL "simulation")
    list(APPEND folders shared/protocol)
endif()
if(SPARKWIRE_PARTS MATCHES "core|headless|all")
    list(APPEND folders client/view)
endif()
if(SPARKWIRE_PARTS STREQUAL "core" AND EMSCRIPTEN AND PROJECT_IS_TOP_LEVEL)
    list(APPEND folders bindings/js)
endif()
if(SPARKWIRE_PARTS MATCHES "server|headless|all")
    list(APPEND folders shared/platform shared/effects shared/commands shared/recording server/logging server/viewers
                        server/websocket server/recorder server/producer server/cluster server/service server/control
                        server/api)
    if(SPARKWIRE_PROGRAMS)
        list(APPEND folders shared/cli server/app)
    endif()
endif()
if(SPARKWIRE_PARTS MATCHES "headless|all")
    list(APPEND folders client/sources client/api bindings/c)
endif()
if(SPARKWIRE_PARTS STREQUAL "all")
    list(APPEND folders client/render client/sfml)
    if(SPARKWIRE_PROGRAMS)
        list(APPEND folders client/editor client/app)
    endif()
endif()
foreach(folder IN LISTS folders)
    add_subdirectory(${folder})
endforeach()

if(SPARKWIRE_INSTALL)
    include(cmake/install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND SPARKWIRE_INSTALL AND WIN32)
    include(cmake/windows/package.cmake)
elseif(PROJECT_IS_TOP_LEVEL AND SPARKWIRE_INSTALL)
    include(cmake/package.cmake)
endif()
if(SPARKWIRE_SANITIZE)
    # Only these run for long enough to repay the optimiser's time.
    foreach(busy simulation protocol platform effects commands recording view)
        target_compile_options(sparkwire_${busy} PRIVATE -O1)
    endforeach()
    # Most of the time goes on the standard library's templates, so each of these compiles as one file.
    foreach(large simulation protocol platform effects commands viewers service)
        set_target_properties(sparkwire_${large} PROPERTIES UNITY_BUILD_MODE BATCH)
        target_compile_options(sparkwire_${large} PRIVATE -Wno-shadow) # one folder's locals would shadow another's constants
    endforeach()
    # FlatBuffers from outside are read in place.
    target_compile_options(sparkwire_simulation PRIVATE -fsanitize=alignment -fno-sanitize-recover=all)
endif()
if(SPARKWIRE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

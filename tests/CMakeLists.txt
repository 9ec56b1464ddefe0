find_package(nlohmann_json REQUIRED)
find_package(Catch2 REQUIRED)
if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    include_directories(support/catch3)
endif()

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
file(GLOB support CONFIGURE_DEPENDS support/*.cpp support/${SPARKWIRE_SYSTEM}/*.cpp laws/*.cpp shared/conformance/*.cpp)
list(REMOVE_ITEM support ${tests} ${CMAKE_CURRENT_SOURCE_DIR}/support/allocations.cpp)
set(SPARKWIRE_ONLY "" CACHE STRING "Build only the test files whose paths match this regular expression")
list(FILTER tests INCLUDE REGEX "${SPARKWIRE_ONLY}")
if(WIN32)
    include(wine/applicable.cmake)
endif()

add_library(sparkwire_test_support ${support})
sparkwire_link(sparkwire_test_support app)
target_compile_definitions(sparkwire_test_support PRIVATE SPARKWIRE_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    SPARKWIRE_SOURCE="${PROJECT_SOURCE_DIR}")

add_executable(sparkwire-tests ${tests} support/allocations.cpp)
target_link_libraries(sparkwire-tests PRIVATE sparkwire_test_support sparkwire_proto hwy::hwy
    nlohmann_json::nlohmann_json Catch2::Catch2WithMain)
sparkwire_link(sparkwire-tests app)
# Unoptimised, the tests' own code builds in half the time, and the work is all in the libraries.
target_compile_options(sparkwire-tests PRIVATE -O0)
# Asio allocates in another way if no standard header comes before it, and any test can be first in a unity file.
target_compile_options(sparkwire-tests PRIVATE -include version)
# Two files keep two cores busy, and each further one would compile the same headers and templates again.
list(LENGTH tests count)
math(EXPR batch "${count} / 2 + 1")
if(MINGW)
    set(batch 12) # its assembler takes only 10 MB of names in a file
endif()
set_target_properties(sparkwire-tests PROPERTIES UNITY_BUILD_BATCH_SIZE ${batch})
# So that a test can count the allocations of our own code, and not a driver's.
set(size_t $<IF:$<PLATFORM_ID:Windows>,y,m>)
target_compile_definitions(sparkwire-tests PRIVATE SPARKWIRE_SIZE_T="${size_t}")
target_link_options(sparkwire-tests PRIVATE
    LINKER:--wrap=_Znw${size_t} LINKER:--wrap=_Zna${size_t} LINKER:--wrap=_Znw${size_t}St11align_val_t)

# SFML needs a display, so it draws in a program of its own.
add_executable(sparkwire-sfml-picture client/sfml/picture.cpp)
target_link_libraries(sparkwire-sfml-picture PRIVATE sparkwire_sfml)
include(bindings/c/capi.cmake)
include(host/host.cmake)
add_dependencies(sparkwire-tests programs sparkwire-sfml-picture sparkwire-host)
add_test(NAME sparkwire COMMAND sparkwire-tests)

# Its callers are optimised, as a game's would be.
add_executable(sparkwire-bench-emit EXCLUDE_FROM_ALL benchmarks/emit.cpp)
sparkwire_link(sparkwire-bench-emit server)

add_subdirectory(benchmarks/peers)

if(SPARKWIRE_SANITIZE)
    file(GLOB fuzz CONFIGURE_DEPENDS fuzz/*.cpp)
    add_executable(sparkwire-fuzz ${fuzz})
    target_link_options(sparkwire-fuzz PRIVATE -fsanitize=fuzzer)
    target_link_libraries(sparkwire-fuzz PRIVATE sparkwire_test_support)
    sparkwire_link(sparkwire-fuzz app)
endif()
option(SPARKWIRE_LINT "Make the files that ./dev lint gives to clang-tidy" OFF)
if(SPARKWIRE_LINT)
    add_subdirectory(lint)
endif()

find_package(Catch2 2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(sparkwire-tests ${sources})
target_link_libraries(sparkwire-tests PRIVATE sparkwire_window sparkwire_server hwy::hwy Catch2::Catch2WithMain)
# Unoptimised, the tests' own code builds in half the time, and the work is all in the libraries.
list(FILTER sources INCLUDE REGEX _test.cpp$)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(support/process.cpp PROPERTIES
    COMPILE_DEFINITIONS SPARKWIRE_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(sparkwire-tests programs)
add_test(NAME sparkwire COMMAND sparkwire-tests)

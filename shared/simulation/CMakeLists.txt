# Turns a timeline into particles.
# What is only headers is marked as BUILD_INTERFACE throughout, so that an installation does not need it.
sparkwire_library(simulation AS simulation PORTABLE
    LINKS $<BUILD_INTERFACE:sparkwire_proto> $<IF:$<BOOL:${SPARKWIRE_HEADERS}>,$<BUILD_INTERFACE:hwy::hwy>,hwy::hwy>)
target_compile_options(sparkwire_simulation PRIVATE -ftree-vectorize) # for the loops over births and deaths
if(EMSCRIPTEN)
    # With this optimisation, Clang 14's WebAssembly for the sweep against colliders fails the conformance suite.
    target_compile_options(sparkwire_simulation PRIVATE -fno-slp-vectorize)
endif()
# The scalar target is a cross-check, so the compiler must not turn it into vector code.
set_source_files_properties(engine/kernels.cpp PROPERTIES
    COMPILE_DEFINITIONS HWY_COMPILE_ALL_ATTAINABLE COMPILE_OPTIONS -fno-tree-vectorize)
if(NOT MSVC) # which has no nm
    add_custom_command(TARGET sparkwire_simulation POST_BUILD
        COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:sparkwire_simulation>
                -P ${PROJECT_SOURCE_DIR}/shared/conformance/refuse_libm.cmake
        VERBATIM)
endif()

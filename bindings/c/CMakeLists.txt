# The tests link these objects directly, so that they can count allocations.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sparkwire_c_objects OBJECT ${sources})
target_link_libraries(sparkwire_c_objects PRIVATE sparkwire_server sparkwire_viewer)
target_compile_definitions(sparkwire_c_objects PRIVATE SPARKWIRE_VERSION="${PROJECT_VERSION}")
set_target_properties(sparkwire_c_objects PROPERTIES CXX_VISIBILITY_PRESET default) # exports.map chooses

add_library(sparkwire_c SHARED)
add_library(Sparkwire::c ALIAS sparkwire_c)
target_link_libraries(sparkwire_c PRIVATE sparkwire_c_objects)
target_include_directories(sparkwire_c INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(sparkwire_c PROPERTIES EXPORT_NAME c OUTPUT_NAME sparkwire SOVERSION 1 VERSION 1.0.0)
# It is never unloaded, since an FFI may close it while a server's thread is still running.
if(WIN32)
    # A DLL's exports are listed by name.
    set(header ${PROJECT_SOURCE_DIR}/include/sparkwire/sparkwire.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} declarations)
    string(REGEX MATCHALL "\n[a-z][a-z0-9_* ]*[ \n]sparkwire_[a-z0-9_]+\\(" functions "${declarations}")
    list(TRANSFORM functions REPLACE ".*(sparkwire_[a-z0-9_]+)\\($" "    \\1")
    list(JOIN functions "\n" functions)
    file(CONFIGURE OUTPUT sparkwire.def CONTENT "LIBRARY sparkwire.dll\nEXPORTS\n${functions}\n")
    target_sources(sparkwire_c PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/sparkwire.def
        ${PROJECT_SOURCE_DIR}/shared/platform/windows/dll/main.cpp)
    set_target_properties(sparkwire_c PROPERTIES PREFIX "")
else()
    set_target_properties(sparkwire_c PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(sparkwire_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
        LINKER:-z,nodelete,--gc-sections)
endif()

# How each folder becomes a library. docs/internals/architecture.md has the map.

# A folder named posix or windows has the sources for that system alone.
if(WIN32)
    set(SPARKWIRE_SYSTEM windows)
    set(SPARKWIRE_OTHER_SYSTEM posix)
else()
    set(SPARKWIRE_SYSTEM posix)
    set(SPARKWIRE_OTHER_SYSTEM windows)
endif()

# sparkwire_library(NAME [AS PUBLIC_NAME] [PORTABLE] [USES NAME...] [LINKS TARGET...] [SOURCES FILE...])
#
# Makes sparkwire_NAME of every source in this folder and below it, but for main.cpp. The build fails if one of them
# includes a library of ours that USES does not lead to. A PORTABLE library includes no OpenSSL, Asio, files or threads.
# A host links it as Sparkwire::PUBLIC_NAME.
function(sparkwire_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg PORTABLE AS "USES;LINKS;SOURCES")
    set(target sparkwire_${name})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.hpp)
    list(FILTER files EXCLUDE REGEX "(^|/)${SPARKWIRE_OTHER_SYSTEM}/")
    list(TRANSFORM files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    set(sources ${files})
    list(FILTER sources EXCLUDE REGEX "(\\.hpp|/main\\.cpp)$")
    foreach(source IN LISTS sources) # in a unity build, each folder compiles as one file
        cmake_path(GET source PARENT_PATH group)
        cmake_path(GET group FILENAME group)
        set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
    endforeach()
    add_library(${target} ${sources} ${arg_SOURCES})

    set(used)
    foreach(direct IN LISTS arg_USES)
        get_target_property(indirect sparkwire_${direct} SPARKWIRE_USES)
        list(APPEND used sparkwire_${direct} ${indirect})
    endforeach()
    list(REMOVE_DUPLICATES used)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP SPARKWIRE_USES "${used}" SPARKWIRE_FOLDER ${folder})
    target_link_libraries(${target} PRIVATE ${used} ${arg_LINKS})
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

    list(TRANSFORM used REPLACE ".+" "$<TARGET_PROPERTY:\\0,SPARKWIRE_FOLDER>")
    set(check ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
    add_custom_command(
        OUTPUT includes.checked
        COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${folder};${used}" -DPORTABLE=${arg_PORTABLE} -P ${check}
        COMMAND ${CMAKE_COMMAND} -E touch includes.checked
        DEPENDS ${files} ${check}
        COMMENT "Checking what ${folder} includes"
        VERBATIM)
    add_custom_target(${target}_includes DEPENDS includes.checked)
    add_dependencies(${target} ${target}_includes)
    if(arg_AS)
        add_library(Sparkwire::${arg_AS} ALIAS ${target})
        set_target_properties(${target} PROPERTIES EXPORT_NAME ${arg_AS})
    endif()
endfunction()

# sparkwire_link(TARGET NAME...) lets a program or a test use those libraries and all that they use.
function(sparkwire_link target)
    foreach(name IN LISTS ARGN)
        target_link_libraries(${target} PRIVATE sparkwire_${name} $<TARGET_PROPERTY:sparkwire_${name},SPARKWIRE_USES>)
    endforeach()
endfunction()

# sparkwire_program(TARGET NAME) makes a program of this folder's main.cpp and that library.
function(sparkwire_program target name)
    add_executable(${target} main.cpp)
    sparkwire_link(${target} ${name})
    if(WIN32)
        target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/shared/platform/windows/program.rc)
    endif()
endfunction()

# sparkwire_embed(FUNCTION FOLDER PATTERN...) makes FUNCTION.cpp, which returns those files.
function(sparkwire_embed function folder)
    list(TRANSFORM ARGN PREPEND ${folder}/)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${ARGN})
    list(TRANSFORM files PREPEND ${folder}/ OUTPUT_VARIABLE paths)
    set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
    add_custom_command(
        OUTPUT ${function}.cpp
        COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DFOLDER=${folder} "-DFILES=${files}" -P ${script}
        DEPENDS ${paths} ${script}
        VERBATIM)
endfunction()

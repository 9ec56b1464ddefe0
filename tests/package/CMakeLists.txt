# A host of the installed package, which builds the two programs in the README. check.sh copies those out.
cmake_minimum_required(VERSION 3.25)
project(Readme LANGUAGES CXX)

find_package(Sparkwire REQUIRED)
foreach(component simulation server viewer sfml opengl c)
    if(NOT TARGET Sparkwire::${component})
        message(FATAL_ERROR "The package lacks Sparkwire::${component}.")
    endif()
endforeach()

add_executable(server ${CMAKE_BINARY_DIR}/README-1.cpp)
target_link_libraries(server PRIVATE Sparkwire::server)
add_executable(viewer ${CMAKE_BINARY_DIR}/README-2.cpp)
target_link_libraries(viewer PRIVATE Sparkwire::sfml)

cmake_minimum_required(VERSION 3.25)
project(Arena LANGUAGES CXX)

find_package(Sparkwire REQUIRED COMPONENTS server sfml)
find_package(SFML 2.5 REQUIRED COMPONENTS graphics network)

add_compile_definitions(ARENA_EFFECTS="${PROJECT_SOURCE_DIR}/effects")

add_executable(arena-server server.cpp)
target_link_libraries(arena-server PRIVATE Sparkwire::server sfml-network)

add_executable(arena client.cpp report.cpp scenery.cpp)
target_link_libraries(arena PRIVATE Sparkwire::sfml sfml-graphics sfml-network)

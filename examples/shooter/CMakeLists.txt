cmake_minimum_required(VERSION 3.25)
project(Shooter LANGUAGES CXX)

find_package(Sparkwire REQUIRED COMPONENTS server opengl)
find_package(SFML 2.5 REQUIRED COMPONENTS graphics)
find_package(OpenGL REQUIRED)

add_executable(shooter shooter.cpp)
target_compile_definitions(shooter PRIVATE SHOOTER_ASSETS="${PROJECT_SOURCE_DIR}/assets")
target_link_libraries(shooter PRIVATE Sparkwire::server Sparkwire::opengl sfml-graphics OpenGL::GL)

# Configure it with Emscripten's toolchain, against an installation that was built with the same. See build.sh.
cmake_minimum_required(VERSION 3.25)
project(SparkwireWeb LANGUAGES CXX)

find_package(Sparkwire REQUIRED COMPONENTS simulation)

add_executable(simulation module.cpp)
target_link_libraries(simulation PRIVATE Sparkwire::simulation)
target_link_options(simulation PRIVATE --bind -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web -sFILESYSTEM=0
                    -sALLOW_MEMORY_GROWTH -sWASM_BIGINT)

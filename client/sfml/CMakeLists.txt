find_package(SFML 2.5 REQUIRED COMPONENTS graphics)

add_library(sparkwire_sfml particle_layer.cpp)
publish(sparkwire_sfml sfml)
target_link_libraries(sparkwire_sfml PUBLIC sparkwire_viewer sfml-graphics PRIVATE sparkwire_draw)

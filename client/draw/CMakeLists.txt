find_package(glm REQUIRED)

add_library(sparkwire_draw block_meshes.cpp camera.cpp draw_list.cpp framing.cpp)
target_link_libraries(sparkwire_draw PUBLIC sparkwire_shared PRIVATE glm::glm)

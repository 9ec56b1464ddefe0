find_package(glm REQUIRED)

sources_in(draw .)
add_library(sparkwire_draw ${draw})
target_link_libraries(sparkwire_draw PUBLIC sparkwire_shared PRIVATE glm::glm)

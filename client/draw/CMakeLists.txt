find_package(glm REQUIRED)

sources_in(draw .)
add_library(sparkwire_draw ${draw})
target_link_libraries(sparkwire_draw PUBLIC sparkwire_playhead PRIVATE $<BUILD_INTERFACE:glm::glm> hwy::hwy)
set_source_files_properties(shaping.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it includes itself

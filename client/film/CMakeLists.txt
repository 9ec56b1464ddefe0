sources_in(film .)
add_library(sparkwire_film ${film})
target_link_libraries(sparkwire_film PUBLIC sparkwire_shared PRIVATE sparkwire_imgui) # for its font

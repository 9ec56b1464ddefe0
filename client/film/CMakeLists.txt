pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui) # for its font

sources_in(film .)
add_library(sparkwire_film ${film})
target_link_libraries(sparkwire_film PUBLIC sparkwire_shared PRIVATE PkgConfig::imgui)

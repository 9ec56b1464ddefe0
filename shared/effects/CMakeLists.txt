# Reads, builds, compiles and exports effects.
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(sparkwire_zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(sparkwire_jpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(sparkwire_utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
# These two are only headers, and each is compiled into the one file that uses it.
find_path(SPARKWIRE_TINYGLTF tiny_gltf.h REQUIRED)
find_path(SPARKWIRE_TINYOBJLOADER tiny_obj_loader.h REQUIRED)
sparkwire_embed(builtin_files ${PROJECT_SOURCE_DIR}/effects *.json *.jsonl *.png *.obj *.bbmodel)
sparkwire_library(effects USES platform SOURCES builtin_files.cpp
    LINKS $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> PNG::PNG PkgConfig::sparkwire_zip
          PkgConfig::sparkwire_jpeg PkgConfig::sparkwire_utf8proc)
target_include_directories(sparkwire_effects SYSTEM PRIVATE ${SPARKWIRE_TINYGLTF} ${SPARKWIRE_TINYOBJLOADER})
set_source_files_properties(meshes/gltf.cpp meshes/obj.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The WebAssembly module of the npm package. build.sh configures it.
#
# It has the portable libraries, and those files of the others that need no file, socket, thread or effect compiler.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB viewing ${root}/shared/commands/command.cpp ${root}/shared/commands/command_validation.cpp
     ${root}/client/api/viewer.cpp ${root}/client/sources/connected_source.cpp ${root}/client/sources/line_source.cpp
     ${root}/client/sources/log_source.cpp ${root}/client/sources/texture_pack.cpp)
file(GLOB drawing CONFIGURE_DEPENDS ${root}/client/render/*.cpp)
list(FILTER drawing EXCLUDE REGEX "/(backdrop|gl_state|offscreen|painter|scene_copy)[^/]*$")
file(GLOB own CONFIGURE_DEPENDS module/*.cpp)
sparkwire_embed(shader_files ${root}/client/render/shaders *.glsl *.vert *.frag)

add_executable(sparkwire_js ${viewing} ${drawing} ${own} shader_files.cpp)
foreach(group viewing drawing own)
    set_source_files_properties(${${group}} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(sparkwire_js PROPERTIES OUTPUT_NAME core UNITY_BUILD_MODE GROUP)
sparkwire_link(sparkwire_js view)
target_include_directories(sparkwire_js PRIVATE module/include)
target_compile_options(sparkwire_js PRIVATE -Wno-unused-private-field) # most of gl::BorrowedState is for OpenGL
target_link_options(sparkwire_js PRIVATE --bind -sMODULARIZE -sEXPORT_ES6 -sUSE_ES6_IMPORT_META=0 -sENVIRONMENT=web
    -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sALLOW_MEMORY_GROWTH -sWASM_BIGINT -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2
    -sGL_SUPPORT_AUTOMATIC_ENABLE_EXTENSIONS=0 -sEXPORTED_RUNTIME_METHODS=GL
    # Browsers make poor code of very large functions.
    -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=300)

# The download must be small and a tick must be quick, so each part is optimised for one or the other.
target_compile_options(sparkwire_js PRIVATE -Oz)
target_compile_options(sparkwire_protocol PRIVATE -Oz)
set_property(SOURCE ${root}/shared/simulation/engine/kernels.cpp TARGET_DIRECTORY sparkwire_simulation
             APPEND PROPERTY COMPILE_OPTIONS -O2)
file(GLOB ticking ${root}/shared/simulation/engine/*.cpp ${root}/shared/simulation/particles/*.cpp
     ${root}/shared/simulation/world/*.cpp)
file(GLOB_RECURSE reading ${root}/shared/simulation/*.cpp)
list(REMOVE_ITEM reading ${ticking})
foreach(group ticking reading)
    set_source_files_properties(${${group}} TARGET_DIRECTORY sparkwire_simulation PROPERTIES UNITY_GROUP ${group})
endforeach()
set_source_files_properties(${PROJECT_BINARY_DIR}/shared/simulation/CMakeFiles/sparkwire_simulation.dir/Unity/unity_reading_cxx.cxx
                            TARGET_DIRECTORY sparkwire_simulation PROPERTIES COMPILE_OPTIONS -Oz)

# Most of the time goes on the standard library's templates, so these compile in as few files as they can.
set_target_properties(sparkwire_protocol sparkwire_view PROPERTIES UNITY_BUILD_MODE BATCH)
foreach(library simulation protocol view)
    target_compile_options(sparkwire_${library} PRIVATE -Wno-shadow) # one folder's locals would shadow another's constants
endforeach()

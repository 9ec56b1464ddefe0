# Generated headers demand the exact library version, so they are made in the build.
if(SPARKWIRE_HEADERS)
    add_library(flatbuffers::flatbuffers INTERFACE IMPORTED GLOBAL)
    target_include_directories(flatbuffers::flatbuffers INTERFACE ${SPARKWIRE_HEADERS})
else()
    find_package(FlatBuffers REQUIRED)
endif()
if(NOT TARGET flatbuffers::flatc) # a cross build runs this machine's
    find_program(FLATC flatc REQUIRED)
    add_executable(flatbuffers::flatc IMPORTED)
    set_target_properties(flatbuffers::flatc PROPERTIES IMPORTED_LOCATION ${FLATC})
endif()

set(schemas effect.fbs timeline.fbs wire.fbs)
set(output ${PROJECT_BINARY_DIR}/generated/proto)
list(TRANSFORM schemas REPLACE "(.*)\\.fbs" "${output}/\\1_generated.h" OUTPUT_VARIABLE headers)
add_custom_command(
    OUTPUT ${headers}
    COMMAND flatbuffers::flatc --cpp --scoped-enums -o ${output} ${schemas}
    DEPENDS ${schemas}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

add_library(sparkwire_proto INTERFACE ${headers})
target_include_directories(sparkwire_proto SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(sparkwire_proto INTERFACE flatbuffers::flatbuffers)

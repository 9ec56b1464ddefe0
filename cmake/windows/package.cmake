# What cpack makes for Windows: a zip of both programs, the C library, and the DLLs that they load. The static libraries
# are left out, since they suit only the compiler that made them.
set(libraries ${CMAKE_FIND_ROOT_PATH})
if(NOT EXISTS "${libraries}/licenses" OR NOT TARGET sparkwire_c)
    return() # the libraries are not those of libraries.sh
endif()

set(dlls libcrypto-* libssl-* libpng16 turbojpeg vcruntime140 zlib zstd)
list(TRANSFORM dlls REPLACE ".+" "${libraries}/bin/\\0.dll")
file(GLOB dlls ${dlls})
file(COPY ${dlls} DESTINATION ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
install(FILES ${dlls} TYPE BIN COMPONENT library)

# Microsoft's linker and MinGW's both take this import library.
find_program(LLVM_DLLTOOL llvm-dlltool REQUIRED)
set(exports ${PROJECT_BINARY_DIR}/bindings/c/sparkwire.def)
add_custom_command(OUTPUT sparkwire.lib COMMAND ${LLVM_DLLTOOL} -m i386:x86-64 -d ${exports} -l sparkwire.lib
                   DEPENDS ${exports} VERBATIM)
add_custom_target(sparkwire_import_library DEPENDS sparkwire.lib)
add_dependencies(sparkwire_installed sparkwire_import_library)
install(FILES ${exports} ${PROJECT_BINARY_DIR}/sparkwire.lib TYPE LIB COMPONENT library)
install(FILES include/sparkwire/sparkwire.h DESTINATION include/sparkwire COMPONENT library)

install(FILES LICENSE CHANGELOG.md DESTINATION . COMPONENT library)
install(DIRECTORY ${libraries}/licenses DESTINATION . COMPONENT library REGEX "/(ca-certificates|catch2|ucrt|vcomp)[^/]*$" EXCLUDE)

set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_NAME sparkwire)
set(CPACK_SYSTEM_NAME windows-x86_64)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
foreach(component library server viewer)
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} Sparkwire ${component} /)
endforeach()
include(CPack)

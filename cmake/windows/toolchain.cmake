# Builds for 64-bit Windows with Debian's MinGW-w64. Give the folder that libraries.sh fills as CMAKE_FIND_ROOT_PATH.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# GNU's tools take minutes over Windows' object files with many sections, and LLVM's take seconds.
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
find_program(CMAKE_NM llvm-nm REQUIRED)
set(use_lld "-specs=${CMAKE_CURRENT_LIST_DIR}/lld.specs -fno-use-linker-plugin") # this GCC ignores -fuse-ld

# Nothing needs MinGW's own DLLs, or SFML's. A program's threads get as much stack as on Linux.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${use_lld} -static")
set(CMAKE_EXE_LINKER_FLAGS_INIT "${CMAKE_SHARED_LINKER_FLAGS_INIT} -Wl,--stack,0x800000")
set(SFML_STATIC_LIBRARIES ON)

if(CMAKE_FIND_ROOT_PATH)
    set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${CMAKE_FIND_ROOT_PATH}/libstdc++) # see mend_paths in libraries.sh
endif()

# Linux's headers and libraries must not be found.
set(CMAKE_PREFIX_PATH /)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_FIND_ROOT_PATH)
set(PKG_CONFIG_USE_CMAKE_PREFIX_PATH OFF)
set(ENV{PKG_CONFIG_LIBDIR} ${CMAKE_FIND_ROOT_PATH}/lib/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")

#!/usr/bin/env bash
# Builds the simulation for each platform, inside the game of tests/host, and plays the conformance suite there.
# For WebAssembly it also builds the other portable libraries.
#
# usage: matrix.sh [--packages] [PLATFORM...]
# With --packages, it only prints the Debian packages that those platforms need.
set -euo pipefail
cd "$(dirname "$0")/../.."

all=(gcc gcc-O0 gcc-native clang clang-O0 clang-native aarch64 windows wasm minimal)
headers=$PWD/build/matrix/headers

# Sets what a platform needs, how it is built, and what runs its programs.
describe() {
    packages=(cmake ninja-build flatbuffers-compiler libflatbuffers-dev libhwy-dev)
    options=() runner=() libraries=() flags=-O2 suffix='' programs=(sparkwire/bin/sparkwire-selftest sparkwire-host)
    case $1 in
    *-O0) flags=-O0 ;;
    *-native) flags='-O3 -march=native' ;;
    esac
    case $1 in
    gcc | gcc-O0 | gcc-native)
        packages+=(g++)
        options=(-DCMAKE_CXX_COMPILER=g++ -DSPARKWIRE_RIVAL_INLINES=ON)
        ;;
    clang | clang-O0 | clang-native)
        packages+=(clang)
        options=(-DCMAKE_CXX_COMPILER=clang++)
        ;;
    aarch64)
        packages+=(g++-aarch64-linux-gnu qemu-user)
        options=(-DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
            -DSPARKWIRE_HEADERS="$headers")
        runner=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
        ;;
    windows)
        packages+=(g++-mingw-w64-x86-64-posix llvm lld wine wine64)
        options=(--toolchain "$PWD/cmake/windows/toolchain.cmake" -DSPARKWIRE_HEADERS="$headers")
        flags='-O2 -march=westmere -maes' suffix=.exe
        runner=(tests/wine/wine.sh)
        ;;
    wasm)
        packages+=(emscripten librange-v3-dev)
        options=(--toolchain /usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake
            -DCMAKE_EXE_LINKER_FLAGS='-sSINGLE_FILE -sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME'
            -DSPARKWIRE_HEADERS="$headers")
        flags="-O2 -msimd128 -fexceptions -isystem $headers -include $PWD/tests/matrix/cxx20.hpp" suffix=.js
        export NODE_PATH=/usr/share/nodejs # where Emscripten's own modules are, which only Debian's Node knows
        # WebAssembly has only one floating-point mode.
        runner=(node) programs=(sparkwire/bin/sparkwire-selftest)
        ;;
    minimal)
        packages+=(g++ libssl-dev)
        options=(-DCMAKE_CXX_COMPILER=g++ '-DCMAKE_EXE_LINKER_FLAGS=-Wl,--gc-sections' -DSPARKWIRE_HEADERS="$headers")
        flags='-Os -DNDEBUG -ffunction-sections -fdata-sections'
        programs=(sparkwire/bin/sparkwire-selftest sparkwire-minimal)
        ;;
    *)
        echo "There is no platform \"$1\"; there are ${all[*]}." >&2
        exit 2
        ;;
    esac
    if [[ $1 == wasm ]]; then
        packages+=(libfmt-dev libglm-dev libzstd-dev zlib1g-dev)
        options+=(-DSPARKWIRE_PARTS=core) libraries=(sparkwire_protocol sparkwire_view)
    fi
}

check() {
    local folder=build/matrix/$1 program status=0
    mkdir -p "$folder"
    {
        cmake -S tests/host -B "$folder" -G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_FLAGS="$flags" "${options[@]}" &&
            cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
                --target "${programs[@]##*/}" "${libraries[@]}"
    } >"$folder/log" 2>&1 || {
        tail -n 50 "$folder/log"
        return 1
    }
    for program in "${programs[@]}"; do
        if [[ $program == sparkwire-minimal ]]; then
            size "$folder/$program"
            # The C library would count the blocks that it keeps at hand as being in use.
            GLIBC_TUNABLES=glibc.malloc.tcache_count=0 "$folder/$program" shared/conformance/recordings/crowd.records
        else
            "${runner[@]}" "$folder/$program$suffix"
        fi || status=1
    done
    return $status
}

only_packages=false
if [[ ${1:-} == --packages ]]; then
    only_packages=true
    shift
fi
(($#)) || set -- "${all[@]}"
for platform in "$@"; do
    describe "$platform"
    ! $only_packages || printf '%s\n' "${packages[@]}"
done
! $only_packages || exit 0

# A cross compiler must see these, and none of this system's other headers.
mkdir -p "$headers"
ln -sf /usr/include/{hwy,flatbuffers,fmt,glm,zstd.h,zlib.h,zconf.h,range,concepts,meta,std} "$headers"
echo '{}' >build/matrix/package.json # or Node would take Emscripten's programs for ES modules, as ours are

failed=()
for platform in "$@"; do
    echo "== $platform"
    describe "$platform"
    check "$platform" || failed+=("$platform")
done
if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}" >&2
    exit 1
fi
echo "Identical on: $*"

#!/usr/bin/env bash
# Fills FOLDER/Library with the libraries that Sparkwire needs on Windows, and their licences. A second run makes only
# what is missing. C libraries are conda-forge's DLLs where it has them. The others are built from Debian's source
# packages, or are Debian's own headers.
#
# usage: libraries.sh FOLDER | --packages
# With --packages, it only prints the Debian packages that it needs. It also needs micromamba.
set -euo pipefail

if [[ $1 == --packages ]]; then
    printf '%s\n' g++-mingw-w64-x86-64-posix cmake ninja-build meson pkg-config dpkg-dev llvm lld flatbuffers-compiler \
        libflatbuffers-dev libasio-dev libglm-dev libcli11-dev nlohmann-json3-dev libtomlplusplus-dev libtinygltf-dev \
        libtinyobjloader-dev libboost1.81-dev
    exit
fi
toolchain=$(realpath "$(dirname "$0")/toolchain.cmake")
mkdir -p "$1"
folder=$(realpath "$1")
prefix=$folder/Library work=$folder/work
mingw=x86_64-w64-mingw32

# once NAME COMMAND... runs the command in an empty folder, unless it has succeeded before.
once() {
    [[ ! -e $work/$1.done ]] || return 0
    echo "Making $1 for Windows. Its log is $work/$1.log" >&2
    rm -rf "${work:?}/$1"
    mkdir -p "$work/$1"
    (
        cd "$work/$1"
        "${@:2}"
    ) &>"$work/$1.log"
    rm -r "${work:?}/$1"
    touch "$work/$1.done"
}

# apt with lists of its own, since a system seldom has those of source packages.
apt_source() {
    apt-get -o Dir::State::Lists="$work/apt" -o Dir::Cache="$work" -o Dir::Etc::SourceList="$work/sources.list" \
        -o Dir::Etc::SourceParts=/dev/null -qq "$@"
}

list_sources() {
    mkdir -p "$work/apt/partial"
    # shellcheck disable=SC2016 # apt fills these in
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >"$work/sources.list"
    apt_source update
}

# fetch PACKAGE leaves the source in ./source.
fetch() {
    apt_source source "$1"
    mv -- */ source
    cp source/debian/copyright "$prefix/licenses/$1.txt"
}

# with_cmake PACKAGE [OPTION...]
with_cmake() {
    fetch "$1"
    cmake -S source -B build -G Ninja --toolchain "$toolchain" -DCMAKE_FIND_ROOT_PATH="$prefix" \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE='-O1 -DNDEBUG' \
        -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG' -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
    cmake --build build --target install --parallel "$(nproc)"
}

library() {
    once "$1" with_cmake "$@"
}

# headers DEBIAN_PACKAGE [CMAKE_PACKAGE TARGET] takes a library that can be used as headers alone.
headers() {
    dpkg-query -L "$1" | grep -E '^/usr/include/[^/]+$' | xargs ln -sfn -t "$prefix/include"
    cp "/usr/share/doc/$1/copyright" "$prefix/licenses/$1.txt"
    (($# > 1)) || return 0
    mkdir -p "$prefix/lib/cmake/$2"
    cat >"$work/config" <<TEXT
if(NOT TARGET $3)
    add_library($3 INTERFACE IMPORTED)
    target_include_directories($3 INTERFACE "$prefix/include")
endif()
TEXT
    cmp -s "$work/config" "$prefix/lib/cmake/$2/$2Config.cmake" || mv "$work/config" "$prefix/lib/cmake/$2/$2Config.cmake"
}

epoxy() {
    apt_source source --tar-only libepoxy
    tar -xf libepoxy_*.orig.tar.* --strip-components=1
    cp COPYING "$prefix/licenses/libepoxy.txt"
    cat >mingw.ini <<TEXT
[binaries]
c = '$mingw-gcc-posix'
ar = '$mingw-ar'
[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
TEXT
    meson setup build --cross-file mingw.ini --prefix "$prefix" --libdir lib --default-library static \
        --buildtype plain -Dtests=false
    ninja -C build install
}

# Dear ImGui has no build of its own.
imgui() {
    fetch imgui
    cd source
    printf '#include "%s"\n' imgui{,_draw,_tables,_widgets}.cpp misc/cpp/imgui_stdlib.cpp >all.cpp
    $mingw-g++-posix -O1 -DNDEBUG -I. -c all.cpp backends/imgui_impl_opengl3.cpp
    $mingw-ar rcs "$prefix/lib/libimgui.a" ./*.o
    install -D -m 644 -t "$prefix/include/imgui" ./*.h misc/cpp/*.h
    install -D -m 644 -t "$prefix/include/imgui/backends" backends/imgui_impl_opengl3.h
}

# GCC 12.2's std::filesystem::path gives text as UTF-8, but takes it as Latin-1 (its bug 95048). Later releases take
# UTF-8, and so does this copy of the header, which toolchain.cmake puts first.
mend_paths() {
    mkdir -p "$prefix/libstdc++/bits"
    sed 's/_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>/_UCvt : std::codecvt_utf8_utf16<wchar_t>/' \
        "$($mingw-g++-posix -print-file-name=include)/c++/bits/fs_path.h" >"$prefix/libstdc++/bits/fs_path.h"
}

if [[ ! -e $prefix/licenses ]]; then
    CONDA_OVERRIDE_WIN=10 micromamba create --yes --quiet --platform win-64 --prefix "$folder" --override-channels \
        --channel conda-forge openssl=3 zstd zlib libpng libjpeg-turbo >&2
    mkdir "$prefix/licenses"
    sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$folder"/conda-meta/*.json | while read -r package; do
        [[ ! -d $package/info/licenses ]] || cp -r "$package/info/licenses" "$prefix/licenses/${package##*/}"
    done
fi
once paths mend_paths
once lists list_sources
cp /usr/share/doc/mingw-w64-common/copyright "$prefix/licenses/mingw-w64.txt"

headers libasio-dev
headers libboost1.81-dev
headers libtinygltf-dev
headers libtinyobjloader-dev
headers libflatbuffers-dev FlatBuffers flatbuffers::flatbuffers
headers libglm-dev glm glm::glm
headers libcli11-dev CLI11 CLI11::CLI11
headers nlohmann-json3-dev nlohmann_json nlohmann_json::nlohmann_json
headers libtomlplusplus-dev tomlplusplus tomlplusplus::tomlplusplus

library highway -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
library fmtlib -DFMT_{DOC,TEST}=OFF
library spdlog -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_EXAMPLE=OFF -DCMAKE_UNITY_BUILD=ON
library utf8proc
library libzip -DENABLE_{COMMONCRYPTO,GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO,BZIP2,LZMA}=OFF \
    -DBUILD_{TOOLS,REGRESS,EXAMPLES,DOC}=OFF
library prometheus-cpp -DENABLE_{PULL,PUSH,TESTING}=OFF -DGENERATE_PKGCONFIG=ON -DCMAKE_UNITY_BUILD=ON
library freetype -DFT_DISABLE_{ZLIB,BZIP2,PNG,HARFBUZZ,BROTLI}=ON
library libsfml -DSFML_USE_SYSTEM_DEPS=ON -DSFML_BUILD_{AUDIO,NETWORK}=OFF
once libsfml-names sed -i s/OpenGL32/opengl32/ "$prefix/lib/cmake/SFML/SFMLConfigDependencies.cmake" # case counts here
library catch2 -DCATCH_BUILD_STATIC_LIBRARY=ON -DCATCH_INSTALL_{DOCS,HELPERS}=OFF -DCMAKE_CXX_FLAGS_RELEASE=
once epoxy epoxy
once imgui imgui

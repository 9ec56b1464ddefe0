#!/usr/bin/env bash
# Builds the npm package with Debian's Emscripten, and packs it as FOLDER/sparkwire.tgz.
#
# usage: build.sh --packages | FOLDER
# With --packages, it only prints the Debian packages that it needs.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
root=$(realpath "$here/../..")

if [[ ${1:?usage: build.sh --packages | FOLDER} == --packages ]]; then
    printf '%s\n' cmake ninja-build emscripten flatbuffers-compiler libflatbuffers-dev libfmt-dev libglm-dev libhwy-dev \
        librange-v3-dev libstb-dev libzstd-dev zlib1g-dev
    command -v npm >/dev/null || echo npm # another maker's Node has its own, and conflicts with Debian's
    exit
fi
folder=$(realpath -m "$1")
package=$folder/package

# A cross compiler must see these, and none of this system's other headers.
mkdir -p "$folder/headers"
ln -sf /usr/include/{hwy,flatbuffers,fmt,glm,stb,zstd.h,zlib.h,zconf.h,range,concepts,meta,std} "$folder/headers"
# With -Os alone, this Emscripten inlines nothing.
flags="-Os -finline-functions -DNDEBUG -isystem $folder/headers"
flags+=" -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext -fwasm-exceptions"
flags+=" -DFMT_STATIC_THOUSANDS_SEPARATOR=0 -DFMT_USE_LONG_DOUBLE=0" # or fmt would bring in every locale facet
flags+=" -include $root/tests/matrix/cxx20.hpp" # what its C++ library lacks
export NODE_PATH=/usr/share/nodejs                # where Emscripten's own modules are, which only Debian's Node knows
cmake -S "$root" -B "$folder/module" -G Ninja --log-level=WARNING \
    --toolchain /usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="$flags" -DCMAKE_UNITY_BUILD=ON -DSPARKWIRE_PARTS=core -DSPARKWIRE_PROGRAMS=OFF \
    -DSPARKWIRE_INSTALL=OFF -DSPARKWIRE_HEADERS="$folder/headers"
echo '{}' >"$folder/module/package.json" # or Node would take Emscripten's own scripts for ES modules, as ours are
cmake --build "$folder/module" --target sparkwire_js --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

rm -rf "$package"/{src,types}
mkdir -p "$package"
cp -r "$here"/{package.json,package-lock.json,tsconfig.json,README.md,src} "$root/LICENSE" "$package"
cp "$folder"/module/bin/core.{js,wasm} "$package/src"
cd "$package"
npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
npx tsc --noEmit false --declaration --emitDeclarationOnly --outDir types
cp src/*.d.ts types
mv "$(npm pack --loglevel=error)" "$folder/sparkwire.tgz"

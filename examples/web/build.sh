#!/usr/bin/env bash
# Builds the simulation with Debian's Emscripten, installs it in FOLDER/prefix, and makes the page in FOLDER/site.
#
# usage: build.sh FOLDER [OPTIMISATION]
set -euo pipefail
here=$(realpath "$(dirname "$0")")
sparkwire=$(realpath "$here/../..")
folder=$(realpath -m "${1:?usage: build.sh FOLDER [OPTIMISATION]}")
mkdir -p "$folder"/{headers,npm,site/fzstd}

# A cross compiler must see these, and none of this system's other headers.
ln -sf /usr/include/{hwy,flatbuffers,range,concepts,meta,std} "$folder/headers"
flags="${2:--O2} -DNDEBUG -msimd128 -fwasm-exceptions -isystem $folder/headers"
flags+=" -include $sparkwire/tests/matrix/cxx20.hpp" # what its C++ library lacks
cross=(-G Ninja --log-level=WARNING --toolchain /usr/share/emscripten/cmake/Modules/Platform/Emscripten.cmake
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags")
export NODE_PATH=/usr/share/nodejs # where Emscripten's own modules are, which only Debian's Node knows

cmake -S "$sparkwire" -B "$folder/sparkwire" "${cross[@]}" -DSPARKWIRE_PARTS=simulation -DSPARKWIRE_PROGRAMS=OFF \
    -DSPARKWIRE_HEADERS="$folder/headers" -DCMAKE_PROJECT_Sparkwire_INCLUDE="$here/quick.cmake"
cmake --build "$folder/sparkwire" --target sparkwire_simulation
cmake --install "$folder/sparkwire" --prefix "$folder/prefix" >/dev/null

cmake -S "$here" -B "$folder/module" "${cross[@]}" -DCMAKE_FIND_ROOT_PATH="$folder/prefix"
cmake --build "$folder/module"

cp "$here"/package{,-lock}.json "$folder/npm"
npm ci --prefix "$folder/npm" --cache "$folder/npm/cache" --ignore-scripts --no-audit --no-fund --loglevel=error
cp "$folder/npm/node_modules/fzstd/esm/index.mjs" "$folder/site/fzstd/index.js"
cp "$folder/npm/node_modules/fzstd/LICENSE" "$folder/site/fzstd"
cp "$here"/page/*.{html,css,js} "$folder"/module/simulation.{js,wasm} "$folder/site"

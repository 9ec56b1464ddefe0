#!/bin/bash
# Takes a screenshot of one tick under Xvfb, and holds it against `sparkwire render` from the same place.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK} in
--packages) exec printf '%s\n' love lua-check pkgconf xvfb xauth libgl1-mesa-dri libegl1 libegl-mesa0 ;;
--lint)
    cd "$here"
    luacheck --quiet --no-color .
    # Debian has no type checker for Lua.
    tools=$(mktemp -d)
    trap 'rm -r "$tools"' EXIT
    micromamba create --yes --quiet --prefix "$tools/luals" --override-channels --channel conda-forge lua-language-server=3.17
    "$tools/luals/bin/lua-language-server" --check . --logpath "$tools/log" --metapath "$tools/meta" >"$tools/report" ||
        { cat "$tools/report" && exit 1; }
    exit
    ;;
esac

prefix=$(realpath "$1")
cd "$2"
PKG_CONFIG_PATH=$(dirname "$(find "$prefix"/lib* -name sparkwire.pc)")
LD_LIBRARY_PATH=$(pkg-config --with-path="$PKG_CONFIG_PATH" --variable=libdir sparkwire)
export PKG_CONFIG_PATH LD_LIBRARY_PATH XDG_CACHE_HOME=$PWD/cache XDG_DATA_HOME=$PWD/data XDG_RUNTIME_DIR=$PWD
cp -r "$here" game
cp "$(pkg-config --variable=includedir sparkwire)/sparkwire/sparkwire.h" game

scene=game/compare/scene.jsonl
xvfb-run --auto-servernum --server-args='-screen 0 960x540x24' love game $scene 40 screenshot.png
"$prefix/bin/sparkwire" render $scene --tick 40 --size 960x540 --at 0,3,0 --distance 16 --transparent -o expected.png
love game/compare expected.png screenshot.png

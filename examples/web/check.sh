#!/usr/bin/env bash
# usage: check.sh --packages | --lint | PREFIX WORK
set -euo pipefail
here=$(realpath "$(dirname "$0")")

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK} in
--packages)
    printf '%s\n' cmake ninja-build flatbuffers-compiler libflatbuffers-dev libhwy-dev emscripten librange-v3-dev \
        chromium-headless-shell
    command -v npm >/dev/null || echo npm # another maker's Node has its own, and conflicts with Debian's
    ;;
--lint)
    # ./dev lint installs eslint and tsc, at the top of the repository.
    npm ci --prefix "$here" --ignore-scripts --no-audit --no-fund --loglevel=error
    npm run --prefix "$here" --silent lint
    clang-tidy --quiet "$here/module.cpp" -- -std=c++20 --target=wasm32-unknown-emscripten \
        --sysroot=/usr/share/emscripten/cache/sysroot -idirafter /usr/include -I"$here/../../include" \
        -include "$here/../../tests/matrix/cxx20.hpp"
    ;;
*)
    prefix=$(realpath "$1") work=$(realpath "$2")
    "$here/build.sh" "$work" -O0
    # The demo has sub-emitters, anchors, blocks that are carved and bounced off, an attractor and a model.
    "$prefix/bin/sparkwire-server" --script demo --ticks 220 --speed 1000 --listen 127.0.0.1:0 \
        --record "$work/site/demo.swlog"
    timeout 900 node "$here/check/main.js" "$prefix/bin/sparkwire" "$work/site" "$work"
    ;;
esac

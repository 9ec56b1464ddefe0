#!/usr/bin/env bash
# usage: check.sh --packages | --lint | PREFIX WORK [CMAKE_OPTION...]
set -euo pipefail
here=$(realpath "$(dirname "$0")")

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK [CMAKE_OPTION...]} in
--packages)
    printf '%s\n' g++ cmake ninja-build jq
    ;;
--lint)
    clang-tidy --quiet "$here/duel.cpp" -- -std=c++20 -I"$here/../../include"
    ;;
*)
    prefix=$(realpath "$1")
    cd "$2"
    # A server's host must not need these.
    cmake -S "$here" -B . -G Ninja --log-level=WARNING --no-warn-unused-cli -DCMAKE_PREFIX_PATH="$prefix" \
        -DCMAKE_DISABLE_FIND_PACKAGE_{SFML,X11,OpenGL,glm,CLI11,nlohmann_json,FlatBuffers}=ON "${@:3}"
    cmake --build .
    ./duel
    # The second shot's 25 sparks are born at x = 10.
    "$prefix/bin/sparkwire" trace duel.swlog --ticks 21 |
        jq -e '[.particles[] | select(.effect == "sparks" and (.pos[0] - 10 | fabs) < 2)] | length == 25'
    ;;
esac

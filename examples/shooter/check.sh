#!/bin/bash
# Plays a round and the start of the next under Xvfb, and checks what it prints and draws.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK} in
--packages) exec printf '%s\n' g++ cmake ninja-build libsfml-dev libgl-dev libgl1-mesa-dri xvfb xauth ;;
--lint) exec clang-tidy --quiet "$here/shooter.cpp" -- -std=c++20 -I"$here/../../include" -DSHOOTER_ASSETS='""' ;;
esac

prefix=$(realpath "$1")
cd "$2"
cmake -S "$here" -B build -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wno-missing-field-initializers -Werror' >/dev/null
cmake --build build

# On a wide screen of Xvfb's, SFML can put a window out of sight, and then waits for it for ever.
xvfb-run --auto-servernum --server-args='-screen 0 1280x1280x24' build/shooter --check >report.txt
awk -f "$here/check.awk" report.txt

# A picture with no level in it would be far smaller.
(($(find . -maxdepth 1 -name 'second-*.png' -size +20k | wc -l) == 20))

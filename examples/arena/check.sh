#!/bin/bash
# Plays a server and two windows on loopback, with 150 ms of delay each way, until check.awk has seen it all.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK} in
--packages) exec printf '%s\n' g++ cmake ninja-build libsfml-dev libgl1-mesa-dri xvfb ;;
--lint)
    # As one file, since nearly all of the time goes on the headers. Its name lets the analyser into its parts.
    whole=$(mktemp --tmpdir UnifiedSource.XXXXXX.cpp)
    trap 'rm "$whole"' EXIT
    printf '#include "%s.cpp"\n#define main server_main\n' client report scenery server >"$whole"
    clang-tidy --quiet --config-file="$here/../../.clang-tidy" --header-filter=/examples/arena/ "$whole" -- \
        -std=c++20 -I"$here" -I"$here/../../include" -DARENA_EFFECTS='""'
    exit
    ;;
esac

prefix=$(realpath "$1")
cd "$2"
cmake -S "$here" -B build -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wno-missing-field-initializers -Werror' >/dev/null
cmake --build build

trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait' EXIT
export XDG_CACHE_HOME=$PWD/cache
: >errors

# Tries a command until it succeeds, so long as it gives status 2 and nothing has died.
await() {
    local status
    for _ in $(seq 1200); do
        "$@" >answer && return || status=$?
        ((status == 2 && $(jobs -pr | wc -l) == started)) || break
        sleep 0.1
    done
    cat answer errors >&2
    echo "error: gave up on $*" >&2
    return 1
}
has() { grep -s "$1" "$2" || return 2; }

# On a wide screen of Xvfb's, SFML can put a window out of sight, and then waits for it for ever.
Xvfb -displayfd 1 -screen 0 1024x1024x24 -nolisten tcp -noreset >display &
build/arena-server --port 0 --delay 150 >server.log &
started=2
await has . display
await has '^listening on port' server.log
DISPLAY=:$(<display)
export DISPLAY
player=(build/arena --port "$(sed -n 's/^listening on port //p' server.log)" --delay 150 --report)

# One at a time, since SFML also waits for ever for a window that opens beneath another.
"${player[@]}" >watcher.txt 2>>errors &
started=3
await has . watcher.txt
: >bot.txt
"${player[@]}" --bot >bot.txt 2>>errors &
started=4
await awk -f "$here/check.awk" bot.txt watcher.txt
cat answer

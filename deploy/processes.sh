# shellcheck shell=bash
# For scripts that run servers. Sourcing it enters a new folder, $work, which goes at exit with all that was started.

work=$(mktemp -d)
cd "$work" || exit
declare -A ids=()
started=()

# The last that began ends first, so that a server does not outlive its NATS.
stop_all() {
    local name
    for name in "${started[@]}"; do
        stop "$name" || true
    done
    rm -rf "$work"
}
trap stop_all EXIT
trap 'trap "" INT TERM HUP; exit 130' INT TERM HUP

# start NAME COMMAND... runs it, out of the reach of Ctrl-C, with its output in NAME.log.
start() {
    : >"$work/$1.log"
    setsid setpriv --pdeathsig TERM "${@:2}" >>"$work/$1.log" 2>&1 &
    ids[$1]=$!
    started=("$1" "${started[@]}")
}

# stop NAME returns its exit status.
stop() {
    local id=${ids[$1]-}
    [[ $id ]] || return 0
    unset "ids[$1]"
    # If it ended long ago, its id may be another's by now.
    if grep -qx "$id" <<<"$(jobs -pr)"; then
        kill "$id" 2>/dev/null || true
    fi
    wait "$id"
}

# await NAME COMMAND... repeats the command until it passes, unless that server ends or two minutes go by.
await() {
    local deadline=$((SECONDS + 120))
    until "${@:2}" >/dev/null; do
        if ! kill -0 "${ids[$1]}" 2>/dev/null || ((SECONDS > deadline)); then
            echo "$1 never passed: ${*:2}" >&2
            tail -n 20 "$work/$1.log" >&2
            return 1
        fi
        sleep 0.2
    done
}

# said NAME PREFIX prints the rest of that line of its output, and fails if there is none.
said() {
    grep -m 1 -oP "^$2 +\K.*" "$work/$1.log"
}

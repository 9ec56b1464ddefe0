#!/usr/bin/env bash
# usage: check.sh --packages | --lint | PREFIX WORK
set -euo pipefail
here=$(realpath "$(dirname "$0")")

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK} in
--packages)
    printf '%s\n' python3 mypy flake8 jq
    ;;
--lint)
    flake8 --max-line-length 110 "$here"
    mypy --strict --cache-dir /dev/null --no-error-summary "$here"
    ;;
*)
    PATH=$(realpath "$1")/bin:$PATH
    cd "$2"
    coproc SERVER { exec sparkwire-server --listen 127.0.0.1:0 --control 127.0.0.1:0 --driven --record show.swlog; }
    server=$!
    trap 'kill "$server"' EXIT
    { read -r _ && read -r _ _ control && read -r _ _ _ secret; } <&"${SERVER[0]}"

    "$here/fireworks.py" "${control##*:}" "$secret"
    if "$here/fireworks.py" "${control##*:}" "$secret" --effect firewroks 2>refusal; then
        exit 1
    fi
    grep 'did you mean "fireworks"' refusal

    jq -nc '(range(60) | {op: "tick"}), {op: "shutdown"}' | sparkwire send "$control" >/dev/null
    wait "$server"
    trap - EXIT
    sparkwire log dump show.swlog | jq -se '[.[] | select(.op == "emit") | [.tick, .at[0]]]
        == [[10, -20], [20, -10], [30, 0], [40, 10], [50, 20]]'
    sparkwire trace show.swlog --ticks 9:12 --every 3 --summary | jq -se '.[0].count == 0 and .[1].count > 0'
    ;;
esac

#!/usr/bin/env bash
# usage: check.sh --packages | --lint | PREFIX WORK
set -euo pipefail
here=$(realpath "$(dirname "$0")")
gson=/usr/share/java/gson.jar

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK} in
--packages)
    printf '%s\n' openjdk-17-jdk-headless libgoogle-gson-java checkstyle jq
    ;;
--lint)
    checkstyle -c "$here/checkstyle.xml" "$here"/*.java
    ;;
*)
    PATH=$(realpath "$1")/bin:$PATH
    cd "$2"
    javac -Xlint:all -Werror -cp $gson -d . "$here"/*.java
    coproc SERVER { exec sparkwire-server --listen 127.0.0.1:0 --control 127.0.0.1:0 --driven --record walk.swlog; }
    server=$!
    trap 'kill "$server"' EXIT
    { read -r _ && read -r _ _ control && read -r _ _ _ secret; } <&"${SERVER[0]}"

    java -cp $gson:. TorchWalk "${control##*:}" "$secret"

    sparkwire send "$control" '{"op":"shutdown"}' >/dev/null
    wait "$server"
    trap - EXIT
    # At a quarter of a block a tick, the front of the fire is by the player, at x = 5 and then at x = 14.
    sparkwire trace walk.swlog --ticks 20:56 --every 36 |
        jq -se 'length == 2 and all(.tick / 4 - ([.particles[].pos[0]] | max) | fabs < 1)'
    ;;
esac

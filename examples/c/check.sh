#!/bin/bash
# Builds the host, and checks that its viewer had the particles that `sparkwire trace` finds in its log.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
warnings=(-std=c99 -Wall -Wextra -Wpedantic -Werror)

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK} in
--packages) exec printf '%s\n' gcc libc6-dev pkgconf ;;
--lint) exec clang-tidy --quiet "$here/host.c" -- "${warnings[@]}" -I"$here/../../include" ;;
esac

prefix=$(realpath "$1")
cd "$2"
PKG_CONFIG_PATH=$(dirname "$(find "$prefix"/lib* -name sparkwire.pc)")
export PKG_CONFIG_PATH
read -ra flags <<<"$(pkg-config --cflags --libs sparkwire)"
cc "${warnings[@]}" "$here/host.c" "${flags[@]}" -lm -Wl,-rpath,"$(pkg-config --variable=libdir sparkwire)" -o host
./host match.swlog >output 2>warnings || { cat warnings >&2 && exit 1; }

expect() {
    grep -Eq "$2" "$1" || { cat output warnings && echo "error: $1 lacks $2" && exit 1; } >&2
}
digest=$("$prefix/bin/sparkwire" trace match.swlog --ticks 120 --summary | sed -E 's/.*"digest":"([0-9a-f]{16})".*/\1/')
expect output "^Sparkwire $(pkg-config --modversion sparkwire), tick 120, digest $digest\$"
expect output '^refused: .*sprks'
expect output '^[ .:+*#]*[*#][ .:+*#]*$'
expect warnings '^warning: .*powr'

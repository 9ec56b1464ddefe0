#!/usr/bin/env bash
# Checks a build for Windows under Wine: its zip, hosts of its DLL, its programs beside Linux's, and its tests.
#
# usage: check.sh WINDOWS_BUILD LINUX_PROGRAMS [CHECK...] | --packages
set -euo pipefail
[[ $1 != --packages ]] || exec printf '%s\n' wine wine64 xvfb xauth unzip clang lld
build=$(realpath "$1") linux=$(realpath "$2") checks=("${@:3}")
cd "$(dirname "$0")/../.."
wine=$PWD/tests/wine/wine.sh mingw=x86_64-w64-mingw32

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unzip -q "$build"/packages/*.zip -d "$work"
zip="$work/Мои игры 火"
mv "$work"/sparkwire-* "$zip"

# Wine would stand in for some DLLs that Windows lacks, so running the programs does not show this.
check_imports() {
    local system='^(advapi32|bcrypt|crypt32|gdi32|imm32|kernel32|msvcrt|mswsock|opengl32|shell32|user32|winmm|ws2_32|api-ms-win-crt-.*)\.dll$'
    local dll
    for dll in $($mingw-objdump -p "$zip"/bin/* | sed -n 's/.*DLL Name: //p' | sort -u); do
        [[ ${dll,,} =~ $system || -e $zip/bin/${dll,,} ]] || { echo "The zip lacks $dll." && return 1; }
    done
}

check_exports() {
    diff <(grep -oP '^[^/]*\b\Ksparkwire_\w+(?=\()' include/sparkwire/sparkwire.h | sort -u) \
        <($mingw-objdump -p "$zip/bin/sparkwire.dll" | sed -nE 's/^\s*\[ *[0-9]+\] (\w+)$/\1/p' | sort)
}

check_selftest() {
    "$wine" "$zip/bin/sparkwire.exe" selftest
}

# The example's viewer must have had the particles that Linux finds in its log.
check_mingw_host() {
    $mingw-gcc-posix -std=c99 examples/c/host.c -I"$zip/include" "$zip/lib/sparkwire.lib" -o "$zip/bin/host.exe"
    (cd "$work" && "$wine" "$zip/bin/host.exe" host.swlog >host.txt)
    local digest
    digest=$("$linux/sparkwire" trace "$work/host.swlog" --ticks 120 --summary | grep -oP '"digest":"\K\w+')
    grep -F "digest $digest" "$work/host.txt"
}

# Clang and lld-link follow Microsoft's conventions. Microsoft's own C library is not to be had, so the host has none.
check_microsoft_host() {
    clang --target=x86_64-pc-windows-msvc -ffreestanding -Wall -Werror -I"$zip/include" -c tests/wine/host.c -o "$work/host.obj"
    lld-link /subsystem:console /entry:start /out:"$zip/bin/bare.exe" "$work/host.obj" "$zip/lib/sparkwire.lib" \
        /usr/$mingw/lib/libkernel32.a
    (cd "$work" && timeout -s KILL 120 "$wine" "$zip/bin/bare.exe")
    "$linux/sparkwire" trace "$work/матч 火.swlog" --ticks 1 --summary | grep '"count":[1-9]'
}

check_beside_linux() {
    SPARKWIRE_WINDOWS_PROGRAMS=$zip/bin "$linux/sparkwire-tests" --warn NoTests '[wine]'
}

# shellcheck disable=SC2016 # the inner shell expands them
check_tests() {
    "$wine" --wait
    # Some tests run openssl.exe.
    export WINEPATH=$build/libraries/Library/bin OPENSSL_CONF=/etc/ssl/openssl.cnf
    SPARKWIRE_SCENES=${SPARKWIRE_SCENES:-3} xvfb-run -a \
        bash -ec '"$0" "$1" --warn NoTests "~[.]~[linux]"; "$0" --wait' "$wine" "$build/bin/sparkwire-tests.exe"
}

((${#checks[@]})) || checks=(imports exports selftest mingw_host microsoft_host beside_linux tests)
failed=()
for check in "${checks[@]}"; do
    echo "== $check"
    # As a job, it still stops at its first failure, which it would not on the left of ||.
    "check_$check" &
    wait $! || failed+=("$check")
done
"$wine" --wait
if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}" >&2
    exit 1
fi
echo "Passed:" "$build"/packages/*.zip

#!/usr/bin/env bash
# Runs the check.sh of each example, or of those named. The name "docs" is for the headers and the code in the docs.
#
# usage: check.sh --packages | --lint | PREFIX WORK  [NAME...]
set -euo pipefail
here=$(realpath "$(dirname "$0")")

case ${1:?usage: check.sh --packages | --lint | PREFIX WORK  [NAME...]} in
--packages | --lint) option=$1 names=("${@:2}") ;;
*) option='' prefix=$(realpath "$1") work=$(realpath "$2") names=("${@:3}") ;;
esac
((${#names[@]})) || mapfile -t names < <(echo docs && basename -a "$here"/*/)

failed=()
for name in "${names[@]}"; do
    check=$here/$name/check.sh
    [[ $name != docs ]] || check=$here/../tests/package/check.sh
    if [[ ! -x $check ]]; then
        echo "There is no example \"$name\": $check is not a program." >&2
        exit 2
    elif [[ $option ]]; then
        "$check" "$option"
    else
        echo "== $name"
        mkdir "$work/$name"
        XDG_CACHE_HOME=$work/cache "$check" "$prefix" "$work/$name"
    fi || failed+=("$name")
done
if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}" >&2
    exit 1
fi

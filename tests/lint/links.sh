#!/usr/bin/env bash
# Fails if a Markdown page links to a file of the project that is not there, or to a heading that it lacks.
set -euo pipefail
cd "$(dirname "$0")/../.."

# As GitHub makes them from the headings. A "#" in a block of code begins a comment.
anchors() {
    sed -nE '/^ *\x60{3}/,/^ *\x60{3}/d; /^#+ /{s/^#+ //; s/[^[:alnum:]_ -]//g; s/ /-/g; s/.*/\L&/p}' "$1"
}

status=0
while IFS=: read -r page line link; do
    path=${link%%#*}
    target=${path:+$(dirname "$page")/$path}
    if [[ ! -e ${target:=$page} ]] || { [[ $link == *#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$target"); }; then
        echo "$page:$line: nothing is at $link" >&2
        status=1
    fi
done < <(git grep --untracked -noP '\]\(\K(?!\w+:)[^) ]+(?=\))' -- '*.md')
exit $status

#!/usr/bin/env bash
# Makes the README's animation and the pictures of the window, with the sparkwire program that is given.
# It needs a display of 1280x720 to itself, as "./dev pictures" provides.
set -euo pipefail
sparkwire=$(realpath "$1")
cd "$(dirname "$0")"

# photograph FILE SOURCE XDOTOOL_WORD...
photograph() {
    "$sparkwire" view "$2" &
    xdotool search --sync --onlyvisible --name '^Sparkwire.' windowmove 0 0 windowfocus --sync "${@:3}" sleep 4
    import -window root -strip -quality 88 "$1"
    kill $!
    wait || true
}
photograph browser.jpg fountain key g
photograph replay.jpg demo key F8 Next Next i Next Next o Prior

# Pixels that barely change are left as they were, which more than halves the file.
"$sparkwire" demo --size 800x420 --scale 0.87 -o demo.gif
convert demo.gif -coalesce -fuzz 6% -layers OptimizeTransparency demo.gif

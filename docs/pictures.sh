#!/usr/bin/env bash
# Makes the README's animations and the pictures of the window, with the sparkwire program that is given.
# It needs a display of 1280x720 to itself, as "./dev pictures" provides.
set -euo pipefail
sparkwire=$(realpath "$1")
cd "$(dirname "$0")/images"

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

# Fewer frames and colours, and no dither, keep it under 3 MB.
"$sparkwire" demo --size 800x420 --scale 0.87 -o whole.gif
ffmpeg -v error -y -ss 0.6 -t 5.2 -i whole.gif \
    -vf 'split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=none:diff_mode=rectangle' demo.gif
rm whole.gif

# The camera stands still, so that most pixels repeat. Scaling down smooths the edges.
echo '[{"tick":0,"eye":[3,5,14.5],"target":[0.5,1,0],"field_of_view":30}]' >camera.json
"$sparkwire" render courtyard --ticks 56:133 --camera camera.json --size 800x360 -o 'frame-##.png'
ffmpeg -v error -y -framerate 20 -i frame-%02d.png \
    -vf 'scale=640:-1,split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none:diff_mode=rectangle' courtyard.gif
rm camera.json frame-*.png

#!/usr/bin/env bash
# Draws the manual's picture of each drawing feature into this folder.
# usage: generate.sh SPARKWIRE [PATTERN]   (the pattern picks pictures by name)
set -euo pipefail
sparkwire=$(realpath "$1")
only=${2:-.}
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
echo '[{"tick":0,"eye":[0,5.2,12],"target":[0,1.2,0],"field_of_view":15}]' >"$scratch/camera.json"

# draw NAME TICK: draws the scene on standard input.
draw() {
    cat >"$scratch/scene.jsonl"
    [[ $1 =~ $only ]] || return 0
    "$sparkwire" render "$scratch/scene.jsonl" --effects "$scratch" --tick "$2" --camera "$scratch/camera.json" \
        --size 960x320 -o "$scratch/picture.png"
    convert "$scratch/picture.png" -resize 50% -strip -sampling-factor 1x1 -quality 85 "$1.jpg"
}

# row NAME TICK SHARED OWN...: effects side by side, in front of $scenery. Each has the fields SHARED and one OWN.
# They are moved by $leftward hundredths of a block, which centres beams.
row() {
    local own place=0 count=$(($# - 3))
    for own in "${@:4}"; do
        echo "{$3,$own}" >"$scratch/shown$place.json"
        echo "{\"tick\":0,\"op\":\"start\",\"id\":$place,\"effect\":\"shown$place\",\"seed\":3," \
            "\"at\":[$(((2 * place + 1 - count) * 450 / count - leftward))e-2,1.2,0]}"
        place=$((place + 1))
    done | cat - <(echo "$scenery") | draw "$1" "$2"
}

one='"burst":1,"lifetime":9'
light='"blend":"additive","lighting":"none"'

scenery='' leftward=0
row emissive 0 "$one,$light"',"size":2,"texture":"sigil","color":"#ff6020"' '"emissive":0' '"emissive":2' '"emissive":10'
row tiling 0 "$one"',"size":2.2,"texture":"plus"' '"tiling":[1,1]' '"tiling":[3,2]' '"uv_offset":[0.4,0]'
row blend-frames 0 "$one"',"size":3.4,"texture":"blast","sheet":[4,4],"blend_frames":true' \
    '"frame":0' '"frame":0.5' '"frame":1'
row dissolve 0 "$one"',"model":"sphere","size":2.2,"color":"#6080b0","edge":{"color":"#ff8020"}' \
    '"dissolve":0.15' '"dissolve":0.45' '"dissolve":0.75'
row ramp 0 "$one"',"size":2.8,"texture":"flame"' '"glow":1' '"ramp":["#40000000","#ff4000","#ffffc0"]' \
    '"ramp":["#00004000","#2060ff","#c0ffff"]'
row rim 0 "$one"',"model":"sphere","size":2.2,"color":"#2060ff","lighting":"none","two_sided":false' \
    '"rim":{"color":"#ffffff"}' '"rim":{"center_alpha":0}' '"rim":{"edge_alpha":0,"power":0.5}'
row normal-map 30 '"burst":14,"lifetime":9,"shape":{"type":"sphere","radius":0.8},"rotation":[0,360],"size":1.8,"texture":"cloud",
    "color":"#a0a0a0","emitters":[{"burst":1,"lifetime":9,"shape":{"type":"point","offset":[-1.5,0,0.4]},"light":4,
    "color":"#ff6010","texture":"dot","glow":1}]' '"glow":0' '"normal_map":"cloud_normals"'
leftward=120 row along 0 '"beam":{"sag":0.6},"params":{"target":[2.4,0.6,0]},"size":0.5,"texture":"plus"' \
    '"along":"middle"' '"along":"stretch"' '"along":"tile","tiling":[2,1]'
row tail 9 "$light"',"burst":14,"velocity":{"base":[0,2,0],"spread":2.8},"gravity":7,"size":0.12,"texture":"dot"' '"glow":1' \
    '"tail":{"seconds":0.4,"color":"#ffc060","end_color":"#ff200000"}'
row distance 0 '"burst":24,"shape":{"type":"box","size":[2,2,0]},"texture":"dot"' \
    '"size":0.03' '"size":0.03,"min_pixels":10' '"size":0.3,"fade_far":[12.3,13.1]'
row meshes 0 "$one"',"size":1.4,"facing":"emitter","color":"#80b0e0","blend":"cutout"' \
    '"model":"cube"' '"model":"ring"' '"model":"cylinder"' '"model":"cone"' '"model":"sphere"'
row mesh-files 0 "$one"',"size":2.2,"rotation":[0,150,0],"color":"#c0b090","blend":"cutout"' \
    '"model":"robot.obj"' '"model":"casing.obj"' '"model":"shard.obj"'
row shapes 0 "$light"',"burst":1500,"size":0.05,"texture":"dot","color":"#ffb050"' \
    '"shape":{"type":"ring","radius":1.2,"inner":0.7,"arc":270}' \
    '"shape":{"type":"cone","radius":1,"height":2,"offset":[0,-1,0]}' \
    '"shape":{"type":"mesh","mesh":"robot.obj","scale":1.6,"surface":true,"offset":[0,-1.7,0]}'
row facing 1 '"burst":40,"shape":{"type":"sphere","surface":true},"color":"#80b0e0","blend":"cutout"' \
    '"facing":"emitter","model":"cone","size":[0.2,0.45,0.2]' \
    '"facing":"velocity","model":"cone","size":[0.2,0.45,0.2],"velocity":{"outward":0.1}' \
    '"facing":"surface","size":0.35,"brightness":[0.5,1]'
leftward=120 row beams 3 "$light"',"params":{"target":[2.2,0.5,0]},"size":0.1,"texture":"dot","color":"#80a0ff","emissive":1' \
    '"beam":{"sag":0.9}' '"beam":{"segments":32,"noise":0.3,"wavelength":0.3}' \
    '"beam":{"noise":0.1,"wavelength":0.3,"branches":4,"branch_length":1}'

scenery='{"tick":0,"op":"collider","id":"level","mesh":"courtyard.obj"}'
row blends 0 "$one"',"size":2,"texture":"dot","color":"#ff6020"' \
    '"blend":"alpha"' '"blend":"additive"' '"blend":"multiply"' '"blend":"subtract"'
row distortion 0 "$one"',"size":3,"distortion":0.4' '"texture":"ring"' '"texture":"dot","normal_map":"noise_normals"'
row settle 60 '"burst":14,"lifetime":9,"velocity":{"spread":2},"gravity":20,"model":"cube","size":[0.8,0.08,0.2],
    "collision":{"type":"bounce","radius":0.04,"restitution":0.3,"friction":8},"rotation":[[0,360],[0,360],[0,360]],
    "color":"#e0a050","shadows":true,"blend":"cutout"' '"settle":false' '"settle":true'

scenery='{"tick":0,"op":"collider","id":"steps","box":[12,2,2],"at":[0,0.19,-0.5]}
{"tick":0,"op":"collider","id":"lower","box":[12,2,4],"at":[0,-0.3,-0.5]}'
row decal 0 "$one"',"size":3.6,"texture":"sigil","color":"#ffe060","facing":"flat"' '"glow":1' '"glow":1,"decal":true'

# The guide's own files.
guide=../guides/make-combat-effects.md
block() { awk -v wanted="$1" '/^```/ { inside = $0 == "```json" && ++count == wanted; next } inside' $guide; }
block 1 >"$scratch/cut.json"
block 2 >"$scratch/ray.json"
block 4 >"$scratch/bubble.json"
{ block 3 && block 5; } | draw duel 52

#!/usr/bin/env bash
# Draws every built-in effect into this folder, and writes ../reference/gallery.md. An effect's caption is the
# first line of its file.
# usage: generate.sh SPARKWIRE
set -euo pipefail
sparkwire=$(realpath "$1")
cd "$(dirname "$0")"
names=$("$sparkwire" list)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The commands of a scene, for the effect $name. FIELDS are more members of the command, in JSON.

# blocks BLOCK FROM TO
blocks() { echo "{\"tick\":0,\"op\":\"blocks\",\"block\":\"$1\",\"from\":[$2],\"to\":[$3]}"; }
ground() { blocks "${1:-#262c3a}" -24,-1,-24 24,-1,24; }

# emit TICK AT [FIELDS]
emit() { echo "{\"tick\":$1,\"op\":\"emit\",\"effect\":\"$name\",\"at\":[$2]${3:+,$3}}"; }

# start AT [FIELDS]
start() { echo "{\"tick\":0,\"op\":\"start\",\"id\":\"shown\",\"effect\":\"$name\",\"at\":[$1]${2:+,$2}}"; }

# stream EVERY AT EXTENT [VELOCITY [FIELDS]]: an event every so many ticks, so that every age is in the picture.
stream() {
    local at
    for ((at = 0; at <= tick; at += $1)); do
        emit $at "$2" "\"pattern\":{\"type\":\"burst\",\"count\":2,\"extent\":[$3],\"velocity\":[${4:-0,0,0}]}${5:+,$5}"
    done
}

# courtyard AT DISTANCE [PITCH]: the level of that scene, with the camera looking at one place in it.
courtyard() {
    echo '{"tick":0,"op":"block","name":"air","light":0.6}'
    echo '{"tick":0,"op":"collider","id":"level","mesh":"courtyard.obj"}'
    camera=(--at "$1" --distance "$2" --pitch "${3:-15}")
}

# robot AT [YAW]
robot() { echo "{\"tick\":0,\"op\":\"collider\",\"id\":\"$1\",\"mesh\":\"robot.obj\",\"at\":[$1],\"yaw\":${2:--90}}"; }

# shots X Y Z NORMAL: an old hit, which shows its mark, and a new one beside it. X is in tenths.
shots() {
    tick=42 && courtyard "$1e-1,$2,$3" 2.8
    emit 0 "$(($1 + 5))e-1,$2,$3" "\"normal\":[$4]"
    emit 39 "$(($1 - 3))e-1,$2,$3" "\"normal\":[$4]"
}

# Prints the scene that shows $name, and sets the tick to draw and the camera's options.
stage() {
    local i
    tick=30 camera=()
    case $name in
    classic:bubble | classic:suspended)
        echo '{"tick":0,"op":"block","name":"water","color":"#3f76e430","boxes":[],"medium":"water"}'
        blocks water -8,-4,-8 8,8,-1
        stream 2 0,1,-0.6 1,0.5,0.4
        ;;
    classic:note)
        tick=4
        for i in {0..23}; do emit 0 "$((i % 6 * 6))e-1,$((18 - 6 * (i / 6)))e-1,0" "\"params\":{\"pitch\":$i}"; done
        ;;
    classic:netherportal | classic:ender | classic:enchantmenttable) tick=45 && stream 1 0,1,0 0,0,0 1,0.5,1 ;;
    classic:footstep)
        tick=150 && ground sand
        for i in {0..7}; do emit $((i * 20)) "$((i % 2 * 25))e-2,0,$((i * 25))e-2"; done
        ;;
    classic:dripWater | classic:dripLava)
        tick=110 && ground && blocks stone -1,2,-1 0,2,0
        stream 5 0,1.95,0 0.9,0,0.9
        ;;
    classic:tilecrack)
        tick=4 && ground && blocks planks 0,0,0 0,0,0
        echo '{"tick":0,"op":"break","at":[0,0,0]}'
        ;;
    classic:iconcrack | classic:slime | classic:snowballpoof) tick=4 && emit 0 0,1,0 '"count":30' ;;
    classic:crit | classic:magicCrit) tick=3 && emit 0 0,1,0 '"count":24' ;;
    classic:lava) tick=9 && ground && emit 0 0,0.2,0 '"count":9' ;;
    classic:splash | classic:snowshovel) ground && stream 1 0,0.4,0 0.6,0,0.6 ;;
    classic:dragonbreath) tick=190 && ground && stream 4 0,0.9,0 3,0.1,1.5 ;;
    classic:largeexplode) tick=5 && for i in {0..5}; do emit "$i" "$((i % 3 * 4)),$((2 + 4 * (i / 3))),0"; done ;;
    classic:hugeexplosion) tick=7 && emit 0 0,4,0 ;;
    classic:heart | classic:angryVillager) stream 4 0,1,0 1.8,0.9,0.3 ;;
    classic:largesmoke | classic:explode) stream 2 0,1,0 1.6,0.6,0.4 ;;
    classic:*) stream 2 0,1,0 1.2,0.7,0.3 ;;
    pixel:explosion | pixel:sparks) tick=7 && emit 0 0,40,0 ;;
    pixel:dust) tick=24 && for i in {0..6}; do emit $((i * 4)) 0,60,0 '"count":4'; done ;;
    pixel:*) tick=60 && for i in {0..15}; do emit $((i * 4)) 0,60,0 '"count":4'; done ;;
    comet)
        for ((i = 0; i <= tick; ++i)); do
            awk -v t=$i 'BEGIN { printf "{\"tick\":%d,\"op\":\"move\",\"id\":\"a\",\"at\":[%.2f,%.2f,0]}\n", t, t / 5, 2 + sin(t / 5) }'
            ((i > 0)) || start 0,0,0 '"anchor":"a"'
        done
        ;;
    swarm)
        tick=80 && start 0,1,0 '"velocity":[5.4,0,0]'
        echo '{"tick":0,"op":"attractor","id":"a","at":[0,4,0],"radius":8,"strength":9,"falloff":"constant"}'
        ;;
    debris)
        tick=8 && ground && blocks dirt -4,-4,-4 3,-2,3 && blocks sand -3,-1,-3 2,-1,2 && blocks grass 0,-1,-3 2,-1,2
        echo '{"tick":0,"op":"carve","at":[0,0,0],"radius":3}'
        ;;
    fountain | rain | snow) tick=140 && ground && start 0,0,0 ;;
    explosion) tick=7 && ground && emit 0 0,1,0 ;;
    sparks) tick=7 && ground && emit 0 0,0.5,0 ;;
    lightning) tick=2 && ground && emit 0 0,0.1,0 ;;
    shockwave) tick=3 && emit 0 0,0,0 ;;
    fireworks | glitter) tick=21 && emit 0 0,8,0 ;;
    rocket) tick=38 && emit 0 0,0,0 && emit 26 5,0,0 ;;
    confetti) tick=24 && ground && emit 0 0,0.2,0 ;;
    muzzle_flash) tick=0 && courtyard 0.9,1.2,0 3.2 && robot 0,0,0 && emit 0 0.9,1.2,0.45 '"yaw":-90' ;;
    tracer) tick=4 && courtyard 0,1.2,0 9 && for i in 0 1 2; do emit $i "-7,1.$((4 * i)),1"; done ;;
    casing) tick=80 && courtyard 0,0.3,0 2.2 25 && for i in {0..26}; do emit $((3 * i)) -1.3,0.5,-0.2; done ;;
    impact) shots -47 1.5 -6.35 0,0,1 ;;
    impact_metal | impact_sparks) shots -36 1.5 -6.35 0,0,1 ;;
    impact_wood) shots -10 0.7 -3.35 0,0,1 ;;
    impact_dirt) shots -64 0.7 -3.6 0,1,0 ;;
    impact_water) shots 70 0.15 4.4 0,1,0 ;;
    impact_*) shots -76 1.5 -6.5 0,0,1 ;;
    grenade) tick=5 && courtyard 0,1.6,1 9 && emit 0 0,0,1 ;;
    smoke_screen) tick=70 && courtyard 0,1.4,1 9 && start 0,0,1 ;;
    beam | lightning_arc) courtyard 0,1.2,1 8 && robot -3,0,1 && robot 3,0,1 90 && start -2.1,1.2,1.45 '"target":[2.6,1.2,1]' ;;
    shield) tick=45 && courtyard 0,1.1,0 4.5 && robot 0,0,0 && emit 0 0,1.1,0 ;;
    slash) tick=2 && courtyard 0.3,1.1,0 5.5 30 && robot 0,0,0 && emit 0 0,1.2,0 '"yaw":-130,"roll":-15' ;;
    portal) courtyard 3.6,2,-3.2 5.5 && start 3.6,2.1,-3.2 ;;
    heat_haze) courtyard -1,1.3,-3 4 && start -1,0,-2.5 ;;
    healing_aura) tick=50 && courtyard 0,0.9,0 4.5 22 && robot 0,0,0 && start 0,0,0 ;;
    *) tick=90 && start 0,0,0 ;;
    esac
}

# section TITLE PATTERN TEXT [EXCEPT]: draws the effects whose names match PATTERN and not EXCEPT, and prints their table.
section() {
    local name tick picture caption
    printf '\n## %s\n\n%s\n\n| picture | effect |\n| --- | --- |\n' "$1" "$3"
    for name in $names; do
        [[ $name =~ $2 && ! $name =~ ${4:-^$} ]] || continue
        picture=${name/:/-}.jpg
        stage >"$scratch/scene.jsonl"
        "$sparkwire" render "$scratch/scene.jsonl" --tick "$tick" "${camera[@]}" --size 640x480 -o "$scratch/picture.png"
        convert "$scratch/picture.png" -resize 50% -strip -sampling-factor 1x1 -quality 85 "$picture"
        caption=$(sed -n '1s|^// ||p' "../../effects/${name/://}.json")
        echo "| ![$name](../gallery/$picture) | [\`$name\`](../../effects/${name/://}.json)<br>${caption:?$name has no comment} |"
    done
}

combat='^(beam|casing|grenade|healing_aura|heat_haze|impact.*|lightning_arc|muzzle_flash|portal|shield|slash|smoke_screen|tracer)$'
rm -f ./*.jpg
# shellcheck disable=SC2016 # the backticks are Markdown's
{
    echo '# Gallery

Every built-in effect. `sparkwire view NAME` plays one, and [Effect files](effects.md) explains the files.
`./dev gallery` writes this page and its pictures.'
    section Showpieces '^[^:]+$' \
        'A continuous effect, such as `fire`, runs from `start` to `stop`, or for a second after `emit`. A burst, such as
`explosion`, plays once with either command.' "$combat"
    section Combat "$combat" \
        'Each of these has the parameter `size`, and most have `color`. `sparkwire view courtyard` plays them together, in the level
that these pictures show. [Make combat effects](../guides/make-combat-effects.md) builds three of them from nothing.'
    section Classic '^classic:' \
        "The 35 particle types of Minecraft's console edition, with textures of our own. An event makes one particle, unless it
gives a \`count\` or a \`pattern\`; most pictures show many events. The colours are in the
[palette](../../effects/palette.json)."'

These effects use layers 0 (most), 1 (blocks), 2 (items), 3 (footsteps and blasts) and 4 (dragon breath). This command gives
those layers the caps of that edition:

```json
{"op":"viewer","policy":"evict_oldest","layer_budgets":{"0":200,"1":200,"2":200,"3":200,"4":1000}}
```'
    section Pixel '^pixel:' \
        'The five presets of PixelRoot32, in the plane of x and y. A unit is a pixel, and a frame is 1/20 s. An event makes 50
particles, unless it gives a `count`.'
} >"$scratch/gallery.md"
cp "$scratch/gallery.md" ../reference/gallery.md

#!/bin/sh
# Writes demo.jsonl beside this script: an island at dusk, and 21 seconds of effects on it.
set -eu
cd "$(dirname "$0")"

awk '
function command(tick, op, fields) { printf "{\"tick\":%d,\"op\":\"%s\",%s}\n", tick, op, fields }
function triple(x, y, z) { return sprintf("[%g,%g,%g]", x, y, z) }
function fill(x, y, z, to_x, to_y, to_z, block) {
    command(0, "blocks", "\"from\":" triple(x, y, z) ",\"to\":" triple(to_x, to_y, to_z) ",\"block\":\"" block "\"")
}
# An upright cylinder about the middle of the cell at x and z, in strips.
function disc(x, z, radius, low, high, block,    row, half) {
    for (row = -int(radius); row <= radius; ++row) {
        half = int(sqrt(radius * radius - row * row))
        fill(x - half, low, z + row, x + half, high, z + row, block)
    }
}
function emit(tick, effect, at, more) { command(tick, "emit", "\"effect\":\"" effect "\",\"at\":" at more) }
function start(id, effect, more) {
    command(0, "start", "\"id\":\"" id "\",\"effect\":\"" effect "\"," more)
    command(last, "stop", "\"id\":\"" id "\"")
}
function blast(tick, x, y, z, radius) {
    command(tick, "carve", "\"at\":" triple(x, y, z) ",\"radius\":" radius ",\"speed\":[6,12]")
    emit(tick, "explosion", triple(x, y + 0.3, z), ",\"params\":{\"size\":" radius * 0.42 "}")
}
function rocket(tick, x, height, radius, color) {
    emit(tick, "rocket", triple(x, 4, -7), sprintf( \
        ",\"velocity\":[%g,0,0],\"params\":{\"height\":%g,\"radius\":%g,\"color\":\"%s\"}", x / 3, height, radius, color))
}
function hundredths(x) { return int(x * 100) / 100 }

BEGIN {
    last = 420

    # The island, whose lawn is at a height of 4.
    command(0, "block", "\"name\":\"air\",\"light\":0.62")
    disc(0, 0, 10.4, 0, 1, "stone")
    disc(0, 0, 11.4, 2, 2, "dirt")
    disc(0, 0, 11.4, 3, 3, "grass")

    # A fountain on a stepped mound.
    disc(-6, 3, 3.5, 3, 3, "sand")
    disc(-6, 3, 2.3, 4, 4, "slab")
    fill(-7, 4, 2, -5, 4, 4, "stone")
    fill(-6, 5, 3, -6, 5, 3, "slab")
    start("fountain", "fountain", "\"at\":[-5.5,5.5,3.5],\"params\":{\"height\":4.5}")

    # A beacon on a hill, under a column of smoke.
    disc(-2, -5, 4.3, 4, 4, "grass")
    disc(-2, -5, 2.5, 5, 5, "grass")
    fill(-3, 5, -6, -1, 5, -4, "stone")
    start("fire", "fire", "\"at\":[-1.5,6,-4.5],\"params\":{\"size\":1.7}")
    start("firelight", "light", "\"at\":[-1.5,6,-4.5],\"params\":{\"size\":1.3}")
    start("smoke", "smoke", "\"at\":[-1.5,7.6,-4.5],\"params\":{\"size\":1.6}")

    # A swarm that is thrown past an attractor, and winds in to it.
    command(0, "attractor", "\"id\":\"well\",\"at\":[7,10,-2],\"radius\":8,\"strength\":9,\"falloff\":\"constant\"")
    start("swarm", "swarm", "\"at\":[7,7,-1],\"velocity\":[5.4,0,0]")
    command(last + 80, "close", "\"id\":\"well\"")

    # A comet on an anchor that circles the island.
    for (tick = 0; tick < last; ++tick) {
        turn = tick / 14 + 0.5
        command(tick, "move", "\"id\":\"flyer\",\"at\":" \
            triple(hundredths(0.5 + 10 * cos(turn)), hundredths(7 + 1.3 * sin(2.5 * turn)), hundredths(0.5 + 10 * sin(turn))))
        if (tick == 0) start("comet", "comet", "\"anchor\":\"flyer\",\"params\":{\"size\":1.3}")
    }

    blast(24, 0.5, 4.6, 6.5, 3.2)
    blast(96, 7, 4.2, 3, 2.7)
    blast(170, 1, 4.2, 1, 2.4)
    blast(240, 6, 4.2, -6, 2.8)
    emit(306, "lightning", triple(-3, 4, 9))
    blast(306, -3, 4, 9, 2.2)
    blast(370, -8, 4.2, -3, 2.6)
    blast(last, -1.5, 6, -4.5, 3.6)

    split("#b24cff #4cff66 #ff4066 #338cff #ffa030", colors, " ")
    for (n = 0; n < 13; ++n)
        rocket(8 + 29 * n, 5 * sin(2.4 * n + 3.1), 9 + n % 3, 3 + n % 2, colors[n % 5 + 1])
}' | sort -s -t : -k 2n >demo.jsonl

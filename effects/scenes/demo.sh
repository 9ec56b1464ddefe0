#!/bin/sh
# Writes demo.jsonl beside this script: an island at dusk, and a minute of effects on it. The demo shows its
# markers as captions.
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
function run(from, to, id, effect, more) {
    command(from, "start", "\"id\":\"" id "\",\"effect\":\"" effect "\"," more)
    command(to, "stop", "\"id\":\"" id "\"")
}
function start(id, effect, more) { run(0, last, id, effect, more) }
function act(tick, animation) {
    command(tick, "play", "\"id\":\"stoker\",\"model\":\"stoker\",\"anchor\":\"feet\",\"animation\":\"" animation "\"")
}
function say(tick, words) { command(tick, "marker", "\"name\":\"" words "\"") }
function allow(tick, budget) { command(tick, "viewer", "\"id\":\"latecomer\",\"budget\":" budget) }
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
    last = 1140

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
    command(last + 60, "close", "\"id\":\"well\"")

    # A comet on an anchor that circles the island.
    for (tick = 0; tick < 400; ++tick) {
        turn = tick / 14 + 0.5
        command(tick, "move", "\"id\":\"flyer\",\"at\":" \
            triple(hundredths(0.5 + 10 * cos(turn)), hundredths(7 + 1.3 * sin(2.5 * turn)), hundredths(0.5 + 10 * sin(turn))))
        if (tick == 0) run(0, 400, "comet", "comet", "\"anchor\":\"flyer\",\"params\":{\"size\":1.3}")
    }

    # A model that walks round the lawn on an anchor, and later spins and rests there.
    for (tick = 0; tick < 366; ++tick) {
        turn = tick / 42 - 2.2
        command(tick, "move", "\"id\":\"feet\",\"scale\":2,\"yaw\":" (180 - int(turn * 180 / 3.14159)) ",\"at\":" \
            triple(hundredths(2.5 + 2 * cos(turn)), 4, hundredths(1.5 + 2 * sin(turn))))
        if (tick == 0) act(0, "walk")
    }
    act(366, "idle")
    act(420, "spin")
    act(600, "idle")
    act(940, "spin")
    command(last, "stop", "\"id\":\"stoker\"")

    split("#b24cff #4cff66 #ff4066 #338cff #ffa030", colors, " ")
    for (n = 0; n < 13; ++n)
        rocket(28 + 29 * n, 5 * sin(2.4 * n + 3.1), 9 + n % 3, 3 + n % 2, colors[n % 5 + 1])

    say(0, "The server sends events. No particle crosses the network.")
    blast(24, 0.5, 4.6, 7.5, 3)

    say(70, "A second viewer joins late, over a link that loses one datagram in five.")
    blast(116, 8, 4.2, 4, 2.7)
    say(135, "It has the same particles, bit for bit.")

    say(240, "A crater is one event. Each viewer finds the debris, and bounces it off the blocks.")
    blast(260, 6, 4.2, -7, 2.8)
    blast(320, -8, 4.2, -4, 2.6)
    emit(360, "confetti", triple(0.5, 3, 7.5))

    say(420, "A Blockbench model: its animation plays the effects.")

    say(600, "Rain ripples where it lands, even in the craters.")
    run(600, 760, "rain", "rain", "\"at\":[-0.5,5,0.5],\"params\":{\"width\":16}")
    emit(660, "lightning", triple(-4, 4, 9))
    blast(660, -4, 4, 9, 2.2)
    emit(720, "lightning", triple(9, 4, -2))
    blast(720, 9, 4, -2, 2.2)

    say(780, "With a small budget, viewer 2 shows fewer particles, and each is still exact.")
    allow(780, 1000)
    for (n = 0; n < 7; ++n)
        rocket(770 + 22 * n, 5 * sin(2.4 * n), 9 + n % 3, 3 + n % 2, colors[n % 5 + 1])

    say(950, "The budget is lifted, and the missing particles appear in mid-air.")
    allow(950, "\"none\"")
    say(1030, "Thousands of particles, from a few kilobytes a second.")
    for (n = 0; n < 26; ++n)
        rocket(915 + 8 * n, 6 * sin(2.4 * n), 8 + n % 5, 3 + n % 2, colors[n % 5 + 1])
    blast(last, -1.5, 6, -4.5, 3.6)
}' | sort -s -t : -k 2n >demo.jsonl

#!/bin/sh
# Writes courtyard.jsonl beside this script: four robots fight for twenty seconds, in a level made of triangles.
set -eu
cd "$(dirname "$0")"

awk '
function command(tick, op, fields) { printf "{\"tick\":%d,\"op\":\"%s\",%s}\n", tick, op, fields }
function hundredths(x) { return int(x * 100) / 100 + 0 }
function triple(x, y, z) { return "[" hundredths(x) "," hundredths(y) "," hundredths(z) "]" }
function emit(tick, effect, more) { command(tick, "emit", "\"effect\":\"" effect "\"," more) }
function run(from, to, effect, more) {
    command(from, "start", "\"id\":\"" effect "\",\"effect\":\"" effect "\"," more)
    command(to, "stop", "\"id\":\"" effect "\"")
}
function say(tick, words) { command(tick, "marker", "\"name\":\"" words "\"") }
function on(robot, height) { return "\"anchor\":\"" robot "\",\"at\":[0," height ",0]" }
function yaw(x, z) { return "\"yaw\":" int(atan2(-x, -z) * 57.3) }
function move(tick, robot, x, z, to_x, to_z) {
    command(tick, "move", "\"id\":\"" robot "\",\"at\":" triple(x, 0, z) "," yaw(to_x - x, to_z - z))
    if (tick == 0) command(0, "collider", "\"id\":\"" robot " body\",\"mesh\":\"robot.obj\",\"anchor\":\"" robot "\"")
}
# A place at the height of the gun, so far ahead of the gunner and to its right, with the yaw of the gun.
function by_gun(ahead, right) {
    return "\"at\":" triple(-6 + ahead * aim_x - right * aim_z, 1.2, 2.5 + ahead * aim_z + right * aim_x) "," yaw(aim_x, aim_z)
}
# The gunner fires five shots at a surface, and scatters them.
function volley(tick, x, y, z, normal,    way, shot, hit) {
    move(tick, "gunner", -6, 2.5, x, z)
    way = sqrt((x + 6) ^ 2 + (z - 2.5) ^ 2)
    aim_x = (x + 6) / way
    aim_z = (z - 2.5) / way
    for (shot = 1; shot <= 5; ++shot) {
        hit = triple(x + 0.4 * sin(2.4 * shot + tick), y + (normal == wall) * 0.3 * cos(4 * shot + tick), z)
        emit(tick + 3 * shot, "muzzle_flash", by_gun(0.9, 0.45))
        emit(tick + 3 * shot, "casing", by_gun(0.3, 0.6))
        emit(tick + 3 * shot, "tracer", by_gun(0.9, 0.45) ",\"target\":" hit)
        emit(tick + 3 * shot + int(way / 2.5), "impact", "\"at\":" hit ",\"normal\":" normal ",\"params\":{\"size\":1.4}")
    }
}

BEGIN {
    last = 400
    wall = "[0,0,1]"
    ground = "[0,1,0]"

    command(0, "block", "\"name\":\"air\",\"light\":0.55")
    command(0, "collider", "\"id\":\"level\",\"mesh\":\"courtyard.obj\"")
    run(0, last, "portal", "\"at\":[3.6,2.1,-3.2]")
    run(0, last, "fire", "\"at\":[8,1.1,0.5],\"params\":{\"size\":0.8}")
    run(0, last, "heat_haze", "\"at\":[8,1.8,0.5]")

    say(0, "One effect picks each impact by the surface that was hit.")
    for (tick = 0; tick < 300; tick += 100) {
        volley(tick, -3.6, 1.6, -6.35, wall)
        volley(tick + 25, -0.95, 0.65, -3.35, wall)
        volley(tick + 50, -7.2, 2.2, -6.5, wall)
        volley(tick + 75, -6.4, 0.7, -3.6, ground)
    }
    volley(300, 7, 0.15, 4.4, ground)

    for (tick = 0; tick < 260; ++tick) {
        guard_x = -1.6 + 0.8 * sin(tick / 19)
        guard_z = -0.2 + 0.9 * cos(tick / 19)
        caster_x = 5.2 + 0.6 * cos(tick / 15)
        caster_z = 1.2 + sin(tick / 23)
        move(tick, "guard", guard_x, guard_z, caster_x, caster_z)
        move(tick, "caster", caster_x, caster_z, guard_x, guard_z)
    }
    say(20, "A beam follows both robots, and the shield dissolves.")
    emit(10, "shield", on("guard", 1.1) ",\"params\":{\"seconds\":4}")
    run(20, 70, "beam", on("caster", 1.2) ",\"target\":{" on("guard", 1.1) "},\"params\":{\"color\":\"#ff5030\"}")
    run(80, 105, "lightning_arc", on("caster", 1.2) ",\"target\":{" on("guard", 1.1) "}")

    move(0, "fencer", -2.6, 4.6, 0, 6)
    run(0, 120, "healing_aura", on("fencer", 0))
    for (n = 0; n < 12; ++n)
        emit(30 + 40 * int(n / 2) + 8 * (n % 2), "slash", "\"at\":[-2.6,1.2,4.6],\"yaw\":-110,\"roll\":" (n % 2 ? 150 : -20))

    say(110, "A grenade scorches the floor, and its fragments lie where they land.")
    emit(110, "grenade", "\"at\":[2,0,3.4]")
    run(150, 260, "healing_aura", on("guard", 0))
    run(150, 240, "beam", on("caster", 1.2) ",\"target\":{" on("guard", 1.1) "},\"params\":{\"color\":\"#40ff80\"}")

    say(240, "Smoke hides what glows behind it.")
    run(240, last, "smoke_screen", "\"at\":[2.5,0,0.5]")
}' | sort -s -t : -k 2n >courtyard.jsonl

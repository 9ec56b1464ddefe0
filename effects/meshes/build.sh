#!/bin/sh
# Writes the built-in mesh files beside this script. A material's name is the surface of a collider.
set -eu
cd "$(dirname "$0")"

awk '
function begin(name) { file = name ".obj"; print "# Written by build.sh." >file }
function made_of(material) { print "usemtl " material >file }
function rounded(x) { return int(1000 * x + (x < 0 ? -0.5 : 0.5)) / 1000 + 0 }
function vertex(x, y, z) { print "v", rounded(x), rounded(y), rounded(z) >file }
# Joins the last `rings` rings of vertices, from the lowest up, and closes both ends.
function skin(sides, rings,    ring, side, at, after, bottom, top) {
    for (side = 0; side < sides; ++side) {
        for (ring = 0; ring < rings - 1; ++ring) {
            at = (ring - rings) * sides + side
            after = at - side + (side + 1) % sides
            print "f", at, after, after + sides, at + sides >file
        }
        bottom = " " (side - rings * sides) bottom
        top = top " " (side - sides)
    }
    print "f" bottom "\nf" top >file
}
# An upright solid. Its outline is a list of heights, each followed by the radius there.
function lathe(x, z, sides, outline,    count, numbers, n, side, turn) {
    count = split(outline, numbers, " ")
    for (n = 1; n < count; n += 2) for (side = 0; side < sides; ++side) {
        turn = 6.2832 * (side + 0.5) / sides
        vertex(x + numbers[n + 1] * sin(turn), numbers[n], z + numbers[n + 1] * cos(turn))
    }
    skin(sides, count / 2)
}
function corners(x, y, z, to_x, to_z) { vertex(x, y, z); vertex(x, y, to_z); vertex(to_x, y, to_z); vertex(to_x, y, z) }
function box(x, y, z, to_x, to_y, to_z) { corners(x, y, z, to_x, to_z); corners(x, to_y, z, to_x, to_z); skin(4, 2) }
function crate(x, y, z, side) {
    box(x + 0.05, y, z + 0.05, x + side - 0.05, y + side - 0.1, z + side - 0.05)
    box(x, y, z, x + side, y + 0.14, z + side)
    box(x, y + side - 0.14, z, x + side, y + side, z + side)
}
function barrel(x, z) { lathe(x, z, 10, "0 0.4  0.35 0.4  0.4 0.45  0.45 0.4  0.8 0.4  0.85 0.45  0.9 0.4  1.2 0.4") }

BEGIN {
    begin("casing")
    lathe(0, 0, 8, "0 0.15  0.06 0.15  0.09 0.11  0.14 0.15  0.7 0.14  0.82 0.09  1 0.09")

    begin("shard")
    vertex(-0.5, -0.12, -0.1); vertex(-0.1, -0.15, 0.35); vertex(0.5, -0.1, 0.1); vertex(0.15, -0.14, -0.35)
    vertex(-0.25, 0.1, -0.05); vertex(-0.05, 0.2, 0.15); vertex(0.2, 0.14, 0.05); vertex(0.1, 0.08, -0.2)
    skin(4, 2)

    # It hovers, and faces -z. Its gun ends at (0.45, 1.2, -0.9).
    begin("robot")
    made_of("metal")
    lathe(0, 0, 8, "0.3 0.06  0.75 0.24  0.85 0.17  1.3 0.38  1.45 0.28  1.48 0.1")
    lathe(0, 0, 8, "1.5 0.12  1.6 0.2  1.78 0.2  1.88 0.1")
    lathe(-0.47, 0, 6, "0.75 0.06  1.1 0.08  1.3 0.15  1.45 0.1")
    lathe(0.47, 0, 6, "1.1 0.08  1.3 0.15  1.45 0.1")
    made_of("sand")
    box(-0.14, 1.64, -0.23, 0.14, 1.73, 0)
    box(0.38, 1.1, -0.5, 0.52, 1.28, 0.1)
    box(0.42, 1.17, -0.9, 0.48, 1.23, -0.5)

    # It is open towards +x and +z, where the camera starts.
    begin("courtyard")
    for (x = -10; x < 10; x += 2) for (z = -7; z < 7; z += 2) {
        made_of((x + z + 1) % 4 ? "stone" : "concrete")
        corners(x, 0, z, x + 2, z + 2)
        print "f -4 -3 -2 -1" >file
    }
    made_of("concrete")
    box(-10.3, -0.8, -7.3, 10.3, -0.1, 7.3)
    box(-10, 0, -7, 10, 4.6, -6.5)
    box(-10, 0, -6.5, -9.5, 3, 7)
    made_of("stone")
    box(-10.2, 4.2, -7.2, 10.2, 4.8, -5)
    box(-10.2, 3, -6.5, -9.3, 3.3, 7.2)
    for (n = 0; n < 6; ++n)
        lathe(3.6 * n - 9, -5.6, 8, "0 0.55  0.3 0.55  0.45 0.38  3.8 0.32  4 0.5  4.2 0.5")
    for (n = 0; n < 3; ++n)
        lathe(3.6, -3.2, 12, "0 " (2.3 - 0.4 * n) "  " (0.15 + 0.15 * n) " " (2.3 - 0.4 * n))
    made_of("metal")
    box(-4.7, 0, -6.5, -2.5, 3, -6.35)
    barrel(-8.7, -3.6); barrel(-8.6, -2.6); barrel(8.6, -4.2)
    lathe(8, 0.5, 8, "0 0.4  0.1 0.15  0.7 0.15  1 0.6  1.1 0.6")
    made_of("wood")
    crate(-1.6, 0, -4.6, 1.3); crate(-0.2, 0, -4.4, 1); crate(-1.3, 1.3, -4.5, 1); crate(-9.2, 0, 4.5, 1.3)
    made_of("dirt")
    lathe(-6.4, -3.6, 9, "0 1.7  0.45 1.1  0.7 0.4")
    made_of("water")
    lathe(7, 4.4, 12, "0 1.6  0.15 1.6")
}'

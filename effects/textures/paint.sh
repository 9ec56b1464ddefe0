#!/bin/sh
# Paints the built-in textures beside this script, with ImageMagick.
set -eu
cd "$(dirname "$0")"

# paint NAME SIDE SHADE ALPHA
# SHADE and ALPHA are -fx expressions of xx and yy, which run from -1 to 1 (yy upwards), and rr, the distance
# from the middle. They may read cloudy noise from u, or from p{x, y}, which repeats after SIDE texels.
paint() {
    place='xx = (2 * i + 1) / w - 1; yy = 1 - (2 * j + 1) / h; rr = hypot(xx, yy);'
    convert -limit thread 1 -seed 7 -size "$2x$2" xc:gray +noise Random -channel R -separate +channel \
        -virtual-pixel tile \( -clone 0 -blur 0x6 -auto-level \) \( -clone 0 -blur 0x2 -auto-level \) \
        -delete 0 -fx '0.72 * u + 0.28 * v' \
        \( -clone 0 -fx "$place $3" \) \( -clone 0 -fx "$place $4" \) -delete 0 \
        -alpha off -compose CopyOpacity -composite \
        -depth 8 -strip -define png:color-type=4 "$1.png"
}

# A point of light with a long, soft skirt.
paint glow 64 1 'max(0, 1 - rr * rr)^2 * (0.45 * exp(-4 * rr * rr) + 0.55 * exp(-22 * rr * rr))'

# A small solid dot, which stays bright when it is a few pixels wide or stretched into a streak.
paint dot 32 1 'min(1, 1.3 * max(0, 1 - rr * rr)^2)'

# A twinkle with four rays.
paint star 64 1 'min(1, max(0, 1 - rr) * (exp(-26 * abs(xx)) + exp(-26 * abs(yy)) + 1.2 * exp(-18 * rr * rr)))'

# A ragged cloud, for smoke and flame.
paint puff 64 '0.7 + 0.3 * u' 'min(1, max(0, 1 - rr * rr)^2 * max(0, 2.2 * u - 0.25 - 0.5 * rr))'

# A shock wave: sharp outside, trailing off within.
paint ring 128 1 'rr > 0.9 ? max(0, 1 - (rr - 0.9) / 0.08)^2 : (rr / 0.9)^9'

# Clouds that repeat, with as many texels of each grey: the mask that particles dissolve by, unless they name another.
convert -limit thread 1 -seed 5 -size 128x128 xc:gray +noise Random -channel R -separate +channel -virtual-pixel tile \
    \( -clone 0 -blur 0x7 -auto-level \) \( -clone 0 -blur 0x2.5 -auto-level \) -delete 0 -fx '0.7 * u + 0.3 * v' \
    -equalize -depth 8 -strip -define png:color-type=0 noise.png

# A billowing cloud, for thick smoke and fireballs. Folding the noise about its middle makes round lumps.
lumps='lump = 1.2 * abs(2 * p{i / 2, j / 2} - 1) + 0.4 * abs(2 * p{j * 1.3, i * 1.3} - 1);'
paint cloud 128 "$lumps 0.76 + 0.26 * lump - 0.1 * rr * rr" \
    "$lumps dense = max(0, min(1, 1.35 - 1.7 * rr + 0.6 * lump)); dense * dense * (3 - 2 * dense) * min(1, max(0, 6 - 6 * rr))"

# Noise that depends only on the direction from the middle, for whatever has rays.
rays='turn = atan2(yy, xx) / (2 * pi); ray = p{w * turn * 3, 9};'

# A burst of flame seen from the front, and a tongue of it whose root is at the bottom.
paint flash 64 1 "$rays max(0, 1 - rr / (0.4 + 0.6 * ray * ray))^1.1"
paint flame 64 1 'up = (yy + 1) / 2; wide = 2.3 * up^0.6 * (1 - up) + 0.01;
    max(0, 1 - (xx / wide)^2) * max(0, 1.25 - up - 1.5 * up * (1 - p{2 * i, j / 2}) + 0.3 * u) * min(1, 12 * up)'

# What a hit leaves behind: a chipped hole with cracks, a hole in a bright dent, and soot.
paint crack 64 "$rays rr < 0.13 + 0.1 * u ? 0.05 : rr < 0.2 + 0.3 * ray ? 0.35 + 0.7 * u + 0.6 * yy : 0.2" \
    "$rays rr < 0.2 + 0.3 * ray ? 1 : max(0, 1 - rr) * (0.7 * u + 1.6 * exp(-90 * abs(rr * (ray - 0.55))))"
paint dent 64 'rr < 0.2 ? 0.03 : rr < 0.36 + 0.15 * u ? 0.8 - 0.9 * yy : 0.1' 'rr < 0.36 + 0.15 * u ? 1 : max(0, 1 - rr) * (0.4 + u)'
paint scorch 128 1 "$rays min(1, max(0, 1 - rr / (0.6 + 0.4 * ray)) * (1 + 2 * u))"

# The arc of a blade, for a ring: sharp along the top, widest near the left end, and streaked.
paint crescent 128 1 'along = i / w; deep = j / h / (0.02 + 2.4 * along^0.45 * (1 - along)^1.2);
    min(1, j / 3) * min(1, 14 * along) * (1 - along)^0.6 * min(1, exp(-9 * deep) + max(0, 1 - deep)^1.5 * (1.5 * p{i / 8, 3 * j} - 0.2))'

# Threads of energy that repeat from left to right.
paint strands 128 1 '(1 - yy * yy)^2 * min(1, 0.15 + exp(-14 * abs(p{i, j / 2} - 0.5 + 0.45 * yy)))'

# A whirlpool.
paint swirl 128 1 "$rays min(1, max(0, 8 - 8 * rr)) * rr^1.3 * min(1, 2.2 * p{w * (turn + 0.55 * rr), 150 * rr}^2.5)"

# A honeycomb that repeats, ten cells across and twelve down. Two of it wrap a sphere.
paint hexagons 240 1 'across = abs((i + 0.5) % 24 / 12 - 1); up = 1.732 * abs((j + 0.5) % 40 / 20 - 1);
    edge = min(max(across, across / 2 + 0.866 * up), max(1 - across, (1 - across) / 2 + 0.866 * (1.732 - up)));
    0.2 + 0.25 * edge^4 + 0.7 * edge^16'

# A magic circle: two rings with marks between them, round six petals.
paint sigil 192 1 'turn = atan2(yy, xx); petal = abs(rr - 0.42 - 0.3 * abs(cos(3 * turn)));
    mark = (abs(rr - 0.85) < 0.035) * max(0, 3 * cos(36 * turn) - 1.5) * (cos(6 * turn) < 0.8);
    min(1, mark + max(0, 1.4 - 70 * min(min(abs(rr - 0.95), 1.4 * abs(rr - 0.75)), min(petal, 1.4 * abs(rr - 0.4)))))'

# The sign of healing.
paint plus 32 1 'max(0, min(1, 8 * min(0.26 - min(abs(xx), abs(yy)), 0.8 - max(abs(xx), abs(yy))) + 0.5))'

# normals NAME SIDE HEIGHT
# Makes NAME_normals.png, the normal map of a relief that is HEIGHT texels high where NAME.png is solid white.
normals() {
    slope="xx = (p[-1,0] - p[1,0]) * $3 / 2; yy = (p[0,1] - p[0,-1]) * $3 / 2; whole = 2 * sqrt(xx * xx + yy * yy + 1);"
    convert "$1.png" -background black -alpha remove -alpha off -virtual-pixel tile -resize "$2x$2" -blur 0x1 \
        \( -clone 0 -fx "$slope 0.5 + xx / whole" \) \( -clone 0 -fx "$slope 0.5 + yy / whole" \) \
        \( -clone 0 -fx "$slope 0.5 + 1 / whole" \) -delete 0 -combine -depth 8 -strip "png24:$1_normals.png"
}

normals puff 64 16
normals cloud 48 11
normals noise 48 6

# draw NAME COLUMNS ROWS
# Makes a sheet of so many cells from the sprites in NAME.txt.
draw() {
    awk -v columns="$2" -v rows="$3" '
        BEGIN {
            count = split("# ffffff + d0d0d0 - 9c9c9c = 585860 y ffe45c o ff9a20 r e8341c R 981410 " \
                "b b4dcff B 5c94e8", inks, " ")
            for (i = 1; i < count; i += 2) ink[inks[i]] = inks[i + 1] "ff"
            ink["."] = "00000000"
            line = 8
        }
        $1 == "@" { first = $2; line = 0; next }
        line < 8 {
            for (sprite = 1; sprite <= NF; ++sprite) {
                cell = first + sprite - 1
                for (x = 0; x < 8; ++x)
                    pixel[cell % columns * 8 + x, int(cell / columns) * 8 + line] = ink[substr($sprite, x + 1, 1)]
            }
            ++line
        }
        function byte(hex, at) {
            return 16 * index("123456789abcdef", substr(hex, at, 1)) + index("123456789abcdef", substr(hex, at + 1, 1))
        }
        END {
            printf "# ImageMagick pixel enumeration: %d,%d,255,srgba\n", columns * 8, rows * 8
            for (y = 0; y < rows * 8; ++y) for (x = 0; x < columns * 8; ++x) {
                hex = (x, y) in pixel ? pixel[x, y] : ink["."]
                printf "%d,%d: (%d,%d,%d,%d)\n", x, y, byte(hex, 1), byte(hex, 3), byte(hex, 5), byte(hex, 7)
            }
        }' "$1.txt" | convert txt:- -depth 8 -strip "png32:$1.png"
}

draw classic 16 16
draw breath 8 1
draw footprint 1 1

# A blast in sixteen frames of 32 pixels: a lumpy ball that swells, hollows and breaks up as tt goes to 1.
frame='tt = (floor(i / 32) + 4 * floor(j / 32) + 1) / 16; xx = (i % 32 - 15.5) / 16; yy = (j % 32 - 15.5) / 16;
    rr = hypot(xx, yy) / (0.3 + 0.62 * sqrt(tt)) + 0.4 * (u - 0.5);'
convert -limit thread 1 -seed 3 -size 32x32 xc:gray +noise Random -channel R -separate +channel \
    -virtual-pixel tile -blur 0x1.6 -auto-level -write mpr:lumps +delete -size 128x128 tile:mpr:lumps \
    \( -clone 0 -fx "$frame round(7 * min(1, 0.85 + 0.5 * u - 0.3 * rr * rr - 0.2 * tt - 0.15 * yy)) / 7" \) \
    \( -clone 0 -fx "$frame (rr < 0.95) * (rr > 1.5 * tt - 0.75) * (u > 1.6 * tt - 1)" \) -delete 0 \
    -alpha off -compose CopyOpacity -composite -depth 8 -strip -define png:color-type=4 blast.png

# tile NAME DARK LIGHT SHADE
# The surface of a block or an item, 16 pixels wide, in five tones from DARK to LIGHT. SHADE is an -fx
# expression that may read noise from u.
tile() {
    convert -limit thread 1 -seed 11 -size 16x16 xc:gray +noise Random -channel R -separate +channel \
        -fx "round(4 * max(0, min(1, $4))) / 4" -colorspace sRGB -type TrueColor +level-colors "$2,$3" \
        -depth 8 -strip "png24:$1.png"
}

tile stone '#5e6166' '#a0a3a8' '(u + p[1,0] + p[2,0]) / 2 - 0.25'
tile dirt '#583a22' '#9c724a' 'u'
tile grass '#3e7028' '#7ab858' '(u + p[0,1]) / 1.5 - 0.15'
tile sand '#c0ac70' '#f0e4ac' 'u'
tile planks '#6c4e28' '#c49c60' 'j % 4 == 3 ? 0 : 0.45 + (u + p[1,0]) / 4'

# An item fills its square, so that no patch of it is empty.
ball='1 - hypot(i - 5, j - 5) / 14 + 0.4 * (u - 0.5)'
tile apple '#8c1414' '#ff6450' "$ball"
tile slimeball '#3c8c34' '#a4f08c' "$ball"
tile snowball '#b0c8e0' '#ffffff' "$ball"

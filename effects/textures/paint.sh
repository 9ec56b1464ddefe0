#!/bin/sh
# Paints the built-in textures beside this script, with ImageMagick.
set -eu
cd "$(dirname "$0")"

# paint NAME SIDE SHADE ALPHA
# SHADE and ALPHA are -fx expressions of xx and yy, which run from -1 to 1 (yy upwards), and rr, the distance
# from the middle. They may read cloudy noise from u.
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

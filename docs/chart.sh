#!/usr/bin/env bash
# Draws images/performance.svg from the tables under "Simulation" and "Other engines" in operations/performance.md.
set -euo pipefail
cd "$(dirname "$0")"

awk -F ' *[|] *' '
function bar(label, figure, colour,    value, width) {
    value = figure
    gsub(",", "", value)
    width = decade * (log(value) / log(10) + 1)
    y += 22
    bars = bars sprintf("<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", left - 8, y, label)
    bars = bars sprintf("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"15\" fill=\"%s\"/>\n", left, y - 12, width, colour)
    bars = bars sprintf("<text x=\"%d\" y=\"%d\">%s</text>\n", left + width + 6, y, figure)
}
BEGIN { left = 260; decade = 90; y = 40; ours = "#e0701c"; theirs = "#8791a0" }
/^## / { section = $0; y += section == "## Other engines" ? 14 : 0 }
$3 !~ /^[0-9][0-9.,]*$/ { next }
section == "## Simulation" { bar($2, $3, $2 ~ /bare/ ? theirs : ours) }
section == "## Other engines" {
    split($2, name, " in ")
    bar(name[1] ": Sparkwire", $3, ours)
    bar(name[2], $4, theirs)
    y += 6
}
END {
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"820\" height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">\n", y + 40
    printf "<rect width=\"820\" height=\"%d\" fill=\"white\"/>\n", y + 40
    printf "<text x=\"%d\" y=\"26\" font-weight=\"bold\">Nanoseconds per particle and tick, on a logarithmic scale</text>\n", left
    for (power = -1; power <= 4; ++power) {
        x = left + decade * (power + 1)
        printf "<line x1=\"%d\" x2=\"%d\" y1=\"42\" y2=\"%d\" stroke=\"#e4e4e4\"/>\n", x, x, y + 8
        printf "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\" fill=\"#666\">%g</text>\n", x, y + 24, 10 ^ power
    }
    print bars "</svg>"
}' operations/performance.md >images/performance.svg

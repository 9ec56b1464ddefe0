# Judges the reports of a bot that shoots, and then of a player who stands and watches. Each shot leaves one
# casing for 15 seconds, so casings count the flashes that a window shows.
function fail(why) { print "error: " FILENAME ":" FNR ": " why; failed = 1 }
function require(holds, what) { if (!holds) missing = missing "\n  " what }

NF == 9 && /^[0-9]/ {
    tick = $1; shots = $2; cancelled = $3; muzzle = $4; casings = $5
    sparks = $6; players = $7; torches = $8; torches_in_hand = $9
    who = FILENAME == ARGV[1] ? "bot" : "watcher"

    if (sparks > 0) sparked[who] = 1
    if (players == 2 && torches >= 2) {
        ++lit_frames[who]
        if (torches_in_hand != torches) fail("a torch is not on the player as drawn")
    }
    if (who == "watcher") {
        if (casings > witnessed) witnessed = casings
        next
    }
    if (muzzle >= 0 && muzzle < 200) fail("the frame of a shot has no flash")
    if (shots > 0 && first_shot == "") first_shot = tick
    standing = shots - cancelled
    refused = cancelled
    if (casings > standing) fail("a flash is doubled, or was not cancelled")
    if (casings < standing && tick < first_shot + 14 * 60) fail("a flash is missing")
    if (cancelled > 0 && standing > 0 && standing % 6 == 0) emptied = 1
}

END {
    require(emptied, "the bot's shots beyond its magazine are cancelled")
    require(witnessed >= 6 && witnessed <= standing, "the watcher sees the shots that were allowed")
    require(sparked["bot"] && sparked["watcher"], "both see sparks")
    require(lit_frames["bot"] >= 20 && lit_frames["watcher"] >= 20, "both see both torches")
    if (failed) exit 1
    if (missing) { print "yet to be seen:" missing; exit 2 }
    print standing + refused " shots, " refused " cancelled, " witnessed " seen by the other player"
}

# Reads what `shooter --check` prints.
function require(holds, claim) {
    if (!holds) {
        print "error: it is not so that " claim > "/dev/stderr"
        failed = 1
    }
}

/^the / {
    story = story $0 "; "
    last = $0
    since = frames
}

# A bullet is in the air for up to half a second.
/^  impact/ {
    impacts[$3]++
    require(last != "the bot is blinded" || frames - since < 30, "the bot holds its fire")
}
/^  / { sounds[$1]++ }

/^tick / {
    digest = "#" $4 # as text, since a number would be rounded
    blind_ticks += last == "the bot is blinded" && !cleared
    if (last == "the killcam begins") {
        require(digest == live[$2], "the killcam's tick " $2 " is as it was live")
        replayed += $6 > 0
    } else {
        live[$2] = digest
        require($2 == frames, "frame " frames " shows the present")
    }
    if (story ~ /cleared/ && !cleared) {
        require(before > 0 && $6 == 0, "clearing takes the last particles away")
        cleared = 1
    }
    before = $6
    frames++
}

END {
    expected = "the bot sees the player; the bot is blinded; the bot sees the player; the player dies; " \
        "the killcam begins; the killcam ends; the yard is cleared; the bot sees the player; "
    require(index(story, expected) == 1, "a round goes as it should: " story)
    require(cleared, "a tick follows the clearing")
    require(blind_ticks > 90, "the smoke lasts")
    require(replayed == 240, "the killcam shows four seconds of particles")
    split("metal water wood concrete flesh", surfaces)
    for (i in surfaces) {
        require(impacts[surfaces[i]] > 0, "a bullet hits " surfaces[i])
    }
    require(sounds["clink"] > 0 && sounds["hiss"] > 0, "the grenade is heard")
    if (!failed) {
        print "The bot was blind for " blind_ticks " ticks, and the killcam repeated " replayed " ticks exactly."
    }
    exit failed
}

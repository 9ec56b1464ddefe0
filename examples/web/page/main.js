// Watches a server or plays a log, and keeps the controls up to date.
import { Viewer } from "sparkwire";
import { Stage } from "./stage.js";

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

const [server, token, picker, scrub] = /** @type {HTMLInputElement[]} */ (["server", "token", "picker", "scrub"].map(element));
const [play, live] = /** @type {HTMLButtonElement[]} */ (["play", "live"].map(element));
const link = element("link");

const query = new URLSearchParams(location.search);
const number = (/** @type {string} */ name, /** @type {number} */ otherwise) => Number(query.get(name) ?? otherwise);

/** @type {Viewer | undefined} */
let viewer;
/** The tick that is held, or else null. @type {number | null} */
let pausedAt = null;
/** Counts the sources that have been asked for, so that a slow one cannot replace a later one. */
let openings = 0;
/** The link's state and the picture's moment, as they were last shown. */
let shownState = "";
let shownMoment = "";

/**
 * @param {string} id
 * @param {unknown} text
 */
function say(id, text) {
    const shown = element(id);
    if (shown.textContent !== String(text)) {
        shown.textContent = String(text);
    }
}

/** @param {string} text shown below the last two messages */
function addMessage(text) {
    const earlier = element("message").textContent?.split("\n").slice(-2) ?? [];
    say("message", [...earlier, text].join("\n").trim());
}

/** @param {unknown} [error] */
function stop(error) {
    viewer?.close();
    viewer = undefined;
    stage.show(undefined);
    play.disabled = scrub.disabled = live.hidden = true;
    element("welcome").hidden = false;
    link.dataset.state = shownState = error ? "stopped" : "connecting";
    say("link", error ? "not watching" : "connecting");
    say("message", error instanceof Error ? error.message : "");
    ["tick", "count", "digest"].forEach((id) => say(id, "–"));
}

/**
 * @param {string} name
 * @param {(settings: import("sparkwire").ViewerSettings) => Promise<Viewer>} begin
 * @param {number | null} tick to pause at
 */
async function open(name, begin, tick = null) {
    const opening = ++openings;
    stop();
    try {
        const opened = await begin({
            at: stage.target,
            world: query.get("world") ?? "",
            name: query.get("viewer") ?? "",
            token: token.value.trim(),
            rewindSeconds: 60,
            onWarning: addMessage,
        });
        if (opening !== openings) {
            return opened.close();
        }
        viewer = opened;
        pausedAt = tick;
        shownMoment = "";
        stage.show(viewer);
        play.disabled = scrub.disabled = false;
        live.hidden = !viewer.link;
        element("welcome").hidden = true;
        delete link.dataset.state;
        say("link", name);
    } catch (error) {
        if (opening === openings) {
            stop(error);
        }
    }
}

const watch = () => open(server.value, (settings) => Viewer.connect(server.value.trim(), settings));

/** @param {File | undefined} file */
const openFile = (file) => file && open(file.name, (settings) => Viewer.open(file, settings));

/** @param {number} tick */
function pauseAt(tick) {
    if (viewer && (!viewer.link || viewer.rewind(tick))) {
        pausedAt = tick;
    }
}

/** @param {import("sparkwire").Link} state */
function showLink({ state, reason, roundTrip }) {
    link.dataset.state = state;
    say("link", state === "connected" ? `connected, ${Math.round(1000 * roundTrip)} ms` : state);
    if (state !== shownState) {
        const lost = `Cut off from the server: ${reason || "it does not answer"}. Trying again.`;
        say("message", state === "lost" ? lost : state === "ended" ? "The server has stopped. Waiting for another." : "");
    }
    shownState = state;
}

/**
 * Moves the viewer on, and says whether its picture has changed.
 * @param {Viewer} viewer
 * @param {number} seconds
 */
function step(viewer, seconds) {
    const state = viewer.link;
    if (state) {
        showLink(state);
        pausedAt = viewer.rewound ? pausedAt : null; // a server that restarts ends a rewind
    } else if (pausedAt === null && viewer.ended) {
        pausedAt = viewer.latestTick;
    }
    viewer.lookFrom(stage.target);
    if (pausedAt === null) {
        viewer.advance(seconds);
    } else {
        viewer.seek(pausedAt);
    }

    const tick = Math.ceil(viewer.tick ?? 0);
    play.ariaLabel = pausedAt === null ? "Pause" : "Play";
    live.disabled = !viewer.rewound;
    scrub.min = String(viewer.earliestTick ?? tick);
    scrub.max = String(viewer.latestTick ?? tick);
    scrub.valueAsNumber = state && !viewer.rewound ? Number(scrub.max) : (pausedAt ?? tick);
    const moment = [viewer.tick, viewer.particleCount, viewer.complete, pausedAt].join();
    if (moment === shownMoment) {
        return false;
    }
    shownMoment = moment;
    say("tick", tick);
    say("count", viewer.particleCount);
    say("digest", pausedAt !== null && viewer.complete ? viewer.digest() : "–");
    return true;
}

/**
 * @param {number} before the time of the last frame
 * @param {number} now
 */
function frame(before, now) {
    requestAnimationFrame((next) => frame(now, next));
    try {
        stage.draw(viewer ? step(viewer, (now - before) / 1000) : false);
    } catch (error) {
        stop(error);
    }
}

function makeStage() {
    try {
        const at = (query.get("at") ?? "0,5,0").split(",").map(Number);
        const orbit = { at, distance: number("distance", 33), yaw: number("yaw", 10), pitch: number("pitch", 15) };
        return new Stage(/** @type {HTMLCanvasElement} */ (element("picture")), orbit);
    } catch (error) {
        say("message", "This page needs WebGL 2, which the browser does not offer.");
        throw error;
    }
}

const stage = makeStage();

element("join").addEventListener("submit", (event) => {
    event.preventDefault();
    watch();
});
picker.addEventListener("change", () => {
    openFile(picker.files?.[0]);
    picker.value = "";
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
    event.preventDefault();
    openFile(event.dataTransfer?.files[0]);
});
scrub.addEventListener("input", () => pauseAt(scrub.valueAsNumber));
play.addEventListener("click", () => {
    if (pausedAt === null) {
        // A live picture can be a little ahead of the last tick that has come.
        const newest = viewer?.latestTick ?? 0;
        pauseAt(Math.min(Math.floor(viewer?.tick ?? 0), newest));
    } else {
        if (viewer?.ended && !viewer.link) {
            viewer.seek(viewer.earliestTick ?? 0);
        }
        pausedAt = null;
    }
});
element("message").addEventListener("click", () => say("message", ""));
live.addEventListener("click", () => viewer?.returnToPresent());

const log = query.get("log");
server.value = query.get("server") ?? "ws://127.0.0.1:7780";
if (log) {
    open(log, async (settings) => Viewer.open(await fetch(log), settings), query.has("tick") ? number("tick", 0) : null);
} else {
    watch();
}
requestAnimationFrame((now) => frame(now, now));

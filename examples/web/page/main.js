// The page's controls and its clock.
import { Camera } from "./camera.js";
import { largestLog, Log } from "./log.js";
import { messageOf, Player } from "./player.js";
import { Renderer } from "./renderer.js";

/** @import {Group} from "./simulation.js" */

/** In seconds. A longer frame is played as if it were not, so that a slow machine does not fall ever further behind. */
const longestFrame = 0.25;

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function element(id, kind) {
    const found = document.getElementById(id);
    if (!(found instanceof kind)) {
        throw new Error(`the page has no #${id}`);
    }
    return found;
}

/**
 * @param {string} id
 * @param {string | number} text
 */
function write(id, text) {
    element(id, HTMLElement).textContent = String(text);
}

const canvas = element("picture", HTMLCanvasElement);
const picker = element("picker", HTMLInputElement);
const button = element("play", HTMLButtonElement);
const scrub = element("scrub", HTMLInputElement);
const query = new URLSearchParams(location.search);

/** A log that is open, and how far it has been played. */
class Showing {
    isPlaying = false;
    /** The fractional tick that is wanted. */
    moment = 0;
    /** The whole tick that `scene` is of. @type {number | undefined} */
    tick;
    /** @type {{blocks: Group[], particles: Group[]}} */
    scene = { blocks: [], particles: [] };
    #blocksRevision = "";
    #isBusy = false;

    /**
     * @param {string} name
     * @param {Player} player
     */
    constructor(name, player) {
        this.name = name;
        this.player = player;
    }

    /**
     * Moments that come while it is busy are passed over, all but the last.
     * @param {number} moment
     */
    async goTo(moment) {
        const known = this.player.log.known(Math.ceil(moment));
        this.moment = known === Math.ceil(moment) ? moment : known;
        isStale = true;
        if (this.#isBusy) {
            return;
        }
        this.#isBusy = true;
        try {
            while (this.tick !== Math.ceil(this.moment)) {
                await this.player.show(Math.ceil(this.moment));
                this.#readTick();
            }
        } catch (error) {
            this.tick = undefined;
            this.#fail(error);
        }
        this.#isBusy = false;
    }

    #readTick() {
        const { simulation } = this.player;
        this.tick = Number(simulation.tick());
        this.scene.particles = simulation.particles();
        if (this.#blocksRevision !== simulation.blocksRevision()) {
            this.#blocksRevision = simulation.blocksRevision();
            this.scene.blocks = simulation.blocks();
        }
        if (this === showing) {
            scrub.valueAsNumber = Math.ceil(this.moment);
            write("tick", this.tick);
            write("count", simulation.particleCount());
            write("digest", simulation.digest());
            isStale = true;
        }
    }

    /** @param {unknown} error */
    #fail(error) {
        if (this === showing) {
            setPlaying(false);
            report(this.name, [messageOf(error)]);
        }
    }
}

/** @type {Showing | undefined} */
let showing;
/** @type {Renderer | undefined} */
let renderer;
let isStale = false;
let openings = 0;
let lastFrame = 0;

/**
 * @param {string} name
 * @param {string[]} faults
 */
function report(name, faults) {
    write("message", faults.map((fault) => `${name}: ${fault}`).join("\n"));
}

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
    if (showing) {
        showing.isPlaying = isPlaying;
        button.ariaLabel = isPlaying ? "Pause" : "Play";
    }
}

/**
 * If it cannot be opened, the log that is showing stays.
 * @param {string} name
 * @param {Blob | Promise<Blob>} content
 */
async function open(name, content) {
    const opening = ++openings;
    const pausedAt = query.has("tick") ? Number(query.get("tick")) : undefined;
    try {
        const blob = await content;
        if (!isSecureContext) {
            throw new Error("a browser has SHA-256 only for a page that is served by HTTPS or from localhost");
        }
        if (blob.size > largestLog) {
            throw new Error(`it is over the limit of ${largestLog / 2 ** 20} MiB`);
        }
        const log = new Log(await blob.arrayBuffer());
        const at = (query.get("at") ?? "0,0,0").split(",").map(Number);
        if (at.length !== 3 || at.some(Number.isNaN) || Number.isNaN(pausedAt)) {
            throw new Error('in the address, "at" must be X,Y,Z and "tick" a number');
        }
        const player = await Player.open(log, { name: query.get("viewer") ?? "", world: query.get("world") ?? "", at });
        if (opening !== openings) {
            return;
        }
        renderer ??= new Renderer(canvas);
        renderer.useTextures(player.textures);
        showing = new Showing(name, player);
        Object.assign(scrub, { min: log.first, max: log.last, disabled: false });
        button.disabled = false;
        write("name", name);
        element("welcome", HTMLElement).hidden = true;
        report(name, log.warnings);
        setPlaying(pausedAt === undefined);
        await showing.goTo(pausedAt ?? log.first);
    } catch (error) {
        report(name, [messageOf(error)]);
    }
}

/** @param {string} path */
async function download(path) {
    const url = new URL(path, location.href);
    if (url.origin !== location.origin) {
        throw new Error("a log must come from the same server as the page");
    }
    const response = await fetch(url);
    if (!response.ok) {
        throw new Error(`the server answered ${response.status} ${response.statusText}`);
    }
    return response.blob();
}

/** @param {number} time in milliseconds */
function animate(time) {
    requestAnimationFrame(animate);
    const seconds = Math.min((time - lastFrame) / 1000, longestFrame);
    lastFrame = time;
    if (showing?.isPlaying) {
        const { log, simulation } = showing.player;
        showing.goTo(Math.min(showing.moment + seconds * simulation.tickRate(), log.last));
        setPlaying(showing.isPlaying && showing.moment < log.last);
    }
    if (isStale && showing?.tick !== undefined) {
        isStale = false;
        renderer?.draw(showing.scene, Math.min(Math.max(showing.moment - showing.tick + 1, 0), 1), camera.view);
    }
}

const camera = new Camera(canvas, () => (isStale = true));
addEventListener("resize", () => (isStale = true));
scrub.addEventListener("input", () => showing?.goTo(scrub.valueAsNumber));
button.addEventListener("click", () => {
    if (showing) {
        const { log } = showing.player;
        setPlaying(!showing.isPlaying);
        showing.goTo(showing.isPlaying && showing.moment >= log.last ? log.first : Math.ceil(showing.moment));
    }
});
picker.addEventListener("change", () => {
    for (const file of picker.files ?? []) {
        open(file.name, file);
    }
    picker.value = ""; // so that the same file can be picked again
});

const path = query.get("log");
if (path) {
    open(path, download(path));
}
requestAnimationFrame(animate);

// Takes a simulation to any tick of a log.
import { recordsOf } from "./log.js";
import load from "./simulation.js";

/** @import {Chunk, Log} from "./log.js" */
/** @import {Simulation} from "./simulation.js" */
/** @typedef {{name: string, world: string, at: number[]}} Viewpoint */

/** Farther than this, it is quicker to rebuild the particles than to step them. */
const mostSteps = 20;

export class Player {
    /** By their SHA-256 in hexadecimal. @type {Map<string, ImageBitmap>} */
    textures = new Map();
    /** The index of the next chunk to feed. */
    #next = 0;

    /**
     * Each has a module of its own, whose memory goes when the player does.
     * @param {Log} log
     * @param {Viewpoint} viewpoint
     */
    static async open(log, { name, world, at }) {
        const player = new Player(log, new (await load()).Simulation(name, world));
        player.simulation.lookFrom(at[0], at[1], at[2]);
        for (const chunk of log.textures) {
            await player.#addTexture(chunk).catch(() => {
                log.warnings.push(`the texture at byte ${chunk.offset} cannot be read, so it is drawn white`);
            });
        }
        return player;
    }

    /**
     * @param {Log} log
     * @param {Simulation} simulation
     */
    constructor(log, simulation) {
        this.log = log;
        this.simulation = simulation;
    }

    /**
     * One call must finish before the next begins.
     * @param {number} tick one that the log knows
     */
    async show(tick) {
        const { log, simulation } = this;
        const shown = simulation.tick();
        const isNear = shown !== null && tick >= shown && tick - shown <= mostSteps;
        if (!isNear) {
            simulation.restart();
            this.#next = log.checkpointFor(tick);
        }
        while (log.chunks[this.#next]?.first <= tick) {
            await this.#addFrames(log.chunks[this.#next++]);
        }
        while (simulation.tick() !== tick) {
            if (!(isNear ? simulation.step() : simulation.skipTo(tick)) || Number(simulation.tick()) > tick) {
                throw new Error(`tick ${tick} is not in the chunk that should have it`);
            }
        }
    }

    /** @param {Chunk} chunk */
    async #addFrames(chunk) {
        try {
            for (const effect of this.simulation.feed(recordsOf(chunk), chunk.last)) {
                this.simulation.addAsset(await hashOf(effect), effect);
            }
        } catch (cause) {
            this.simulation.restart();
            throw new Error(`the chunk at byte ${chunk.offset} cannot be used: ${messageOf(cause)}`, { cause });
        }
    }

    /** @param {Chunk} chunk */
    async #addTexture(chunk) {
        const [png] = this.simulation.feed(recordsOf(chunk), chunk.last);
        const name = Array.from(await hashOf(png), (byte) => byte.toString(16).padStart(2, "0")).join("");
        const options = /** @type {const} */ ({ premultiplyAlpha: "premultiply", colorSpaceConversion: "none" });
        this.textures.set(name, await createImageBitmap(new Blob([png]), options));
    }
}

/** @param {Uint8Array<ArrayBuffer>} asset */
async function hashOf(asset) {
    return new Uint8Array(await crypto.subtle.digest("SHA-256", asset));
}

/** @param {unknown} error */
export function messageOf(error) {
    return error instanceof Error ? error.message : String(error);
}

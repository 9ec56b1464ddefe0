// The C++ `Viewer`, with a timer and a socket for its datagrams.
import { loadCore, unwrap, warnings } from "./module.js";
import { Socket } from "./socket.js";

/** @import { Core, CoreViewer, Source } from "./core.js" */
/** @import * as types from "./types.js" */

/** Milliseconds between looks for datagrams that are due. */
const pollInterval = 20;

const pause = () => new Promise((resolve) => setTimeout(resolve, 1));

/** @param {ArrayBuffer | ArrayBufferView} data */
function asBytes(data) {
    if (ArrayBuffer.isView(data)) {
        return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    }
    if (!(data instanceof ArrayBuffer)) {
        throw new TypeError("bytes must be an ArrayBuffer or a typed array");
    }
    return new Uint8Array(data);
}

/**
 * No exception may pass through the module.
 * @param {string | (() => string)} token
 */
function asTokenSource(token) {
    return () => {
        try {
            return typeof token === "function" ? token() : token;
        } catch (error) {
            return new Error(error instanceof Error ? error.message : String(error));
        }
    };
}

/** For renderers. @type {<Result>(viewer: Viewer, call: (core: CoreViewer) => Result) => Exclude<Result, Error>} */
export let callCore;

/**
 * Rebuilds the particles of a server or a log. Bad input throws an Error and changes nothing. If its server refuses it
 * or sends what cannot be used, `advance`, `seek` and `settle` throw from then on. One that is only lost is waited for.
 */
export class Viewer {
    /** @type {CoreViewer | undefined} */
    #core;
    #settings;
    /** @type {types.Sound[]} */
    #sounds = [];
    /** @type {Socket | undefined} */
    #socket;
    /** @type {types.LineSettings["send"] | undefined} */
    #send;
    /** @type {ReturnType<typeof setInterval> | undefined} */
    #timer;

    static {
        callCore = (viewer, call) => viewer.#call(call);
    }

    /**
     * Joins the server at ws://HOST:PORT or wss://HOST:PORT. It rejects if the server refuses, or does not answer.
     * @param {string | URL} url
     * @param {types.ViewerSettings} settings
     */
    static async connect(url, settings = {}) {
        const name = String(url);
        if (!/^wss?:\/\/[^?#@]+$/i.test(name)) {
            throw new Error("a server's address must be ws://HOST:PORT or wss://HOST:PORT, with no query or password");
        }
        const viewer = new Viewer(await loadCore(), { name }, settings);
        try {
            const socket = (viewer.#socket = new Socket(name, (datagram) => viewer.receive(datagram)));
            viewer.#carry((datagram) => socket.send(datagram));
            for (viewer.advance(0); viewer.tick === null; viewer.advance(0)) {
                if (socket.problem) {
                    throw new Error(`${name}: ${socket.problem}`);
                }
                await pause();
            }
        } catch (error) {
            viewer.close();
            throw error;
        }
        return viewer;
    }

    /**
     * Plays a log. It rejects if the bytes are not a log, or are from a newer version.
     * @param {Blob | Response | ArrayBuffer | ArrayBufferView} log
     * @param {types.ViewerSettings} settings
     */
    static async open(log, settings = {}) {
        const name = log instanceof File ? log.name : log instanceof Response && log.url ? log.url : "the log";
        if (log instanceof Response && !log.ok) {
            throw new Error(`${name}: the server answered ${log.status} ${log.statusText}`);
        }
        const bytes = asBytes(log instanceof Blob || log instanceof Response ? await log.arrayBuffer() : log);
        return new Viewer(await loadCore(), { log: bytes, name }, settings);
    }

    /**
     * Joins a server over the game's own connection. Give what arrives to `receive`. It does not wait for the server.
     * @param {types.LineSettings} line
     * @param {types.ViewerSettings} settings
     */
    static async overLine({ send, datagramBytes = 1200 }, settings = {}) {
        if (typeof send !== "function") {
            throw new TypeError('"send" must be a function');
        }
        const viewer = new Viewer(await loadCore(), { datagramBytes }, settings);
        viewer.#carry(send);
        return viewer;
    }

    /**
     * @private
     * @param {Core} core
     * @param {Source} source
     * @param {types.ViewerSettings} settings
     */
    constructor(core, source, settings) {
        this.#settings = settings;
        const token = settings.token ? asTokenSource(settings.token) : undefined;
        this.#core = this.#finish(core.openViewer(source, { ...settings, token }, this.#sounds));
    }

    /** Leaves its server, and frees its memory. */
    close() {
        clearInterval(this.#timer);
        this.#socket?.close();
        this.#core?.delete();
        this.#core = undefined;
    }

    get closed() {
        return !this.#core;
    }

    /**
     * Takes a datagram from the game's own connection. One that makes no sense is ignored.
     * @param {ArrayBuffer | ArrayBufferView} datagram
     */
    receive(datagram) {
        if (this.#core) {
            this.#call((core) => core.receive(asBytes(datagram)));
            this.#speak();
        }
    }

    /**
     * Shows the moment so much later, steering gently towards the one that its link allows. Call it in every frame.
     * @param {number} seconds
     */
    advance(seconds) {
        this.#call((core) => core.advance(seconds));
    }

    /**
     * Shows a fractional tick, without waiting. With a server, it goes back only while it is `rewound`.
     * @param {number} tick
     */
    seek(tick) {
        this.#call((core) => core.seek(tick));
    }

    /**
     * Seeks, and waits until it has exactly that tick's particles. False if it cannot. Do not `advance` meanwhile.
     * @param {number} tick
     * @param {number} patience in seconds
     */
    async settle(tick, patience = 5) {
        const deadline = performance.now() + 1000 * patience;
        while (!this.#call((core) => core.settle(tick))) {
            const { tick: shown, ended } = this.#status;
            if ((shown ?? 0) > tick || (ended && shown !== tick) || !(performance.now() < deadline)) {
                return false;
            }
            await pause();
        }
        return true;
    }

    /**
     * Shows an earlier fractional tick. False, with nothing changed, if that tick is not kept. With a server,
     * `advance`, `seek` and `settle` then move within what is kept, until `returnToPresent`.
     * @param {number} tick
     */
    rewind(tick) {
        return this.#call((core) => core.rewind(tick));
    }

    /** The next `advance`, `seek` or `settle` is in the present again. */
    returnToPresent() {
        this.#call((core) => core.returnToPresent());
    }

    /**
     * Moves the viewer, which decides what is in range, and may change its world.
     * @param {types.Position} at
     * @param {string} [world]
     */
    lookFrom(at, world) {
        this.#call((core) => core.lookFrom(at, world));
    }

    /** @param {types.Caps} caps */
    setCaps(caps) {
        this.#call((core) => core.setCaps(caps));
    }

    /**
     * Says where the game draws an entity in this frame. What follows the entity is drawn there too.
     * @param {types.Uint64} entity
     * @param {types.Pose} pose
     */
    place(entity, pose) {
        this.#call((core) => core.place(entity, pose));
    }

    /**
     * Plays one cycle of an effect on this viewer alone, from this frame. False if the server has not sent that effect.
     * @param {string} effect
     * @param {types.EffectEvent} event
     */
    emit(effect, event = {}) {
        return this.#call((core) => core.play(effect, event, true));
    }

    /**
     * The same for an effect that runs until it is stopped, here or by the server.
     * @param {string} effect
     * @param {types.EffectEvent & {key: types.Uint64}} event
     */
    start(effect, event) {
        return this.#call((core) => core.play(effect, event, false));
    }

    /**
     * What it has played under this key makes no more particles. False if there is nothing.
     * @param {types.Uint64} key
     */
    stop(key) {
        return this.#call((core) => core.stop(key));
    }

    /**
     * Takes that away at once, unless the server has confirmed it. False if there is nothing to take.
     * @param {types.Uint64} key
     */
    cancel(key) {
        return this.#call((core) => core.cancel(key));
    }

    /**
     * What a view takes in of this moment, for your own renderer.
     * @param {types.View} view
     * @param {number} aspect width divided by height
     * @param {types.DrawSettings} settings
     * @returns {types.DrawList}
     */
    drawList(view, aspect, settings = {}) {
        return this.#call((core) => core.drawList(view, aspect, settings));
    }

    /**
     * Decodes a map of a material: one white texel if there is none, and null if it has yet to arrive.
     * @param {number} material its index in the last draw list
     * @param {types.TextureMap} map
     */
    texture(material, map = "texture") {
        return this.#call((core) => core.texture(material, map));
    }

    /** Of the timeline's particles, as `sparkwire trace` prints it. Nothing that it plays or places changes it. */
    digest() {
        return this.#call((core) => core.digest());
    }

    /**
     * How much of a line gets through the particles that occlude, from 0 to 1.
     * @param {types.Position} from
     * @param {types.Position} to
     */
    sight(from, to) {
        return this.#call((core) => core.sight(from, to));
    }

    /** The fractional tick that it shows; null before the first. */
    get tick() {
        return this.#status.tick;
    }

    get tickRate() {
        return this.#status.tickRate;
    }

    /** A log's first tick, or the first of a server's that `rewind` can show. */
    get earliestTick() {
        return this.#status.earliestTick;
    }

    /** A log's last tick, or the last that has come from a server. */
    get latestTick() {
        return this.#status.latestTick;
    }

    /** It is showing a server's past. */
    get rewound() {
        return this.#status.rewound;
    }

    /** The picture lacks nothing. After a seek, a join or a long move, emitters are rebuilt over several frames. */
    get complete() {
        return this.#status.complete;
    }

    /** The emitters that wait to be rebuilt, or for their effect to arrive. */
    get waitingEmitters() {
        return this.#status.waitingEmitters;
    }

    /** The timeline has ended, and all of it has been shown. */
    get ended() {
        return this.#status.ended;
    }

    /** Of the timeline's particles. */
    get particleCount() {
        return this.#status.particleCount;
    }

    /**
     * The state of its connection; null for a log.
     * @returns {types.Link | null}
     */
    get link() {
        const link = this.#call((core) => core.link());
        if (!link) {
            return null;
        }
        const { connected, ...counts } = link;
        const { tick, ended } = this.#status;
        const reason = this.#socket?.problem ?? "";
        const state = tick === null ? "connecting" : ended ? "ended" : connected && !reason ? "connected" : "lost";
        return { state, reason, ...counts };
    }

    get #status() {
        return this.#call((core) => core.status());
    }

    /** @param {types.LineSettings["send"]} send */
    #carry(send) {
        this.#send = send;
        this.#timer = setInterval(() => this.#speak(), pollInterval);
    }

    #speak() {
        for (let datagram; this.#core && (datagram = unwrap(this.#core.take())); ) {
            this.#send?.(datagram);
        }
    }

    /**
     * @template Result
     * @param {(core: CoreViewer) => Result} call
     */
    #call(call) {
        if (!this.#core) {
            throw new Error("the viewer is closed");
        }
        return this.#finish(call(this.#core));
    }

    /**
     * The host's callbacks run only once the module has returned, so they may throw, or call the viewer.
     * @template Result
     * @param {Result} result
     */
    #finish(result) {
        const { onSound, onWarning = (message) => console.warn(`sparkwire: ${message}`) } = this.#settings;
        warnings.splice(0).forEach((message) => onWarning(message));
        this.#sounds.splice(0).forEach((sound) => onSound?.(sound));
        return unwrap(result);
    }
}

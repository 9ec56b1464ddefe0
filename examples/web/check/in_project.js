// Uses the installed package as a game would. The checks call these, and judge what they return.
import { Viewer } from "sparkwire";
import { Particles } from "sparkwire/three";
import * as THREE from "three";

/** @import { ViewerSettings } from "sparkwire" */

/** The one that lasts from call to call. @type {Viewer} */
let viewer;
/** @type {string[]} */
const heard = [];

const pause = () => new Promise((resolve) => setTimeout(resolve, 10));

/** @type {(url: string, settings?: ViewerSettings) => Promise<Viewer>} */
const openLog = async (url, settings) => Viewer.open(await fetch(url), settings);

/** @param {() => unknown} condition */
async function advanceUntil(condition) {
    for (const deadline = performance.now() + 60_000; !condition(); viewer.advance(0.01)) {
        if (performance.now() > deadline) {
            throw new Error(`it never came true: ${condition}`);
        }
        await pause();
    }
}

/** Where along x each sprite is drawn, to the nearest block. */
function drawnPlaces() {
    const { sprites, order } = viewer.drawList({ eye: [0, 0, 30] }, 1);
    return [...order].map((index) => Math.round(sprites[20 * index]) + 0).sort();
}

/**
 * Plays a log, and gives these ticks in the form of a trace.
 * @param {string} url
 * @param {number[]} ticks
 * @param {ViewerSettings} settings
 */
export async function traceLog(url, ticks, settings = {}) {
    const played = await openLog(url, settings);
    const traced = [];
    for (const tick of ticks) {
        await played.settle(tick, 60);
        traced.push({ tick: played.tick, count: played.particleCount, digest: played.digest() });
    }
    played.close();
    return traced;
}

/**
 * Opens a log at a tick, for `playToEnd`.
 * @param {string} url
 * @param {number} tick
 */
export async function openAt(url, tick) {
    viewer = await openLog(url);
    await viewer.settle(tick, 60);
}

/** False if any of the work was put off. */
export function playToEnd() {
    const last = viewer.latestTick ?? 0;
    for (let tick = viewer.tick ?? 0; tick < last; ) {
        viewer.seek(++tick);
    }
    const isComplete = viewer.tick === last && viewer.complete;
    viewer.close();
    return isComplete;
}

/**
 * The message of each mistake that a caller might make.
 * @param {string} url of a log
 */
export async function mistakes(url) {
    const played = await openLog(url);
    /** @type {any} */
    const loose = played;
    const attempts = [
        () => Viewer.open(new Response("", { status: 404, statusText: "Not Found" })),
        () => Viewer.connect("ws://127.0.0.1:1/?token=secret"),
        () => openLog(url, { at: [1e30, 0, 0] }),
        () => played.advance(-1),
        () => loose.seek("7"),
        () => played.lookFrom([0, 0]),
        () => loose.setCaps({ policy: "thinn" }),
        () => played.place(-1, { at: [0, 0, 0] }),
        () => loose.start("fire", {}),
        () => played.drawList({ fieldOfView: 200 }, 1),
        () => played.texture(1e6),
        () => played.close() ?? played.digest(),
    ];
    const messages = [];
    for (const attempt of attempts) {
        messages.push(await (async () => attempt())().then(String, (error) => error.message));
    }
    return messages;
}

/**
 * Joins through a connection of the game's own, which is a WebSocket that loses every third datagram.
 * @param {string} url
 */
export async function joinOverLine(url) {
    const socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    await new Promise((resolve) => (socket.onopen = resolve));
    let datagrams = 0;
    const arrives = () => ++datagrams % 3 !== 0;
    viewer = await Viewer.overLine(
        { send: (datagram) => arrives() && socket.send(datagram) },
        { onSound: ({ name }) => heard.push(name), onWarning: (warning) => heard.push(warning) },
    );
    socket.onmessage = ({ data }) => arrives() && viewer.receive(data);
    const before = viewer.link?.state;
    await advanceUntil(() => viewer.tick !== null);
    return [before, viewer.link?.state];
}

/**
 * Plays an effect as soon as the server has sent it.
 * @param {string} effect
 * @param {import("sparkwire").EffectEvent} event
 */
export async function predict(effect, event) {
    await advanceUntil(() => viewer.emit(effect, event));
    viewer.advance(0.1);
    return { drawn: drawnPlaces(), count: viewer.particleCount };
}

/**
 * Waits for the timeline to have so many particles, and then draws entity 5 at `x`, if that is given.
 * @param {number} count
 * @param {number} [x]
 */
export async function awaitParticles(count, x) {
    await advanceUntil(() => viewer.particleCount === count && viewer.complete);
    viewer.advance(0.1);
    if (x !== undefined) {
        viewer.place(5, { at: [x, 0, 0] });
    }
    return { drawn: drawnPlaces(), heard };
}

/** @param {number} key */
export function cancel(key) {
    return { cancelled: viewer.cancel(key), drawn: drawnPlaces() };
}

/**
 * @typedef {object} Host how a game's renderer and scene are set up
 * @property {THREE.WebGLRendererParameters} [renderer]
 * @property {number} [scale] of the whole scene, which is also moved and turned
 * @property {boolean} [halves] each half of the picture is drawn by a camera of its own
 * @property {boolean} [box] a blue box, drawn before the particles, stands in front of the picture's right half
 * @property {boolean} [losesContext]
 */

/**
 * Draws a tick of a log in a host's scene, from 8 blocks along z. A green square is drawn after the particles.
 * @param {string} url
 * @param {number} tick
 * @param {Host} host
 */
export async function drawInHost(url, tick, { renderer: parameters, scale = 1, halves, box, losesContext }) {
    const [width, height] = [480, 320];
    const played = await openLog(url);
    await played.settle(tick, 60);
    const renderer = new THREE.WebGLRenderer(parameters);
    renderer.setSize(width, height);
    const camera = new THREE.PerspectiveCamera(45, width / height, 0.05 * scale, 100 * scale);
    const particles = new Particles(played, { blocks: true });
    particles.scale.setScalar(scale);
    camera.position.z = 8 * scale;
    const group = new THREE.Group().add(particles, camera);
    if (scale !== 1) {
        group.position.set(100, -20, 3);
        group.rotation.set(1, 2, 3);
    }
    const square = new THREE.Mesh(new THREE.PlaneGeometry(0.03, 0.03), new THREE.MeshBasicMaterial({ color: "lime", transparent: true }));
    square.position.set(-0.55, 0.35, -1).multiplyScalar(scale);
    square.scale.setScalar(scale);
    square.renderOrder = 2;
    camera.add(square);
    if (box) {
        const front = new THREE.Mesh(new THREE.BoxGeometry(10, 10, 0.001), new THREE.MeshBasicMaterial({ color: "blue" }));
        group.add(front.translateX(5).translateZ(4));
    }
    const scene = new THREE.Scene().add(group);

    renderer.render(scene, camera);
    if (losesContext) {
        const event = (/** @type {string} */ name) => new Promise((resolve) => renderer.domElement.addEventListener(name, resolve));
        await Promise.all([event("webglcontextlost"), renderer.forceContextLoss()]).then(pause);
        await Promise.all([event("webglcontextrestored"), renderer.forceContextRestore()]);
    }
    renderer.setScissorTest(halves === true);
    for (const left of halves ? [0, width / 2] : [0]) {
        const part = halves ? width / 2 : width;
        camera.setViewOffset(width, height, left, 0, part, height);
        renderer.setViewport(left, 0, part, height);
        renderer.setScissor(left, 0, part, height);
        renderer.render(scene, camera);
    }
    const png = renderer.domElement.toDataURL().split(",")[1];
    const gl = renderer.getContext();
    const colorAt = (/** @type {number} */ x, /** @type {number} */ y) => {
        const pixel = new Uint8Array(4);
        gl.readPixels(x, y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
        return [...pixel];
    };
    const result = { png, square: colorAt(28, 295), right: colorAt(330, 115), error: gl.getError() };
    particles.dispose();
    renderer.dispose();
    renderer.forceContextLoss();
    played.close();
    return result;
}

/**
 * The colour at the middle of a picture of a log, in a render target of floats.
 * @param {string} url
 * @param {number} tick
 * @param {number} x of the camera, which is orthographic
 */
export async function colorInTarget(url, tick, x) {
    const played = await openLog(url);
    await played.settle(tick, 60);
    const renderer = new THREE.WebGLRenderer();
    const target = new THREE.WebGLRenderTarget(16, 16, { type: THREE.HalfFloatType, samples: 4 });
    const camera = new THREE.OrthographicCamera(-0.1, 0.1, 0.1, -0.1, 0.1, 20);
    camera.position.set(x, 0, 8);
    renderer.setRenderTarget(target);
    renderer.render(new THREE.Scene().add(new Particles(played)), camera);
    const pixel = new Uint16Array(4);
    renderer.readRenderTargetPixels(target, 8, 8, 1, 1, pixel);
    played.close();
    return [...pixel.slice(0, 3)].map((half) => THREE.DataUtils.fromHalfFloat(half));
}

// Draws groups of particles and blocks with WebGL 2.
import { fragmentSource, vertexSource } from "./shaders.js";

/** @import {Group} from "./simulation.js" */
/** @typedef {import("./camera.js").Camera["view"]} View */

const instanceFloats = 20;
const vertexBytes = 16;
const blends = { alpha: 0, additive: 1, cutout: 2, opaque: 3 };
const fieldOfView = (45 * Math.PI) / 180;
const blockLight = 0.62; // dusk, so that what glows stands out

/**
 * White vertices, as in `Group.mesh`.
 * @param {number[][]} points
 */
function meshOf(points) {
    const mesh = new Uint8Array(points.length * vertexBytes).fill(255);
    points.forEach((point, i) => new Float32Array(mesh.buffer, i * vertexBytes, 3).set(point));
    return mesh;
}

const square = [[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]];
const quad = meshOf(square.map(([x, y]) => [x / 2, y / 2, 0]));
const cube = meshOf(
    [0, 1, 2].flatMap((axis) =>
        [-1, 1].flatMap((side) =>
            square.map(([x, y]) => [0, 1, 2].map((i) => [side, x * side, y][(i + 3 - axis) % 3] / 2)),
        ),
    ),
);

/**
 * A group's instances between two ticks, from back to front if their order shows.
 * @param {Group} group
 * @param {number} fraction
 * @param {View} view
 */
function arrange({ before, now, blend }, fraction, { back }) {
    const starts = Array.from({ length: now.length / instanceFloats }, (_, i) => i * instanceFloats);
    /** @param {number} start */
    const nearness = (start) => now[start] * back[0] + now[start + 1] * back[1] + now[start + 2] * back[2];
    if (blend === blends.alpha) {
        starts.sort((a, b) => nearness(a) - nearness(b));
    }
    const instances = new Float32Array(now.length);
    starts.forEach((start, index) => {
        for (let i = 0; i < instanceFloats; ++i) {
            const last = now[start + i];
            instances[index * instanceFloats + i] = last + (before[start + i] - last) * (1 - fraction);
        }
    });
    return instances;
}

/**
 * What writes depth is drawn first, and what adds light last.
 * @param {Group} group
 */
function passOf({ blend }) {
    return blend === blends.additive ? 2 : blend === blends.alpha ? 1 : 0;
}

export class Renderer {
    #canvas;
    #gl;
    #program;
    #vertices;
    #instances;
    #white;
    /** @type {Map<string, WebGLTexture>} */
    #textures = new Map();

    /** @param {HTMLCanvasElement} canvas */
    constructor(canvas) {
        const gl = canvas.getContext("webgl2", { alpha: false });
        if (!gl) {
            throw new Error("this browser has no WebGL 2");
        }
        this.#canvas = canvas;
        this.#gl = gl;
        this.#program = gl.createProgram();
        this.#compile(gl.VERTEX_SHADER, vertexSource);
        this.#compile(gl.FRAGMENT_SHADER, fragmentSource);
        gl.linkProgram(this.#program);
        if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS)) {
            throw new Error(`the shaders do not link: ${gl.getProgramInfoLog(this.#program)}`);
        }
        gl.useProgram(this.#program);

        this.#vertices = gl.createBuffer();
        gl.bindBuffer(gl.ARRAY_BUFFER, this.#vertices);
        gl.vertexAttribPointer(0, 3, gl.FLOAT, false, vertexBytes, 0);
        gl.vertexAttribPointer(1, 4, gl.UNSIGNED_BYTE, true, vertexBytes, 12);
        gl.enableVertexAttribArray(0);
        gl.enableVertexAttribArray(1);
        this.#instances = gl.createBuffer();
        gl.bindBuffer(gl.ARRAY_BUFFER, this.#instances);
        for (let i = 0; i < instanceFloats / 4; ++i) {
            gl.vertexAttribPointer(2 + i, 4, gl.FLOAT, false, instanceFloats * 4, i * 16);
            gl.vertexAttribDivisor(2 + i, 1);
            gl.enableVertexAttribArray(2 + i);
        }

        this.#white = this.#upload(new ImageData(new Uint8ClampedArray(4).fill(255), 1));
        gl.enable(gl.DEPTH_TEST);
        gl.enable(gl.BLEND);
        gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
        gl.clearColor(0.05, 0.06, 0.11, 1);
    }

    /** @param {Map<string, ImageBitmap>} images */
    useTextures(images) {
        this.#textures.forEach((texture) => this.#gl.deleteTexture(texture));
        this.#textures = new Map(Array.from(images, ([name, image]) => [name, this.#upload(image)]));
    }

    /**
     * @param {{blocks: Group[], particles: Group[]}} scene
     * @param {number} fraction of the way from the last tick to this one
     * @param {View} view
     */
    draw({ blocks, particles }, fraction, view) {
        const [canvas, gl] = [this.#canvas, this.#gl];
        const width = Math.round(canvas.clientWidth * devicePixelRatio);
        const height = Math.round(canvas.clientHeight * devicePixelRatio);
        if (canvas.width !== width || canvas.height !== height) {
            Object.assign(canvas, { width, height });
        }
        gl.viewport(0, 0, width, height);
        gl.depthMask(true);
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        const focalLength = Math.min(width, height) / Math.tan(fieldOfView / 2);
        gl.uniform2f(this.#uniform("zoom"), focalLength / width, focalLength / height);
        gl.uniform3fv(this.#uniform("eye"), view.eye);
        gl.uniformMatrix3fv(this.#uniform("view"), false, [...view.right, ...view.up, ...view.back]);
        for (const group of [...blocks, ...particles].sort((a, b) => passOf(a) - passOf(b))) {
            const isBlocks = blocks.includes(group);
            gl.uniform1f(this.#uniform("daylight"), isBlocks ? blockLight : 1);
            this.#drawGroup(group, isBlocks ? cube : group.mesh, arrange(group, fraction, view));
        }
    }

    /**
     * @param {Group} group
     * @param {Uint8Array | null} mesh
     * @param {Float32Array} instances
     */
    #drawGroup(group, mesh, instances) {
        const gl = this.#gl;
        const vertices = mesh ?? quad;
        gl.bindBuffer(gl.ARRAY_BUFFER, this.#vertices);
        gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STREAM_DRAW);
        gl.bindBuffer(gl.ARRAY_BUFFER, this.#instances);
        gl.bufferData(gl.ARRAY_BUFFER, instances, gl.STREAM_DRAW);
        gl.bindTexture(gl.TEXTURE_2D, this.#textures.get(group.texture) ?? this.#white);
        for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) {
            gl.texParameteri(gl.TEXTURE_2D, filter, group.smooth ? gl.LINEAR : gl.NEAREST);
        }
        gl.uniform1i(this.#uniform("isMesh"), mesh ? 1 : 0);
        gl.uniform1i(this.#uniform("facing"), group.facing);
        gl.uniform1i(this.#uniform("blend"), group.blend);
        gl.uniform1i(this.#uniform("shading"), group.shading);
        gl.depthMask(passOf(group) === 0);
        gl[mesh ? "enable" : "disable"](gl.CULL_FACE);
        gl.drawArraysInstanced(gl.TRIANGLES, 0, vertices.length / vertexBytes, instances.length / instanceFloats);
    }

    /** @param {string} name */
    #uniform(name) {
        return this.#gl.getUniformLocation(this.#program, name);
    }

    /** @param {TexImageSource} image premultiplied */
    #upload(image) {
        const gl = this.#gl;
        const texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
        return texture;
    }

    /**
     * @param {number} stage
     * @param {string} source
     */
    #compile(stage, source) {
        const shader = /** @type {WebGLShader} */ (this.#gl.createShader(stage));
        this.#gl.shaderSource(shader, source);
        this.#gl.compileShader(shader);
        this.#gl.attachShader(this.#program, shader);
    }
}

// Lends a host's WebGL 2 context to the C++ renderer.
import { loadedCore, unwrap } from "./module.js";
import { callCore } from "./viewer.js";

/** @import { CoreRenderer, Picture, Target } from "./core.js" */
/** @import { Viewer } from "./viewer.js" */

/** As `gl::unit_count`. */
const unitCount = 6;

/**
 * Of the bound framebuffer's depth, since a blit needs the same at both ends. 0 if it has none.
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLFramebuffer | null} framebuffer
 */
function depthFormat(gl, framebuffer) {
    const bits = gl.getParameter(gl.DEPTH_BITS);
    if (bits === 0) {
        return 0;
    }
    if (framebuffer) {
        const hasStencil = gl.getParameter(gl.STENCIL_BITS) !== 0;
        const deepest = hasStencil ? gl.DEPTH32F_STENCIL8 : gl.DEPTH_COMPONENT32F;
        const usual = hasStencil ? gl.DEPTH24_STENCIL8 : gl.DEPTH_COMPONENT24;
        return bits === 32 ? deepest : bits === 24 ? usual : gl.DEPTH_COMPONENT16;
    }
    // A canvas may have a stencil buffer that it does not admit to, so only a trial can tell.
    const [trial, buffer] = [gl.createFramebuffer(), gl.createRenderbuffer()];
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, trial);
    gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
    gl.framebufferRenderbuffer(gl.DRAW_FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, buffer);
    const found = [gl.DEPTH24_STENCIL8, gl.DEPTH_COMPONENT24, gl.DEPTH_COMPONENT16].find((format) => {
        gl.getError();
        gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
        gl.blitFramebuffer(0, 0, 1, 1, 0, 0, 1, 1, gl.DEPTH_BUFFER_BIT, gl.NEAREST);
        return gl.getError() === gl.NO_ERROR;
    });
    gl.deleteFramebuffer(trial);
    gl.deleteRenderbuffer(buffer);
    return found ?? 0;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLFramebuffer | null} framebuffer which is bound
 */
function colorFormat(gl, framebuffer) {
    const encoding = gl.FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING;
    if (framebuffer && gl.getFramebufferAttachmentParameter(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, encoding) === gl.SRGB) {
        return gl.SRGB8_ALPHA8;
    }
    /** @type {Record<number, number>} */
    const byBits = { 10: gl.RGB10_A2, 11: gl.R11F_G11F_B10F, 16: gl.RGBA16F, 32: gl.RGBA32F };
    return byBits[gl.getParameter(gl.RED_BITS)] ?? (gl.getParameter(gl.ALPHA_BITS) === 0 ? gl.RGB8 : gl.RGBA8);
}

/**
 * Sets the state that the renderer expects, and returns a function that restores the host's. It asks only for state
 * that a browser keeps at hand, since any other question waits for the GPU's process.
 * @param {WebGL2RenderingContext} gl
 */
function borrow(gl) {
    const get = (/** @type {number} */ name) => gl.getParameter(name);
    /** @type {(() => void)[]} */
    const undo = [];
    const keep = (/** @type {number} */ name, /** @type {(value: any) => void} */ set) => undo.push(set.bind(gl, get(name)));

    keep(gl.ACTIVE_TEXTURE, gl.activeTexture);
    keep(gl.CURRENT_PROGRAM, gl.useProgram);
    keep(gl.VERTEX_ARRAY_BINDING, gl.bindVertexArray);
    keep(gl.ARRAY_BUFFER_BINDING, (buffer) => gl.bindBuffer(gl.ARRAY_BUFFER, buffer));
    keep(gl.DRAW_FRAMEBUFFER_BINDING, (framebuffer) => gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, framebuffer));
    keep(gl.READ_FRAMEBUFFER_BINDING, (framebuffer) => gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer));
    keep(gl.VIEWPORT, ([x, y, width, height]) => gl.viewport(x, y, width, height));
    for (const name of [gl.BLEND, gl.CULL_FACE, gl.DEPTH_TEST, gl.SCISSOR_TEST]) {
        undo.push((gl.isEnabled(name) ? gl.enable : gl.disable).bind(gl, name));
        gl.disable(name);
    }
    for (const name of [gl.UNPACK_FLIP_Y_WEBGL, gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL]) {
        keep(name, (value) => gl.pixelStorei(name, value));
        gl.pixelStorei(name, false);
    }
    for (let unit = gl.TEXTURE0; unit < gl.TEXTURE0 + unitCount; ++unit) {
        gl.activeTexture(unit);
        keep(gl.TEXTURE_BINDING_2D, (texture) => {
            gl.activeTexture(unit);
            gl.bindTexture(gl.TEXTURE_2D, texture);
        });
        gl.bindTexture(gl.TEXTURE_2D, null); // WebGL refuses to draw if a texture of the target is within reach
    }
    return () => undo.reverse().forEach((restore) => restore());
}

/** Draws one viewer in one context, until that context is lost. */
export class WebGlPainter {
    #gl;
    #viewer;
    #contexts = loadedCore.GL;
    #context;
    /** The number by which C++ knows whichever framebuffer the host has bound. */
    #framebufferName;
    /** @type {CoreRenderer | undefined} */
    #renderer;
    /** By framebuffer. @type {WeakMap<object, Target>} */
    #targets = new WeakMap();
    #hasFloats;

    /**
     * @param {WebGL2RenderingContext} gl
     * @param {Viewer} viewer
     */
    constructor(gl, viewer) {
        this.#gl = gl;
        this.#viewer = viewer;
        this.#context = this.#contexts.registerContext(gl, { majorVersion: 2, enableExtensionsByDefault: false });
        this.#framebufferName = this.#contexts.getNewId(this.#contexts.framebuffers);
        this.#hasFloats = (gl.getExtension("EXT_color_buffer_float") ?? gl.getExtension("EXT_color_buffer_half_float")) !== null;
    }

    /**
     * Draws over what is bound. It restores all the state but the blend function and equation, the depth function and
     * mask, and which face is culled. Returns how many draw calls it took.
     * @param {Picture} picture
     */
    draw(picture) {
        const gl = this.#gl;
        const framebuffer = gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING);
        const restore = borrow(gl);
        try {
            const target = this.#targetOf(framebuffer);
            this.#contexts.makeContextCurrent(this.#context);
            // Emscripten finds an object by its number, and a number by the object's `name`.
            const name = this.#framebufferName;
            this.#contexts.framebuffers[name] = framebuffer && Object.assign(framebuffer, { name });
            const hdr = picture.hdr === "bloom" && !this.#hasFloats ? "none" : picture.hdr;
            return callCore(this.#viewer, (viewer) => {
                return (this.#renderer ??= unwrap(viewer.makeRenderer())).draw({ ...picture, hdr }, target);
            });
        } finally {
            this.#contexts.framebuffers[this.#framebufferName] = null;
            restore();
        }
    }

    dispose() {
        this.#contexts.makeContextCurrent(this.#context);
        this.#renderer?.delete();
        this.#contexts.deleteContext(this.#context);
    }

    /** @param {WebGLFramebuffer | null} framebuffer which is bound */
    #targetOf(framebuffer) {
        const gl = this.#gl;
        const target = this.#targets.get(framebuffer ?? gl) ?? {
            framebuffer: this.#framebufferName,
            multisampled: gl.getParameter(gl.SAMPLES) > 0,
            colorFormat: colorFormat(gl, framebuffer),
            depthFormat: depthFormat(gl, framebuffer),
        };
        this.#targets.set(framebuffer ?? gl, target);
        return target;
    }
}

// A viewer's particles as an object in a three.js scene. The C++ renderer draws them, in three.js's own context.
import { BufferGeometry, Matrix4, Mesh, MeshBasicMaterial, SRGBColorSpace, Vector3, Vector4 } from "three";
import { WebGlPainter } from "./webgl.js";

/** @import { Camera, Material, Scene, WebGLRenderer } from "three" */
/** @import { Viewer } from "./viewer.js" */

/**
 * @typedef {object} ParticlesSettings
 * @property {boolean | "hide"} [blocks] Draws the timeline's blocks and colliders too. With "hide", they are unseen, and hide what is behind them.
 * @property {number} [distance] Blocks from the eye beyond which only essential effects are drawn.
 * @property {boolean} [bloom] On a canvas, emissive particles bloom unless this is false.
 */

/**
 * A view that takes in all that the camera sees, and the camera's own projection, both in blocks.
 * @param {Camera} camera
 * @param {Matrix4} toScene from the timeline's coordinates
 */
function viewThrough(camera, toScene) {
    const toTimeline = new Matrix4().copy(toScene).invert().multiply(camera.matrixWorld);
    const [right, up, back, eye] = [0, 1, 2, 3].map((column) => new Vector3().setFromMatrixColumn(toTimeline, column));
    const scale = toScene.getMaxScaleOnAxis();
    const lens = camera.projectionMatrix.elements;
    const isOrthographic = lens[15] === 1;
    const offCentre = isOrthographic ? 12 : 8;
    const halfWidth = (1 + Math.abs(lens[offCentre])) / Math.abs(lens[0]);
    const halfHeight = (1 + Math.abs(lens[offCentre + 1])) / Math.abs(lens[5]);
    const { near = 0.05, far = Infinity } = /** @type {{near?: number, far?: number}} */ (camera);
    return {
        view: {
            eye: eye.toArray(),
            right: right.normalize().toArray(),
            up: up.normalize().toArray(),
            back: back.normalize().toArray(),
            nearest: near / scale,
            farthest: far / scale,
            ...(isOrthographic
                ? { height: (2 * halfHeight) / scale }
                : { fieldOfView: (360 / Math.PI) * Math.atan(halfHeight) }),
        },
        aspect: halfWidth / halfHeight,
        projection: lens.map((number, i) => (number * (i < 12 ? scale : 1)) / (isOrthographic ? 1 : scale)),
    };
}

/**
 * Draws a viewer's particles with a `WebGLRenderer`, after the scene's other objects. It can be moved, turned and
 * scaled evenly. It does not `advance` the viewer.
 */
export class Particles extends Mesh {
    /** @type {Map<WebGLRenderer, {painter: WebGlPainter, dispose: () => void}>} */
    #painters = new Map();

    /**
     * @param {Viewer} viewer
     * @param {ParticlesSettings} settings
     */
    constructor(viewer, settings = {}) {
        // three.js draws nothing of this, but sets the material's state. So we know what to put back, without asking.
        super(new BufferGeometry(), new MeshBasicMaterial({ transparent: true, premultipliedAlpha: true, depthWrite: false }));
        /** @readonly */
        this.viewer = viewer;
        this.settings = settings;
        /** That the last picture took. */
        this.drawCalls = 0;
        this.frustumCulled = false;
        this.renderOrder = 1;
    }

    /**
     * @override
     * @param {WebGLRenderer} renderer
     * @param {Scene} _scene
     * @param {Camera} camera
     * @param {BufferGeometry} _geometry
     * @param {Material} material
     */
    onAfterRender(renderer, _scene, camera, _geometry, material) {
        if (!renderer.state || renderer.capabilities?.logarithmicDepthBuffer !== false) {
            throw new Error("Particles needs a WebGLRenderer, without a logarithmic depth buffer");
        }
        if (this.viewer.closed) {
            this.#painters.forEach(({ dispose }) => dispose()); // they hold the viewer's memory
            return;
        }
        const gl = /** @type {WebGL2RenderingContext} */ (renderer.getContext());
        const viewport = (camera.viewport ?? renderer.getCurrentViewport(new Vector4())).toArray();
        const isEmpty = viewport[2] < 1 || viewport[3] < 1 || this.matrixWorld.determinant() === 0;
        // A pass that overrides materials wants the depth or the normals of surfaces.
        if (material !== this.material || gl.isContextLost() || isEmpty) {
            return;
        }
        const target = renderer.getRenderTarget();
        const isShown = !target || ("isXRRenderTarget" in target && target.isXRRenderTarget);
        const isSrgb = isShown && (target?.texture.colorSpace ?? renderer.outputColorSpace) === SRGBColorSpace;
        const { blocks = false, distance, bloom = true } = this.settings;
        const reversedDepth = camera.reversedDepth === true;
        // WebGL refuses to draw unless a shader writes to every draw buffer.
        const buffers = target && target.textures.length > 1 ? target.textures.map((_, i) => gl.COLOR_ATTACHMENT0 + i) : null;
        try {
            if (buffers) {
                gl.drawBuffers(buffers.slice(0, 1));
            }
            this.drawCalls = this.#painterFor(renderer, gl).draw({
                ...viewThrough(camera, this.matrixWorld),
                viewport,
                pixels: viewport[3],
                distance,
                blocks: blocks !== false,
                blocksOnlyHide: blocks === "hide",
                reversedDepth,
                hdr: !isSrgb ? "linear" : bloom ? "bloom" : "none",
            });
        } finally {
            if (buffers) {
                gl.drawBuffers(buffers);
            }
            gl.blendEquation(gl.FUNC_ADD);
            gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
            gl.depthFunc(reversedDepth ? gl.GEQUAL : gl.LEQUAL);
            gl.depthMask(false);
            gl.cullFace(gl.BACK);
        }
    }

    /** Frees what it has on the GPU. It does not close the viewer. */
    dispose() {
        this.#painters.forEach(({ dispose }) => dispose());
        this.geometry.dispose();
        [this.material].flat().forEach((material) => material.dispose());
    }

    /**
     * @param {WebGLRenderer} renderer
     * @param {WebGL2RenderingContext} gl
     */
    #painterFor(renderer, gl) {
        let known = this.#painters.get(renderer);
        if (!known) {
            const painter = new WebGlPainter(gl, this.viewer);
            const dispose = () => {
                gl.canvas.removeEventListener("webglcontextlost", dispose);
                this.#painters.delete(renderer);
                painter.dispose();
            };
            gl.canvas.addEventListener("webglcontextlost", dispose);
            this.#painters.set(renderer, (known = { painter, dispose }));
        }
        return known.painter;
    }
}

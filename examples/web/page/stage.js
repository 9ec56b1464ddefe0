// The three.js scene: a camera that orbits, and a viewer's particles and blocks.
import { Particles } from "sparkwire/three";
import { Color, MathUtils, PerspectiveCamera, Scene, Vector3, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

/** Degrees that the shorter side of the picture takes in. */
const fieldOfView = 45;

export class Stage {
    #scene = new Scene();
    #camera = new PerspectiveCamera(fieldOfView, 1, 0.05, 2000);
    #renderer;
    #controls;
    /** @type {Particles | undefined} */
    #particles;
    #isStale = true;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {{at: number[], distance: number, yaw: number, pitch: number}} orbit as for `sparkwire render`
     */
    constructor(canvas, { at, distance, yaw, pitch }) {
        this.#renderer = new WebGLRenderer({ canvas });
        this.#scene.background = new Color("#0d0f1c");
        const target = new Vector3().fromArray(at);
        this.#camera.position.setFromSphericalCoords(distance, MathUtils.degToRad(90 - pitch), MathUtils.degToRad(yaw));
        this.#camera.position.add(target);
        this.#controls = new OrbitControls(this.#camera, canvas);
        this.#controls.target.copy(target);
        this.#controls.update();
        this.#controls.addEventListener("change", () => (this.#isStale = true));
        canvas.addEventListener("webglcontextrestored", () => (this.#isStale = true));
        new ResizeObserver(() => this.#resize(canvas.clientWidth, canvas.clientHeight)).observe(canvas);
    }

    /** What the camera circles. */
    get target() {
        return this.#controls.target.toArray();
    }

    /** @param {import("sparkwire").Viewer | undefined} viewer */
    show(viewer) {
        this.#particles?.removeFromParent().dispose();
        this.#particles = viewer && new Particles(viewer, { blocks: true });
        if (this.#particles) {
            this.#scene.add(this.#particles);
        }
        this.#isStale = true;
    }

    /** @param {boolean} hasMoved the particles have changed since the last call */
    draw(hasMoved) {
        if (hasMoved || this.#isStale) {
            this.#isStale = false;
            this.#renderer.render(this.#scene, this.#camera);
        }
    }

    /**
     * @param {number} width
     * @param {number} height
     */
    #resize(width, height) {
        this.#renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
        this.#camera.aspect = width / height;
        this.#camera.zoom = Math.min(1, width / height);
        this.#camera.updateProjectionMatrix();
        this.draw(true);
    }
}

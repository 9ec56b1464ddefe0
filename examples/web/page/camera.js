// Circles a point above the viewer's place: drag to turn, and scroll to come nearer.

const targetHeight = 5.5;
const steepest = 1.5; // radians

export class Camera {
    #yaw = 0.15;
    #pitch = 0.3;
    #distance = 33;

    /**
     * @param {HTMLElement} element
     * @param {() => void} onChange
     */
    constructor(element, onChange) {
        element.addEventListener("pointerdown", (event) => element.setPointerCapture(event.pointerId));
        element.addEventListener("pointermove", (event) => {
            if (element.hasPointerCapture(event.pointerId)) {
                this.#yaw -= event.movementX / 200;
                this.#pitch = Math.min(Math.max(this.#pitch + event.movementY / 200, -steepest), steepest);
                onChange();
            }
        });
        element.addEventListener("wheel", (event) => {
            event.preventDefault();
            this.#distance = Math.min(Math.max(this.#distance * 1.1 ** Math.sign(event.deltaY), 1), 300);
            onChange();
        });
    }

    /** The eye's place, from the viewer's, and its axes. */
    get view() {
        const [sinYaw, cosYaw] = [Math.sin(this.#yaw), Math.cos(this.#yaw)];
        const [sinPitch, cosPitch] = [Math.sin(this.#pitch), Math.cos(this.#pitch)];
        const back = [sinYaw * cosPitch, sinPitch, cosYaw * cosPitch];
        return {
            eye: back.map((part, axis) => part * this.#distance + (axis === 1 ? targetHeight : 0)),
            right: [cosYaw, 0, -sinYaw],
            up: [-sinYaw * sinPitch, cosPitch, -cosYaw * sinPitch],
            back,
        };
    }
}

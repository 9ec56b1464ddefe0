// What the checks do in a page, with only the controls and the text that a user has. Each is sent there alone.

/**
 * Waits until an element's text matches, and gives that.
 * @param {string} id
 * @param {string} pattern
 * @returns {Promise<string>}
 */
export function textOf(id, pattern) {
    const text = (of = id) => document.getElementById(of)?.textContent ?? "";
    return new Promise((resolve, reject) => {
        const look = () => RegExp(pattern).test(text()) && resolve(text());
        new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
        look();
        setTimeout(() => reject(new Error(`#${id} says "${text()}", not /${pattern}/. ${text("message")}`)), 60_000);
    });
}

/**
 * Drags the scrub bar to each tick in turn, once it reaches so far. Gives what is then shown, in the form of a trace.
 * @param {number[]} ticks
 */
export async function scrubThrough(ticks) {
    const scrub = /** @type {HTMLInputElement} */ (document.getElementById("scrub"));
    const text = (/** @type {string} */ id) => document.getElementById(id)?.textContent;
    const deadline = performance.now() + 60_000;
    const frame = async () => {
        await new Promise(requestAnimationFrame);
        if (performance.now() > deadline) {
            throw new Error(`it shows tick ${text("tick")} of ${scrub.min} to ${scrub.max}. ${text("message")}`);
        }
    };
    const shown = [];
    for (const tick of ticks) {
        while (Number(scrub.max) < tick) {
            await frame();
        }
        do {
            scrub.valueAsNumber = tick;
            scrub.dispatchEvent(new Event("input"));
            await frame();
        } while (text("digest")?.length !== 16 || Number(text("tick")) !== tick);
        shown.push({ tick: Number(text("tick")), count: Number(text("count")), digest: text("digest") });
    }
    return shown;
}

/** @param {string} id */
export function click(id) {
    document.getElementById(id)?.click();
}

/**
 * @param {string} server
 * @param {string} token
 */
export function watch(server, token) {
    /** @type {HTMLInputElement} */ (document.getElementById("server")).value = server;
    /** @type {HTMLInputElement} */ (document.getElementById("token")).value = token;
    document.querySelector("form")?.requestSubmit();
}

/**
 * @param {string} name
 * @param {string} content in base64
 */
export function drop(name, content) {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}

/** The controls that are not wholly in the window. */
export function controlsOutside() {
    return [...document.querySelectorAll("input, button, dd, label")]
        .filter((control) => {
            const { left, right, top, bottom } = control.getBoundingClientRect();
            return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
        })
        .map((control) => control.outerHTML);
}

export function hideControls() {
    document.querySelectorAll("header, footer").forEach((part) => part.setAttribute("style", "visibility: hidden"));
}

/**
 * The share of two pictures' pixels in which some colour differs by more than 12 in 255.
 * @param {string[]} pictures PNGs of one size, in base64
 */
export async function shareThatDiffers(...pictures) {
    const [one, other] = await Promise.all(
        pictures.map(async (png) => {
            const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
            const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
            context?.drawImage(image, 0, 0);
            return context?.getImageData(0, 0, image.width, image.height).data ?? [];
        }),
    );
    let count = 0;
    for (let i = 0; i < one.length; i += 4) {
        count += Number([i, i + 1, i + 2].some((part) => !(Math.abs(one[part] - other[part]) <= 12)));
    }
    return count / (one.length / 4);
}

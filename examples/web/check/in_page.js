// What the check does in the page, with only the controls and the text that a user has. Each is sent there alone.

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
        setTimeout(() => reject(new Error(`#${id} says "${text()}", not /${pattern}/. ${text("message")}`)), 300_000);
    });
}

/**
 * Drags the scrub bar to each tick in turn, and gives what is then shown, in the form of a trace.
 * @param {number[]} ticks
 */
export async function scrubThrough(ticks) {
    const scrub = /** @type {HTMLInputElement} */ (document.getElementById("scrub"));
    const text = (/** @type {string} */ id) => document.getElementById(id)?.textContent;
    const shown = [];
    for (const tick of ticks) {
        await new Promise((resolve) => {
            const observer = new MutationObserver(() => resolve(observer.disconnect()));
            observer.observe(document.body, { childList: true, subtree: true });
            scrub.valueAsNumber = tick;
            scrub.dispatchEvent(new Event("input"));
        });
        shown.push({ tick: Number(text("tick")), count: Number(text("count")), digest: text("digest") });
    }
    return shown;
}

/**
 * Presses play, and then pause once a tick has been reached. Gives what the button offered after each.
 * @param {number} tick
 */
export async function playUntil(tick) {
    const button = /** @type {HTMLButtonElement} */ (document.getElementById("play"));
    button.click();
    const whilePlaying = button.ariaLabel;
    while (Number(document.getElementById("tick")?.textContent) < tick) {
        await new Promise(requestAnimationFrame);
    }
    button.click();
    return [whilePlaying, button.ariaLabel];
}

/** @param {number} count */
export async function waitFrames(count) {
    for (let frame = 0; frame < count; ++frame) {
        await new Promise(requestAnimationFrame);
    }
}

/**
 * The pixels of a picture that are clearly green, and those that are clearly violet.
 * @param {string} png in base64
 */
export async function countColors(png) {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context?.drawImage(image, 0, 0);
    const pixels = context?.getImageData(0, 0, image.width, image.height).data ?? [];
    const counts = { green: 0, violet: 0 };
    for (let i = 0; i < pixels.length; i += 4) {
        const [red, green, blue] = pixels.slice(i, i + 3);
        counts.green += Number(green > red + 15 && green > blue + 30);
        counts.violet += Number(red > green + 30 && blue > green + 60);
    }
    return counts;
}

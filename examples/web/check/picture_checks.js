// What is drawn. looks.jsonl has each look in front of a wall, which hides the native renderer's backdrop.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { hideControls, shareThatDiffers, textOf } from "./in_page.js";
import { browser, inProject, keep, programs, project, visit, work } from "./setting.js";

const tick = 10;
const log = join(project, "public/looks.swlog");
programs.record(fileURLToPath(new URL("looks.jsonl", import.meta.url)), tick, log);
const camera = ["--at", "0,0,0", "--yaw", "0", "--pitch", "0", "--distance", "8"];
programs.run(["sparkwire", "render", log, "--tick", String(tick), "--size", "480x320", ...camera, "-o", join(work, "native.png")]);
const native = readFileSync(join(work, "native.png"), "base64");

/**
 * Two drivers round some texels' edges differently, which changes about 0.4% of the pixels.
 * @param {string} name
 * @param {string} png
 * @param {number} share that may differ
 */
async function checkAgainstNative(name, png, share) {
    const differs = await browser.run(shareThatDiffers, native, keep(`${name}.png`, png));
    console.log(`${(100 * differs).toFixed(2)}% of the pixels of ${name}.png differ from native.png.`);
    assert.ok(differs < share);
}

export const pictureChecks = {
    async "The page draws every look as the native renderer does."() {
        await visit(`site/index.html?log=../looks.swlog&tick=${tick}&at=0,0,0&yaw=0&pitch=0&distance=8`);
        await browser.run(textOf, "digest", "^\\w{16}$");
        await browser.run(hideControls);
        await checkAgainstNative("page", await browser.photograph(), 0.007);
    },

    async "So does the three.js object, however its host is set up, and the host's later objects are unharmed."() {
        await visit("blank.html");
        /** @type {Record<string, import("./in_project.js").Host>} */
        const hosts = {
            split: { renderer: { antialias: true, stencil: true }, halves: true, scale: 10 },
            reversed: { renderer: { reversedDepthBuffer: true }, losesContext: true },
        };
        for (const [name, host] of Object.entries(hosts)) {
            const { png, square, error } = await inProject("drawInHost", "looks.swlog", tick, host);
            assert.deepEqual({ square, error }, { square: [0, 255, 0, 255], error: 0 });
            await checkAgainstNative(name, png, 0.02);
        }
    },

    async "A host's object hides particles, and a render target gets linear HDR colour."() {
        await visit("blank.html");
        const { png, right } = await inProject("drawInHost", "looks.swlog", tick, { box: true });
        keep("hidden.png", png);
        assert.deepEqual(right, [0, 0, 255, 255]);

        const linear = (/** @type {number} */ byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4;
        const color = await inProject("colorInTarget", "looks.swlog", tick, 20);
        [0x80, 0x40, 0x20].forEach((byte, i) => assert.ok(Math.abs(color[i] / (4 * linear(byte)) - 1) < 0.01, String(color)));
    },
};

// Plays SITE/demo.swlog in headless Chromium, against what sparkwire traces: node main.js SPARKWIRE SITE WORK
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { Browser } from "./browser.js";
import { countColors, playUntil, scrubThrough, textOf, waitFrames } from "./in_page.js";

const [sparkwire, site, work] = process.argv.slice(2);
const types = new Map([
    [".html", "text/html"],
    [".css", "text/css"],
    [".js", "text/javascript"],
    [".wasm", "application/wasm"],
]);

/**
 * What the native viewer makes of a log.
 * @param {string} path
 */
function trace(path) {
    const command = ["trace", path, "--summary", "--ticks", "0:9999"];
    const { stdout, stderr } = spawnSync(sparkwire, command, { encoding: "utf8" });
    /** @type {{tick: number, count: number, digest: string}[]} */
    const ticks = stdout.trim().split("\n").map((line) => JSON.parse(line));
    return { ticks, complaints: stderr };
}

/** @param {string} query */
async function visit(query) {
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    await browser.visit(`http://127.0.0.1:${port}/index.html?${query}`);
}

/**
 * Writes a file, and opens it with the page's picker.
 * @param {string} name
 * @param {Uint8Array | string} content
 */
async function pick(name, content) {
    const path = join(work, name);
    writeFileSync(path, content);
    const { result } = await browser.call("Runtime.evaluate", { expression: "document.getElementById('picker')" });
    await browser.call("DOM.setFileInputFiles", { objectId: result.objectId, files: [path] });
    return path;
}

/** @param {string} name */
async function photograph(name) {
    await browser.run(waitFrames, 2);
    const { data } = await browser.call("Page.captureScreenshot");
    writeFileSync(join(work, name), data, "base64");
    return browser.run(countColors, data);
}

/**
 * @param {number[]} ticks
 * @param {unknown[]} expected
 */
async function checkScrubbing(ticks, expected = ticks.map((tick) => native[tick])) {
    assert.deepEqual(await browser.run(scrubThrough, ticks), expected);
}

async function checkDigests() {
    const ticks = native.map(({ tick }) => tick);
    assert.ok(ticks.length > 201 && native[200].count > 1000, "the log needs three checkpoints, and particles");
    await visit("log=demo.swlog&tick=0");
    assert.equal(await browser.run(textOf, "digest", "^\\w{16}$"), native[0].digest);
    await checkScrubbing(ticks.slice(1));
    // Seeks to checkpoints and either side of them, back and forth, and then play on from one across the next.
    await checkScrubbing([200, 199, 0, 201, 100, 101, 37, ticks.length - 1, 150, ...ticks.slice(90, 111)]);
    assert.equal(await browser.run(textOf, "message", ""), "");
    console.log(`${ticks.length} ticks have the native digests, and so do seeks.`);
}

// The demo's lawn is there from the start, and its swarm and its first rocket are violet.
async function checkPicture() {
    await checkScrubbing([0]);
    const first = await photograph("first.png");
    await checkScrubbing([58]);
    const later = await photograph("later.png");
    assert.ok(first.green > 10_000 && first.violet === 0 && later.violet > 100, JSON.stringify({ first, later }));
}

async function checkPlaying() {
    await checkScrubbing([5]);
    assert.deepEqual(await browser.run(playUntil, 12), ["Pause", "Play"]);
    await browser.run(waitFrames, 3);
    const tick = await browser.run(textOf, "tick", "");
    await browser.run(waitFrames, 10);
    assert.equal(await browser.run(textOf, "digest", ""), native[Number(tick)].digest);
}

async function checkBadLogs() {
    await visit("log=demo.swlog&at=1e30,0,0");
    await browser.run(textOf, "message", "^demo.swlog: a viewer must be within"); // which C++ has thrown
    await visit("log=<b>absent</b>.swlog&tick=0");
    assert.equal(await browser.run(textOf, "message", "."), "<b>absent</b>.swlog: the server answered 404 Not Found");
    await pick("text.swlog", "A few words, and no log at all.");
    await browser.run(textOf, "message", "^text.swlog: this is not a Sparkwire log");
    await pick("stub.swlog", log.subarray(0, 60));
    await browser.run(textOf, "message", "^stub.swlog: it has no tick that can be played");

    // A byte of the content of the first chunk of frames, and of the last.
    const header = "SWCK\0\0\0\0";
    const [early, late] = [log.indexOf(header) + 40, log.lastIndexOf(header) + 40];

    const cut = trace(await pick("cut.swlog", log.subarray(0, late))).ticks;
    await browser.run(textOf, "message", `^cut.swlog: it is unfinished or cut short, before tick ${cut.length}$`);
    await browser.run(textOf, "tick", "^0$");
    await checkScrubbing([cut.length - 1]);

    const damaged = trace(await pick("damaged.swlog", log.map((byte, offset) => (offset === early ? ~byte : byte))));
    const cause = /the chunk at byte \d+ is damaged; ticks (\d+) to \d+ are lost/.exec(damaged.complaints);
    assert.ok(cause, damaged.complaints);
    assert.equal(await browser.run(textOf, "message", "^damaged"), `damaged.swlog: ${cause[0]}`);
    await browser.run(textOf, "digest", `^${native[0].digest}$`);
    const lost = Number(cause[1]);
    await checkScrubbing([200, lost - 1, lost], [native[200], ...damaged.ticks.slice(lost - 1, lost + 1)]);
    console.log("Bad logs are explained, and what is left of them plays.");
}

const log = readFileSync(join(site, "demo.swlog"));
const native = trace(join(site, "demo.swlog")).ticks;
const server = createServer(async (request, response) => {
    const path = join(site, new URL(request.url ?? "", "http://127.0.0.1").pathname);
    const content = await readFile(path).catch(() => undefined);
    response.writeHead(content ? 200 : 404, { "content-type": types.get(extname(path)) ?? "application/octet-stream" });
    response.end(content);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await Browser.start(join(work, "profile"));
try {
    await checkDigests();
    await checkPicture();
    await checkPlaying();
    await checkBadLogs();
    assert.deepEqual(browser.faults, []);
} finally {
    await browser.close();
    server.close();
}

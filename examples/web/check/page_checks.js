// The page, as Vite has built it.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { click, controlsOutside, drop, scrubThrough, textOf, watch } from "./in_page.js";
import { demoLog, demoTicks } from "./package_checks.js";
import { browser, programs, visit, work } from "./setting.js";

/** From so far nothing is drawn. A busy machine can take seconds to draw the demo without a GPU. */
const unseen = "at=0,0,0&distance=9999";

/** @type {(name: string, content: Uint8Array) => Promise<void>} */
const dropLog = (name, content) => browser.run(drop, name, Buffer.from(content).toString("base64"));

/** @param {import("./programs.js").Traced[]} expected */
async function checkScrubbing(expected) {
    assert.deepEqual(await browser.run(scrubThrough, expected.map(({ tick }) => tick)), expected);
}

export const pageChecks = {
    async "Viewers that join a server late agree with the page, though their links lose datagrams."() {
        const server = await programs.serve(["--script", "demo"]);
        await programs.traceOverLoss(server.udp, 40, []); // by now there is something to catch up with
        await visit(`site/index.html?${unseen}&server=${server.ws}`);
        await browser.run(textOf, "link", "^connected");
        await browser.run(textOf, "count", "^[1-9]");
        const other = process.env.SPARKWIRE_OTHER_VIEWER?.split(" ");
        for (const viewer of other ? [undefined, other] : [undefined]) {
            const traced = await programs.traceOverLoss(server.udp, 20, [], viewer);
            assert.ok(traced[0].tick > 40 && traced[19].count > 100);
            await checkScrubbing([traced[19], traced[0], traced[9], traced[10]]);
        }
        await browser.run(click, "live");
        await browser.run(textOf, "digest", "^–$");

        await server.kill();
        await browser.run(textOf, "message", "^Cut off from the server");
        const next = await programs.serve([], new URL(server.ws).host);
        await browser.run(textOf, "link", "^connected");
        await browser.run(textOf, "count", "^0$");
        assert.doesNotMatch(await browser.run(textOf, "message", ""), /Cut off/);
        await next.kill();
    },

    async "The page says why it is refused, and a token lets it in."() {
        const keys = join(work, "keys");
        rmSync(keys, { recursive: true, force: true });
        programs.run(["sparkwire-server", "keygen", keys]);
        const token = programs.run(["sparkwire-server", "token", "--keys", keys, "--viewer", "ana"]).trim();
        const server = await programs.serve(["--keys", keys]);
        await visit(`site/index.html?server=${server.ws}`);
        await browser.run(textOf, "message", "the server refused: .*token");
        await browser.run(watch, server.ws, token);
        await browser.run(textOf, "link", "^connected");
        assert.ok(!(await browser.run(() => location.href)).includes(token));
        await server.kill();
        await browser.run(watch, server.ws, token);
        await browser.run(textOf, "message", "^ws://.*no server is there");
    },

    async "The page scrubs, plays and pauses a log, at a phone's width."() {
        await browser.resize(360, 640);
        await visit(`site/index.html?${unseen}&log=../demo.swlog&tick=0`);
        assert.equal(await browser.run(textOf, "digest", "^\\w{16}$"), demoTicks[0].digest);
        await checkScrubbing([200, 37, 58].map((tick) => demoTicks[tick]));
        assert.deepEqual(await browser.run(controlsOutside), []);
        await browser.run(click, "play");
        await browser.run(textOf, "tick", "^([6-9]\\d|\\d{3})$");
        await browser.run(click, "play");
        const digest = await browser.run(textOf, "digest", "^\\w{16}$");
        assert.equal(digest, demoTicks[Number(await browser.run(textOf, "tick", ""))].digest);
    },

    async "Bad logs are explained, and what is left of them plays."() {
        const log = readFileSync(demoLog);
        await visit(`site/index.html?${unseen}&log=../demo.swlog&tick=0`);
        await dropLog("<b>.swlog", Buffer.from("A few words, and no log at all."));
        await browser.run(textOf, "message", "^<b>.swlog: .*not a Sparkwire log");
        await dropLog("stub.swlog", log.subarray(0, 60));
        await browser.run(textOf, "message", "^stub.swlog: it has no tick that can be played");

        const firstFrames = log.indexOf("SWCK\0\0\0\0") + 40;
        await dropLog("damaged.swlog", log.map((byte, offset) => (offset === firstFrames ? ~byte : byte)));
        await browser.run(textOf, "message", "^damaged.swlog: the chunk at byte \\d+ is damaged; ticks \\d+ to \\d+ are lost");
        await checkScrubbing([demoTicks[200]]);
    },
};

// The package, installed in a fresh project.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { shareThatDiffers } from "./in_page.js";
import { browser, inProject, keep, programs, project, visit, work } from "./setting.js";

// The demo has sub-emitters, anchors, blocks that are carved and bounced off, an attractor and a model.
export const demoLog = join(project, "public/demo.swlog");
programs.record("demo", 220, demoLog);
export const demoTicks = programs.trace(demoLog);

export const packageChecks = {
    async "The package is under 500 KB compressed."() {
        const modules = join(project, "node_modules");
        const own = readdirSync(join(modules, "sparkwire/src")).map((name) => `sparkwire/src/${name}`);
        const hashes = ["sha2", "_md", "_u64", "utils"].map((name) => `@noble/hashes/${name}.js`);
        const files = [...own, ...hashes, "crc-32/crc32.js", "fzstd/esm/index.mjs"];
        const { minifySync } = await import(join(modules, "vite/dist/node/index.js"));
        let bytes = 0;
        for (const file of files) {
            const content = readFileSync(join(modules, file));
            bytes += gzipSync(file.endsWith("js") ? minifySync(file, String(content)).code : content, { level: 9 }).length;
        }
        console.log(`With its dependencies, minified and after gzip, it is ${bytes} bytes.`);
        assert.ok(bytes < 500_000);
    },

    async "The guide's 15 lines show a live effect."() {
        const guide = readFileSync(new URL("../../../docs/guides/watch-in-a-browser.md", import.meta.url), "utf8");
        const code = /```js\n(.*?)```/s.exec(guide)?.[1] ?? "";
        assert.ok(code.trim().split("\n").length <= 15);
        writeFileSync(join(work, "fire.jsonl"), '{"tick":0,"op":"start","id":"fire","effect":"fire"}');
        const server = await programs.serve(["--script", join(work, "fire.jsonl")]);
        writeFileSync(join(project, "guide.js"), code.replace("ws://127.0.0.1:7780", server.ws));
        writeFileSync(join(project, "guide.html"), '<body style="margin: 0; overflow: hidden; background: black"><script type="module" src="guide.js"></script>');
        const empty = await visit("blank.html").then(() => browser.photograph());
        await visit("guide.html");
        for (let looks = 0; (await browser.run(shareThatDiffers, empty, keep("guide.png", await browser.photograph()))) < 0.002; ) {
            assert.ok(++looks < 300 && browser.faults.length === 0, `nothing is drawn. ${browser.faults}`);
        }
        await server.kill();
    },

    async "A log has the native digests at every tick, after seeks, and within a budget."() {
        assert.ok(demoTicks.length > 201 && demoTicks[200].count > 1000, "the log needs three checkpoints, and particles");
        await visit("blank.html");
        const all = demoTicks.map(({ tick }) => tick);
        const ticks = [...all, 200, 199, 0, 201, 100, 101, 37, 220, 150, ...all.slice(90, 111)];
        assert.deepEqual(await inProject("traceLog", "demo.swlog", ticks), ticks.map((tick) => demoTicks[tick]));
        const capped = programs.trace(demoLog, "--budget", "500");
        assert.ok(capped[200].count <= 500);
        assert.deepEqual(await inProject("traceLog", "demo.swlog", all, { caps: { particles: 500 } }), capped);
    },

    async "Mistakes are explained."() {
        await visit("blank.html");
        const causes = [
            /answered 404 Not Found/,
            /no query or password/,
            /"at" must be within/,
            /time elapsed must be 0 or more/,
            /"tick" must be a number/,
            /"at" must be an array of 3 numbers/,
            /did you mean "thin"/,
            /"entity" must be a whole number/,
            /needs a "key"/,
            /field of view below 180/,
            /index of a material/,
            /the viewer is closed/,
        ];
        const messages = await inProject("mistakes", "demo.swlog");
        causes.forEach((cause, i) => assert.match(messages[i], cause));
    },

    async "Over a game's own connection, a prediction is taken over, and an anchor is drawn where it is placed."() {
        const secret = join(work, "secret");
        writeFileSync(secret, "0123456789abcdef".repeat(4), { mode: 0o600 });
        const server = await programs.serve(["--control", "127.0.0.1:0", "--control-secret", secret]);
        const send = (/** @type {object} */ command) =>
            programs.run(["sparkwire", "send", server.control, "--control-secret", secret, JSON.stringify(command)]);
        const effect = { burst: 2, lifetime: 55, attached: true, sound: "bang" };
        send({ op: "define", effect: "flash", as: effect, preload: true });
        await visit("blank.html");
        assert.deepEqual(await inProject("joinOverLine", server.ws), ["connecting", "connected"]);

        assert.deepEqual(await inProject("predict", "flash", { at: [1, 0, 0], key: 6 }), { drawn: [1, 1], count: 0 });
        assert.deepEqual(await inProject("cancel", 6), { cancelled: true, drawn: [] });
        await inProject("predict", "flash", { at: [1, 0, 0], key: 7 });
        send({ op: "emit", effect: "flash", at: [2, 0, 0], key: 7, predicted_by: "" });
        const confirmed = await inProject("awaitParticles", 2);
        assert.deepEqual(confirmed.drawn, [2, 2]);
        assert.equal(confirmed.heard.filter((name) => name === "bang").length, 2);

        send({ op: "move", id: "player", at: [4, 0, 0], entity: 5 });
        send({ op: "emit", effect: "flash", anchor: "player" });
        assert.deepEqual((await inProject("awaitParticles", 4)).drawn, [2, 2, 4, 4]);
        assert.deepEqual((await inProject("awaitParticles", 4, 7)).drawn, [2, 2, 7, 7]);

        send({ op: "define", effect: "beam", preload: true });
        const { drawn } = await inProject("predict", "beam", { at: [-9, 0, 0], target: { at: [-5, 0, 0] } });
        const pieces = drawn.filter((x) => x < 0);
        assert.ok(pieces.length > 0 && pieces.every((x) => x >= -9 && x <= -5) && pieces.some((x) => x > -9), String(drawn));
        await server.kill();
    },
};

// A tick's time in Chromium against the native SSE4 time, on the same logs: node bench.js BIN PROJECT WORK
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { browser, inProject, programs, project, runAll, visit, work } from "./setting.js";

const [firstTick, lastTick, rounds] = [100, 300, 7];

/**
 * A script that keeps so many of an effect running, or that emits so many in each tick.
 * @param {"start" | "emit"} op
 * @param {string} effect
 * @param {number} count
 */
function script(op, effect, count) {
    const commands = Array.from({ length: op === "start" ? count : count * lastTick }, (_, i) => ({
        ...(op === "start" ? { tick: 0, id: `e${i}` } : { tick: Math.floor(i / count) }),
        op,
        effect,
        at: [(i * 7) % 32, 2, (i * 3) % 31],
    }));
    const path = join(work, `${effect}.jsonl`);
    writeFileSync(path, commands.map((command) => JSON.stringify(command)).join("\n"));
    return path;
}

const scenes = Object.entries({
    demo: "demo",
    fire: script("start", "fire", 400),
    smoke: script("start", "smoke", 800),
    explosion: script("emit", "explosion", 15),
    sparks: script("emit", "sparks", 100),
});
const logOf = (/** @type {string} */ name) => join(project, `public/${name}.swlog`);
scenes.forEach(([name, source]) => programs.record(source, lastTick, logOf(name)));

/** Milliseconds for which the page's thread has had a core. `sparkwire bench` counts its time in the same way. */
async function threadTime() {
    /** @type {{metrics: {name: string, value: number}[]}} */
    const { metrics } = await browser.call("Performance.getMetrics");
    return 1000 * Number(metrics.find(({ name }) => name === "ThreadTime")?.value);
}

await browser.call("Performance.enable", { timeDomain: "threadTicks" });
console.log("| scene | particles | native SSE4, ms | Chromium, ms | ratio |\n| --- | --- | --- | --- | --- |");
await runAll(
    scenes.map(([name]) => async () => {
        await visit("blank.html");
        let [particles, native, chromium] = [0, Infinity, Infinity];
        for (let round = 0; round < rounds; ++round) {
            const command = ["sparkwire", "bench", logOf(name), "--ticks", `${firstTick}:${lastTick}`];
            const total = /^total .*/m.exec(programs.run(command, { SPARKWIRE_SIMD: "sse4" }))?.[0].split(/ +/) ?? [];
            particles = Number(total[1]);
            native = Math.min(native, Number(total[5]));
            await inProject("openAt", `${name}.swlog`, firstTick - 1);
            const start = await threadTime();
            assert.ok(await inProject("playToEnd"));
            chromium = Math.min(chromium, ((await threadTime()) - start) / (lastTick - firstTick + 1));
        }
        console.log(`| ${name} | ${particles} | ${native.toFixed(3)} | ${chromium.toFixed(3)} | ${(chromium / native).toFixed(2)} |`);
    }),
);

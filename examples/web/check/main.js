// Tries the package and the page in headless Chromium, against the native programs: node main.js BIN PROJECT WORK
import assert from "node:assert/strict";
import { packageChecks } from "./package_checks.js";
import { pageChecks } from "./page_checks.js";
import { pictureChecks } from "./picture_checks.js";
import { browser, runAll } from "./setting.js";

const wanted = RegExp(process.env.SPARKWIRE_CHECKS ?? "");
const checks = Object.entries({ ...packageChecks, ...pageChecks, ...pictureChecks }).filter(([name]) => wanted.test(name));
await runAll(
    checks.map(([name, check]) => async () => {
        await browser.resize(480, 320);
        const start = performance.now();
        await check();
        await browser.visit("about:blank");
        assert.deepEqual(browser.faults, []);
        console.log(`${name} (${Math.round((performance.now() - start) / 1000)} s)`);
    }),
);

// What the checks and the benchmark share: the programs, a Vite server for the project, and a browser.
//
// Their arguments are BIN PROJECT WORK. check.sh makes the project.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Browser } from "./browser.js";
import { Programs } from "./programs.js";

export const [bin, project, work] = process.argv.slice(2);
export const programs = new Programs(bin);
export const browser = await Browser.start(join(work, "profile"));

let site = "";

/** @param {string} path in the project */
export async function visit(path) {
    if (!site) {
        const command = [process.execPath, join(project, "node_modules/vite/bin/vite.js"), project, "--host", "127.0.0.1"];
        const { lines } = await programs.start([...command, "--port", "0"], (line) => line.includes("http://"));
        site = /http:\S+/.exec(lines.join(" "))?.[0] ?? "";
    }
    await browser.visit(site + path);
}

/**
 * Calls a function of in_project.js, in the page that has been visited.
 * @template {keyof typeof import("./in_project.js")} Name
 * @param {Name} name
 * @param {Parameters<typeof import("./in_project.js")[Name]>} values
 * @returns {Promise<Awaited<ReturnType<typeof import("./in_project.js")[Name]>>>}
 */
export function inProject(name, ...values) {
    return browser.run(async (path, name, values) => (await import(path))[name](...values), "/in_project.js", name, values);
}

/**
 * Keeps a picture in the work folder, for a person to look at.
 * @param {string} name
 * @param {string} png in base64
 */
export function keep(name, png) {
    writeFileSync(join(work, name), png, "base64");
    return png;
}

/** @param {(() => Promise<void>)[]} steps */
export async function runAll(steps) {
    try {
        for (const step of steps) {
            await step();
        }
    } finally {
        await browser.close();
        await programs.end();
    }
}

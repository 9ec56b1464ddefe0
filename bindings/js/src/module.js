// Loads the WebAssembly module, and gives it the libraries that module/libraries.cpp calls.
import { sha256 } from "@noble/hashes/sha2.js";
import crc32 from "crc-32";
import { decompress } from "fzstd";
import createCore from "./core.js";

/** @type {Promise<import("./core.js").Core> | undefined} */
let loading;

/** It is there if any viewer is. @type {import("./core.js").Core} */
export let loadedCore;

/** What the module has warned of during the call that is being made. @type {string[]} */
export const warnings = [];

const libraries = {
    sha256,
    crc32: (/** @type {Uint8Array} */ bytes, /** @type {number} */ before) => crc32.buf(bytes, before) >>> 0,
    unzstd(/** @type {Uint8Array} */ packed, /** @type {Uint8Array} */ out) {
        try {
            return decompress(packed, out).length === out.length;
        } catch {
            return false;
        }
    },
    warn: (/** @type {string} */ message) => warnings.push(message),
};

/** @param {string | URL} url */
async function download(url) {
    const { process } = /** @type {{process?: {getBuiltinModule?: (name: string) => any}}} */ (globalThis);
    if (String(url).startsWith("file:") && process?.getBuiltinModule) {
        return process.getBuiltinModule("node:fs").readFileSync(new URL(url));
    }
    const response = await fetch(url);
    if (!response.ok) {
        throw new Error(`the server answered ${response.status}`);
    }
    return response.arrayBuffer();
}

/** @param {string | URL} url */
async function instantiate(url) {
    try {
        const wasmBinary = await download(url);
        if (!WebAssembly.validate(wasmBinary)) {
            throw new Error("it is some other file, or this browser lacks WebAssembly's SIMD or exceptions");
        }
        return (loadedCore = await createCore({ ...libraries, wasmBinary }));
    } catch (cause) {
        loading = undefined;
        throw new Error(`cannot load ${url}: ${cause instanceof Error ? cause.message : cause}`, { cause });
    }
}

/** @param {string | URL} url */
export function loadCore(url = new URL("./core.wasm", import.meta.url)) {
    return (loading ??= instantiate(url));
}

/**
 * Downloads the WebAssembly module now. Otherwise the first viewer does.
 * @param {string | URL} [url] of core.wasm, if your bundler does not copy that file
 */
export async function load(url) {
    await loadCore(url);
}

/**
 * Throws what a function of the module has returned, if that is an error.
 * @template Result
 * @param {Result} result
 */
export function unwrap(result) {
    if (result instanceof Error) {
        throw result;
    }
    return /** @type {Exclude<Result, Error>} */ (result);
}

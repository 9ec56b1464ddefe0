// Runs the native programs, which the browser is compared with.
import { execFileSync, spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { on, once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** @typedef {{tick: number, count: number, digest: string}} Traced */

export class Programs {
    #folder;
    /** @type {(() => unknown)[]} */
    #endings = [];

    /** @param {string} folder which has sparkwire and sparkwire-server */
    constructor(folder) {
        this.#folder = folder;
    }

    /**
     * Runs one of ours to its end, and gives what it printed.
     * @param {string[]} command
     * @param {Record<string, string>} environment
     */
    run([name, ...options], environment = {}) {
        const env = { ...process.env, ...environment };
        return execFileSync(join(this.#folder, name), options, { encoding: "utf8", stdio: "pipe", env });
    }

    /**
     * Starts any program, and gives the lines that it prints up to the first that `isLast` accepts.
     * @param {string[]} command
     * @param {(line: string, count: number) => boolean} isLast
     */
    async start([path, ...options], isLast) {
        const child = spawn(path, options, { env: { ...process.env, NO_COLOR: "1" } });
        const exit = once(child, "exit");
        const kill = () => child.kill("SIGKILL") && exit;
        this.#endings.push(kill);
        let complaints = "";
        child.stderr.on("data", (text) => (complaints += text));
        const lines = [];
        for await (const [line] of on(createInterface(child.stdout), "line", /** @type {{}} */ ({ close: ["close"] }))) {
            if (isLast(line, lines.push(line))) {
                return { lines, kill };
            }
        }
        throw new Error(`${path} has ended: ${complaints}`);
    }

    /**
     * @param {string[]} options
     * @param {string} websocket its HOST:PORT
     */
    async serve(options, websocket = "127.0.0.1:0") {
        const command = [join(this.#folder, "sparkwire-server"), "--listen", "127.0.0.1:0", "--websocket", websocket];
        const last = options.includes("--control") ? "control on " : "listening on ws";
        const { lines, kill } = await this.start([...command, ...options], (line) => line.startsWith(last));
        const find = (/** @type {RegExp} */ pattern) => pattern.exec(lines.join("\n"))?.[0] ?? "";
        return { udp: find(/udp:\S+/), ws: find(/ws:\S+/), control: find(/(?<=control on )\S+/), kill };
    }

    /**
     * @param {string} script
     * @param {number} ticks
     * @param {string} log
     */
    record(script, ticks, log) {
        const options = ["--ticks", String(ticks), "--speed", "1000", "--listen", "127.0.0.1:0", "--overwrite"];
        this.run(["sparkwire-server", "--script", script, "--record", log, ...options]);
    }

    /**
     * @param {string} log
     * @param {string[]} options
     * @returns {Traced[]}
     */
    trace(log, ...options) {
        const lines = this.run(["sparkwire", "trace", log, "--summary", "--ticks", "0:9999", ...options]);
        return lines.trim().split("\n").map((line) => JSON.parse(line));
    }

    /**
     * Joins a server through a link that loses a fifth of its datagrams, and gives the first ticks that it sees.
     * @param {string} url
     * @param {number} count
     * @param {string[]} options
     * @param {string[]} viewer the command that runs `sparkwire`
     * @returns {Promise<Traced[]>}
     */
    async traceOverLoss(url, count, options, viewer = [join(this.#folder, "sparkwire")]) {
        const server = Number(new URL(url).port);
        const relay = createSocket("udp4");
        this.#endings.push(() => relay.close());
        let [client, random] = [0, 1];
        relay.on("message", (datagram, { port }) => {
            client = port === server ? client : port;
            // Losing every fifth could lose the same datagram of each repeated handshake.
            random = (random * 48271) % 2147483647;
            if (random % 5 !== 0) {
                relay.send(datagram, port === server ? client : server, "127.0.0.1");
            }
        });
        await once(relay.bind(0, "127.0.0.1"), "listening");
        const command = [...viewer, "trace", `udp://127.0.0.1:${relay.address().port}`, "--summary", "--ticks", "0:99999"];
        const { lines, kill } = await this.start([...command, ...options], (_, seen) => seen === count);
        await kill();
        return lines.map((line) => JSON.parse(line));
    }

    async end() {
        await Promise.all(this.#endings.splice(0).map((end) => end()));
    }
}

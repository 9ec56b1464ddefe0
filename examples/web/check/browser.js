// Drives one tab of headless Chromium, through its DevTools protocol on a pipe.
import { spawn } from "node:child_process";
import { once } from "node:events";

export class Browser {
    /** What the page has thrown and not caught, and what WebGL has refused. @type {string[]} */
    faults = [];
    #process;
    /** @type {string | undefined} */
    #sessionId;
    /** By a call's id, or an event's name. @type {Map<number | string, (message: any) => void>} */
    #waiting = new Map();
    #lastId = 0;
    #complaints = "";

    /** @param {string} folder for its profile */
    static async start(folder) {
        const browser = new Browser(folder);
        const { targetId } = await browser.call("Target.createTarget", { url: "about:blank" });
        browser.#sessionId = (await browser.call("Target.attachToTarget", { targetId, flatten: true })).sessionId;
        await browser.call("Page.enable");
        await browser.call("Runtime.enable");
        await browser.call("Log.enable");
        return browser;
    }

    /** @param {string} folder */
    constructor(folder) {
        const options = [
            "--remote-debugging-pipe",
            `--user-data-dir=${folder}`,
            // It opens only our own page, often as root, where its sandbox cannot start.
            "--no-sandbox",
            "--enable-unsafe-swiftshader",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        this.#process = spawn("chromium-headless-shell", options, {
            stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
            env: { PATH: process.env.PATH, HOME: folder },
        });
        this.#process.stderr?.on("data", (text) => (this.#complaints += text));
        this.#process.on("exit", () => this.#giveUp("Chromium has ended"));
        let unread = "";
        this.#process.stdio[4]?.on("data", (text) => {
            const messages = (unread + text).split("\0"); // which are in ASCII
            unread = messages.pop() ?? "";
            messages.forEach((message) => this.#receive(JSON.parse(message)));
        });
    }

    /**
     * @param {string} method
     * @param {object} params
     */
    call(method, params = {}) {
        const id = ++this.#lastId;
        this.#pipe.write(`${JSON.stringify({ id, method, params, sessionId: this.#sessionId })}\0`);
        return this.#answerTo(id, method);
    }

    /** @param {string} url */
    async visit(url) {
        await Promise.all([this.#answerTo("Page.loadEventFired"), this.call("Page.navigate", { url })]);
    }

    /**
     * Runs a function in the page. It can use nothing from about it here but its arguments.
     * @template {unknown[]} Arguments, Result
     * @param {(...values: Arguments) => Result} action
     * @param {Arguments} values
     * @returns {Promise<Awaited<Result>>}
     */
    async run(action, ...values) {
        const expression = `(${action})(...${JSON.stringify(values)})`;
        const answer = await this.call("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
        if (answer.exceptionDetails) {
            throw new Error(answer.exceptionDetails.exception?.description ?? answer.exceptionDetails.text);
        }
        return answer.result.value;
    }

    /**
     * @param {number} width
     * @param {number} height
     */
    resize(width, height) {
        return this.call("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
    }

    /** A PNG, in base64. @returns {Promise<string>} */
    async photograph() {
        await this.run(async () => {
            await new Promise(requestAnimationFrame);
            await new Promise(requestAnimationFrame);
        });
        return (await this.call("Page.captureScreenshot")).data;
    }

    /** It ends when its pipe does. */
    async close() {
        if (this.#process.exitCode === null) {
            this.#pipe.end();
            await once(this.#process, "exit");
        }
    }

    get #pipe() {
        return /** @type {import("node:stream").Writable} */ (this.#process.stdio[3]);
    }

    /**
     * @param {number | string} key
     * @param {string} what
     * @returns {Promise<any>}
     */
    #answerTo(key, what = String(key)) {
        return new Promise((resolve, reject) => {
            setTimeout(() => reject(new Error(`Chromium did not answer ${what}`)), 180_000).unref();
            this.#waiting.set(key, ({ error, result }) => (error ? reject(new Error(error.message)) : resolve(result)));
        });
    }

    /** @param {string} cause */
    #giveUp(cause) {
        this.#waiting.forEach((answer) => answer({ error: { message: `${cause}\n${this.#complaints}` } }));
    }

    /** @param {{id?: number, method: string, params?: any}} message */
    #receive(message) {
        if (message.method === "Runtime.exceptionThrown") {
            this.faults.push(message.params.exceptionDetails.exception?.description);
        }
        if (message.method === "Inspector.targetCrashed") {
            this.#giveUp("The page has crashed");
        }
        if (message.method === "Log.entryAdded" && /INVALID_/.test(message.params.entry.text)) {
            this.faults.push(message.params.entry.text);
        }
        const key = message.id ?? message.method;
        this.#waiting.get(key)?.(message);
        this.#waiting.delete(key);
    }
}

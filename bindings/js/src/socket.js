// Carries a viewer's datagrams over a WebSocket, one in each message.
//
// The protocol sends again whatever is lost, and joins again by itself. So this only opens a new socket when there is
// something to send and the last has closed or gone silent.

// In milliseconds. A server speaks several times a second.
const shortestPause = 250;
const longestPause = 4000;
const longestSilence = 8000;

/** Beyond so many unsent bytes, a datagram is dropped. */
const mostBuffered = 65536;

export class Socket {
    /** Why the last socket closed, until another is heard from. */
    problem = "";
    #url;
    #receive;
    /** @type {WebSocket | undefined} */
    #socket;
    #heard = 0;
    #nextCall = 0;
    #pause = shortestPause;

    /**
     * @param {string} url
     * @param {(datagram: Uint8Array) => void} receive
     */
    constructor(url, receive) {
        this.#url = url;
        this.#receive = receive;
        this.#call();
    }

    /** @param {Uint8Array<ArrayBuffer>} datagram */
    send(datagram) {
        if (this.#socket && performance.now() - this.#heard > longestSilence) {
            this.#lose("the server has gone silent");
        }
        if (!this.#socket && performance.now() >= this.#nextCall) {
            this.#call();
        }
        if (this.#socket?.readyState === WebSocket.OPEN && this.#socket.bufferedAmount < mostBuffered) {
            this.#socket.send(datagram);
        }
    }

    close() {
        if (this.#socket) {
            this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
            this.#socket.close();
            this.#socket = undefined;
        }
    }

    #call() {
        const socket = (this.#socket = new WebSocket(this.#url));
        socket.binaryType = "arraybuffer";
        this.#heard = performance.now();
        // A browser does not tell a page why a handshake failed.
        let problem = "no server is there, or it does not allow this page's origin, or its certificate is not trusted";
        socket.onopen = () => (problem = "the connection was closed");
        socket.onclose = ({ reason }) => this.#lose(reason ? `${problem}: ${reason}` : problem);
        socket.onmessage = ({ data }) => {
            this.problem = "";
            this.#heard = performance.now();
            this.#pause = shortestPause;
            if (data instanceof ArrayBuffer) {
                this.#receive(new Uint8Array(data));
            }
        };
    }

    /** @param {string} problem */
    #lose(problem) {
        this.close();
        this.problem = problem;
        // The viewers of a server that restarts do not all call at once.
        this.#nextCall = performance.now() + this.#pause * (0.5 + Math.random() / 2);
        this.#pause = Math.min(2 * this.#pause, longestPause);
    }
}

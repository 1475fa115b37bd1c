// A WebSocket for text messages, with nothing to install: it is Node's own. Node 20 offers that only
// behind a flag, which a worker thread can be given. The thread also answers the server's pings while
// your bot thinks.

import { MessageChannel, Worker, receiveMessageOnPort } from "node:worker_threads";

const [major, minor] = (process.versions.undici ?? "0.0").split(".").map(Number);
/** Whether this Node has a sound WebSocket. It comes from undici, whose early ones stall. */
export const isSupported = major > 6 || (major === 6 && minor >= 19);

/** The server answered, but with something other than a WebSocket. */
export class NotWebSocket extends Error {}
/** The server's TLS certificate was not accepted. The message says what to do about it. */
export class BadCertificate extends Error {}

/**
 * @typedef {object} Connection
 * @property {(text: string) => void} send
 * @property {() => void} close
 * @property {AsyncIterable<string[]>} batches The messages, grouped as they arrived.
 *
 * @typedef {{type: "closed", message: string, code?: string, status?: number}} Closed
 * @typedef {{type: "open"} | {type: "text", text: string} | Closed} Report From the worker.
 */

/**
 * @param {URL} url An `http:` or `https:` URL.
 * @returns {Promise<Connection>}
 */
export async function connect(url) {
  const { port1: port, port2 } = new MessageChannel();
  const worker = new Worker(new URL("websocket-worker.js", import.meta.url), {
    execArgv: "WebSocket" in globalThis ? [] : ["--experimental-websocket", "--no-warnings"],
    workerData: { url: url.href.replace(/^http/, "ws"), port: port2 },
    transferList: [port2],
  });
  /** @type {Report[]} */
  const inbox = [];
  let wake = () => {};
  /** @param {Report} report */
  const take = (report) => {
    inbox.push(report);
    wake();
  };
  port.on("message", take);
  worker.on("error", ({ message }) => take({ type: "closed", message }));
  // The open port keeps the process alive. A server that never finishes closing must not.
  worker.unref();

  /** Waits for a report, then takes in all that the worker has posted. */
  async function fill() {
    if (!inbox.length) await new Promise((resolve) => (wake = () => resolve(undefined)));
    for (let next; (next = receiveMessageOnPort(port));) inbox.push(next.message);
  }

  async function* read() {
    for (;;) {
      await fill();
      const reports = inbox.splice(0);
      yield reports.flatMap((report) => (report.type === "text" ? [report.text] : []));
      const closed = reports.find((report) => report.type === "closed");
      if (closed) throw new Error(closed.message);
    }
  }

  await fill();
  const first = inbox.shift();
  if (first?.type === "closed") throw explain(url, first);
  return {
    send: (text) => port.postMessage(text),
    close: () => {
      port.postMessage(null);
      setTimeout(() => port.unref(), 1000).unref();
    },
    batches: read(),
  };
}

/**
 * Why a connection never opened.
 * @param {URL} url
 * @param {Closed} closed
 */
function explain(url, { message, code = "", status }) {
  if (status) {
    const Failure = status >= 500 || status === 429 ? Error : NotWebSocket;
    return new Failure(`${url.pathname} answered HTTP ${status}`);
  }
  if (!/CERT|UNABLE_TO_VERIFY|INVALID_(CA|PURPOSE)/.test(code)) return new Error(message);
  let remedy = "set NODE_EXTRA_CA_CERTS to its authority's PEM file";
  if (/ALTNAME/.test(code)) remedy = "use the host name that it was issued for";
  if (/EXPIRED|NOT_YET_VALID/.test(code)) {
    remedy = "check this computer's clock, or have the certificate renewed";
  }
  return new BadCertificate(`the certificate of ${url.origin} is refused: ${message}; ${remedy}`);
}

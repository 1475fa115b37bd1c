// One connection of Node's own WebSocket, on the thread that `websocket.js` starts for it.

import { randomBytes } from "node:crypto";
import { subscribe } from "node:diagnostics_channel";
import { workerData } from "node:worker_threads";

/** After this long without a byte we ping, and after as long again we take the peer for dead. */
const QUIET_MS = 10_000;
/** The header of a masked ping with no payload. */
const PING = Buffer.of(0x89, 0x80);

/** @type {{url: string, port: import("node:worker_threads").MessagePort}} */
const { url, port } = workerData;

// The standard interface hides why a connection failed, and cannot ping. Node's diagnostics
// channels give the cause, and the socket underneath.
/** @type {import("./websocket.js").Closed} */
const closed = { type: "closed", message: "" };
/** @type {import("node:net").Socket | undefined} */
let transport;
subscribe("undici:client:connected", (/** @type {any} */ { socket }) => (transport ??= socket));
subscribe("undici:request:headers", (/** @type {any} */ { response }) => {
  closed.status = response.statusCode;
});
for (const channel of ["undici:client:connectError", "undici:request:error"]) {
  subscribe(channel, (/** @type {any} */ { error }) => {
    closed.message ||= error.message || "connection refused";
    closed.code ??= error.code;
  });
}

const socket = new WebSocket(url);
socket.onopen = () => port.postMessage({ type: "open" });
socket.onmessage = ({ data }) => {
  if (typeof data === "string") port.postMessage({ type: "text", text: data });
};
socket.onerror = socket.onclose = finish;
port.on("message", (text) => (text === null ? socket.close(1000) : socket.send(text)));

let [bytesRead, pinged] = [0, false];
const watchdog = setInterval(() => {
  const quiet = bytesRead === (transport?.bytesRead ?? 0);
  bytesRead = transport?.bytesRead ?? 0;
  if (quiet && !pinged && socket.readyState === WebSocket.OPEN) {
    transport?.write(Buffer.concat([PING, randomBytes(4)]));
  } else if (quiet) {
    closed.message ||= "the server does not answer";
    finish();
    process.exit(); // In a worker, this ends only the thread.
  }
  pinged = quiet;
}, QUIET_MS);

function finish() {
  clearInterval(watchdog);
  port.postMessage({ ...closed, message: closed.message || "the connection was closed" });
  port.close();
}

// The client's half of RFC 6455, for text messages. Node 20 has no WebSocket of its own, and this
// spares you an `npm install`.

import { randomBytes } from "node:crypto";
import http from "node:http";
import https from "node:https";

const TEXT = 0x1;
const CLOSE = 0x8;
const PING = 0x9;
const PONG = 0xa;
const FINAL = 0x80;
const MASKED = 0x80;

/** After this long without a byte we ping, and after as long again we take the peer for dead. */
const QUIET_MS = 20_000;

/** The server answered, but with something other than a WebSocket. */
export class NotWebSocket extends Error {}

/**
 * @typedef {object} Connection
 * @property {(text: string) => void} send
 * @property {() => void} close
 * @property {AsyncIterable<string[]>} batches The messages, grouped as they arrived.
 */

/**
 * @param {URL} url An `http:` or `https:` URL.
 * @returns {Promise<Connection>}
 */
export function connect(url) {
  const headers = {
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": randomBytes(16).toString("base64"),
  };
  const transport = url.protocol === "https:" ? https : http;
  return new Promise((resolve, reject) => {
    const request = transport.get(url, { headers, agent: false, timeout: QUIET_MS });
    request.on("error", reject);
    request.on("timeout", () => request.destroy(new Error("no answer")));
    request.on("response", (response) => {
      request.destroy();
      const status = response.statusCode ?? 0;
      const Failure = status >= 500 || status === 429 ? Error : NotWebSocket;
      reject(new Failure(`${url.pathname} answered HTTP ${status}`));
    });
    request.on("upgrade", (_response, socket, head) => {
      request.removeAllListeners("timeout");
      socket.setNoDelay(true);
      socket.on("error", () => {}); // The reader hears of it.
      resolve({
        send: (text) => void socket.write(frame(TEXT, Buffer.from(text))),
        close: () => void socket.end(frame(CLOSE, Buffer.alloc(0)), () => socket.destroy()),
        batches: read(socket, head),
      });
    });
  });
}

/**
 * @param {import("node:net").Socket} socket
 * @param {Buffer} buffer What has been read already.
 */
async function* read(socket, buffer) {
  let pinged = false;
  socket.setTimeout(QUIET_MS).on("timeout", () => {
    if (pinged) socket.destroy(new Error("the server has stopped answering"));
    else socket.write(frame(PING, Buffer.alloc(0)));
    pinged = true;
  });
  /** @type {Buffer[]} */
  let parts = [];
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    pinged = false;
    buffer = Buffer.concat([buffer, chunk]);
    const batch = [];
    for (let next; (next = parse(buffer)); buffer = buffer.subarray(next.end)) {
      const opcode = buffer[0] & 0x0f;
      if (opcode === PING) socket.write(frame(PONG, next.payload));
      if (opcode === CLOSE) socket.end();
      if (opcode >= CLOSE) continue;
      parts.push(next.payload);
      if (buffer[0] & FINAL) {
        batch.push(Buffer.concat(parts).toString());
        parts = [];
      }
    }
    yield batch;
  }
}

/**
 * The first frame in `buffer`, if it is all there.
 * @param {Buffer} buffer
 */
function parse(buffer) {
  const short = buffer[1] & 0x7f;
  const start = short < 126 ? 2 : short === 126 ? 4 : 10;
  if (buffer.length < start) return null;
  const size =
    short < 126 ? short : short === 126 ? buffer.readUInt16BE(2) : buffer.readUIntBE(4, 6);
  const end = start + size;
  return buffer.length < end ? null : { payload: buffer.subarray(start, end), end };
}

/**
 * @param {number} opcode
 * @param {Buffer} payload
 */
function frame(opcode, payload) {
  const size = payload.length;
  const width = size < 126 ? 0 : size < 65536 ? 2 : 8;
  const head = Buffer.alloc(2 + width);
  head[0] = FINAL | opcode;
  head[1] = MASKED | (width === 0 ? size : width === 2 ? 126 : 127);
  if (width === 2) head.writeUInt16BE(size, 2);
  if (width === 8) head.writeBigUInt64BE(BigInt(size), 2);
  const mask = randomBytes(4);
  return Buffer.concat([head, mask, payload.map((byte, i) => byte ^ mask[i % 4])]);
}

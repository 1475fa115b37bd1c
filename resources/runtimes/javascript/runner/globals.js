// Replaces the globals that need a system: output, chance, time, the network and the process.

import { seed } from "tenhertz:bot/host";

import { fetchMap } from "./connection.js";
import { console, write } from "./console.js";
import { fail, unavailable } from "./outcome.js";
import { clearTimer, now, setInterval, setTimeout } from "./timers.js";

/** When every match begins. */
const TIME_ORIGIN = Date.UTC(2000, 0, 1);

export function installGlobals() {
  const next = generator(seed());
  Math.random = () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
  AbortSignal.timeout = () => new AbortController().signal;
  URL.canParse = canParse;
  const globals = {
    global: globalThis,
    console,
    crypto: seededCrypto(next),
    Date: gameDate(),
    performance: { now, timeOrigin: TIME_ORIGIN },
    process,
    setTimeout,
    setInterval,
    setImmediate: (/** @type {() => void} */ callback) => setTimeout(callback),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    clearImmediate: clearTimer,
    fetch: fetchMap,
    WebSocket: function WebSocket() {
      throw unavailable("WebSocket");
    },
  };
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
}

/** The engine lacks this, and the starter uses it. @type {typeof URL.canParse} */
function canParse(url, base) {
  try {
    return Boolean(new URL(url, base));
  } catch {
    return false;
  }
}

const process = {
  env: {},
  argv: ["node", "/bot.js"],
  versions: {},
  stdout: { write },
  stderr: { write },
  cwd: () => "/",
  on() {},
  exit(code = 0) {
    const error = new Error(`the bot called process.exit(${code})`);
    fail(error);
    throw error;
  },
};

/**
 * The generator sfc32, which gives 32 bits at a time and needs no BigInt after its seed.
 * @param {bigint} seed
 */
function generator(seed) {
  let [a, b, c, count] = [0, Number(seed & 0xffffffffn), Number(seed >> 32n), 1];
  function next() {
    const result = (a + b + count) >>> 0;
    count = (count + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result;
  }
  // Its first results still resemble the seed.
  for (let round = 0; round < 12; round++) next();
  return next;
}

/** @param {() => number} next */
function seededCrypto(next) {
  return {
    /** @param {ArrayBufferView} array */
    getRandomValues(array) {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (let index = 0; index < bytes.length; index++) bytes[index] = next();
      return array;
    },
    randomUUID: () =>
      "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
        (digit === "x" ? next() % 16 : 8 + (next() % 4)).toString(16),
      ),
  };
}

/** A `Date` that tells game time. */
function gameDate() {
  Date.now = () => TIME_ORIGIN + Math.floor(now());
  const proxy = new Proxy(Date, {
    construct: (Real, args, target) =>
      Reflect.construct(Real, args.length ? args : [Real.now()], target),
    apply: (Real) => String(new Real(Real.now())),
  });
  Date.prototype.constructor = proxy;
  return proxy;
}

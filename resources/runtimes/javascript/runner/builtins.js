// The modules of Node that a hosted bot may import.

import { existsSync, readFileSync } from "./files.js";
import { unavailable } from "./outcome.js";
import { setTimeout } from "./timers.js";

/** @type {(ms?: number, value?: unknown) => Promise<unknown>} */
const sleep = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));

const BUILTINS = new Map(
  Object.entries({
    fs: { existsSync, readFileSync },
    "timers/promises": { setTimeout: sleep },
  }),
);

/**
 * The exports of a module that is named without a path. Its other functions can be imported, and
 * throw when they are called, so a bot can keep code that it uses only at home.
 * @param {string} specifier
 * @returns {Record<string, any>}
 */
export function builtin(specifier) {
  const offered = BUILTINS.get(specifier.replace(/^node:/, ""));
  if (!offered) throw unavailable(`the module "${specifier}"`);
  const exports = new Proxy(/** @type {Record<string, any>} */ (offered), {
    has: () => true,
    /** @returns {unknown} */
    get(known, name) {
      if (name === "default") return exports;
      // With a `then`, it would be taken for a promise.
      if (typeof name === "symbol" || name === "then" || name in known) {
        return Reflect.get(known, name);
      }
      return () => {
        throw unavailable(`${name} of "${specifier}"`);
      };
    },
  });
  return exports;
}

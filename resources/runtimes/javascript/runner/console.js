// A `console` that writes to the output which the bot's author can read.

import inspect from "object-inspect";
import { log } from "tenhertz:bot/host";

import { now } from "./timers.js";

/**
 * The engine frees what it has passed to the host only when the match is over, so a flood of output
 * would use up the memory. This is more than the host keeps, so the host still says where it cut.
 */
let charactersLeft = 1 << 20;

/** @param {unknown} text */
export function write(text) {
  if (charactersLeft <= 0) return true;
  const kept = String(text).slice(0, charactersLeft);
  charactersLeft -= kept.length;
  log(kept);
  return true;
}

/** @param {unknown} value */
const show = (value) => (typeof value === "string" ? value : inspect(value, { depth: 4 }));

/**
 * Prints a line. As in Node, a first string may have placeholders such as `%s`.
 * @param {unknown[]} values
 */
function print(...values) {
  if (charactersLeft <= 0) return;
  const [format] = values;
  if (typeof format === "string" && values.length > 1) {
    values[0] = format.replace(/%[sdifjoO%]/g, (placeholder) => {
      if (placeholder === "%%") return "%";
      return values.length > 1 ? show(values.splice(1, 1)[0]) : placeholder;
    });
  }
  write(`${values.map(show).join(" ")}\n`);
}

/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const startTimes = new Map();

function printTime(label = "default") {
  print(`${label}: ${(now() - (startTimes.get(label) ?? 0)).toFixed(3)}ms`);
}

const PRINTING = ["log", "info", "debug", "warn", "error", "trace", "dir", "table", "group"];

export const console = {
  ...Object.fromEntries(PRINTING.map((name) => [name, print])),
  groupEnd() {},
  clear() {},
  /** @type {(holds: unknown, ...values: unknown[]) => void} */
  assert(holds, ...values) {
    if (!holds) print("Assertion failed", ...values);
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    print(`${label}: ${counts.get(label)}`);
  },
  countReset: (label = "default") => void counts.delete(label),
  time: (label = "default") => void startTimes.set(label, now()),
  timeLog: printTime,
  timeEnd: printTime,
};

// How the bot ended: with the match, or with a failure and its place in the author's files.

import inspect from "object-inspect";

import { isSubmitted, pathOf } from "./files.js";

/**
 * @typedef {{file: string, line: number}} Place
 * @typedef {{tag: "ok"} | {tag: "err", val: {cause: string} & Partial<Place>}} Outcome
 */

/** Only the first counts. @type {Outcome | undefined} */
let first;

/** The places of errors whose stack does not show them. @type {WeakMap<object, Place>} */
const places = new WeakMap();

export const outcome = () => first;

export function finish() {
  first ??= { tag: "ok" };
}

/** @param {unknown} thrown */
export function fail(thrown) {
  first ??= { tag: "err", val: describe(thrown) };
}

/**
 * Gives an error a place, unless it has been given one.
 * @param {any} error
 * @param {Place} place
 */
export function located(error, place) {
  if (error instanceof Error && !places.has(error)) places.set(error, place);
  return error;
}

/**
 * The error for something that only the sandbox lacks.
 * @param {string} what
 */
export function unavailable(what) {
  return new Error(`${what} is not available to a hosted bot. A connected bot may use it`);
}

/** @param {unknown} thrown */
function describe(thrown) {
  // The engine itself throws a string when it is out of memory.
  if (typeof thrown === "string") return { cause: thrown };
  if (!(thrown instanceof Error)) return { cause: `the bot threw ${inspect(thrown)}` };
  const cause = `${thrown.name}: ${thrown.message}`;
  return { cause, ...(places.get(thrown) ?? innermostPlace(thrown)) };
}

/** @param {Error} error */
function innermostPlace(error) {
  for (const [, url, line] of String(error.stack).matchAll(/@(file:\S+):(\d+):\d+$/gm)) {
    const file = pathOf(new URL(url));
    if (isSubmitted(file)) return { file, line: Number(line) };
  }
}

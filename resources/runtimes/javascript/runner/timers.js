// Timers in game time. They run between messages, or at once if the bot waits for nothing else.

import { clock } from "tenhertz:bot/host";

import { fail } from "./outcome.js";

/** @type {Map<number, {due: number, period?: number, callback: () => unknown}>} */
const timers = new Map();
let lastId = 0;
/** The time that the bot has slept through. */
let skipped = 0;

/** Milliseconds of game time. */
export const now = () => Number(clock()) / 1e6 + skipped;

/**
 * Makes `setTimeout`, or `setInterval` if it repeats.
 * @param {boolean} repeats
 * @returns {(callback: (...args: any[]) => unknown, ms?: number, ...args: any[]) => number}
 */
function setter(repeats) {
  return (callback, ms, ...args) => {
    const delay = Math.max(Number(ms) || 0, 1);
    const period = repeats ? delay : undefined;
    timers.set(++lastId, { due: now() + delay, period, callback: () => callback(...args) });
    return lastId;
  };
}

export const setTimeout = setter(false);
export const setInterval = setter(true);

/** @param {number} id */
export function clearTimer(id) {
  timers.delete(id);
}

/** Runs the earliest timer that is due by `time`, and says whether there was one. */
export function runNextTimer(time = Infinity) {
  const [next] = [...timers].sort(([, a], [, b]) => a.due - b.due);
  if (!next || next[1].due > time) return false;
  const [id, timer] = next;
  skipped += Math.max(timer.due - now(), 0);
  if (timer.period) timer.due = now() + timer.period;
  else timers.delete(id);
  (async () => timer.callback())().catch(fail);
  return true;
}

export async function runDueTimers() {
  if (!timers.size) return;
  const time = now();
  while (runNextTimer(time)) await undefined;
}

// Stands in for the starter's websocket.js, and for the `fetch` of the map.

import * as host from "tenhertz:bot/host";

import { fail, finish, outcome, unavailable } from "./outcome.js";
import { runDueTimers } from "./timers.js";

let connected = false;
/** The game that the bot has asked to join. @type {string | undefined} */
let joined;
/** The newest `debug` message of this decision. @type {string | undefined} */
let note;
/** A character takes at most three bytes, and the host ends a bot that sends over 128 KiB at once. */
const NOTE_CHARACTERS = 43_000;

export const isConnected = () => connected;

/** The exports of websocket.js. */
export const websocket = {
  isSupported: true,
  NotWebSocket: class extends Error {},
  BadCertificate: class extends Error {},
  async connect() {
    if (connected) fail("bot.js connected twice, but a hosted bot plays only one seat");
    connected = true;
    return { send, close() {}, batches: batches() };
  },
};

/**
 * Only actions and notes go further than this, since the bot is seated already.
 * @param {string} text
 */
function send(text) {
  const { type, game } = JSON.parse(text);
  if (type === "join") joined = game;
  if (type === "act") host.send(text);
  if (type === "debug" && text.length <= NOTE_CHARACTERS) note = text;
}

async function* batches() {
  for (let isFirst = true; !outcome(); isFirst = false) {
    // It follows the action, so that sending it does not make that late.
    if (note) host.send(note);
    note = undefined;
    const text = host.receive();
    if (text === undefined) finish();
    else if (isFirst) checkGame(JSON.parse(text).game);
    if (!outcome()) await runDueTimers();
    if (!outcome()) yield [text];
  }
  // If the connection closed, the bot would only try to open another.
  await new Promise(() => {});
}

/** @param {string} game */
function checkGame(game) {
  if (game !== joined) fail(`this bot plays ${joined}, but the match is of ${game}`);
}

/** @param {string | URL} url */
export async function fetchMap(url) {
  let text;
  try {
    text = host.fetch(new URL(url).pathname);
  } catch {
    throw unavailable(`the network (${url})`);
  }
  return { ok: true, status: 200, text: async () => text, json: async () => JSON.parse(text) };
}

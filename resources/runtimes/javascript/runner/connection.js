// Stands in for the starter's websocket.js, and for the `fetch` of the map.

import * as host from "tenhertz:bot/host";

import { fail, finish, outcome, unavailable } from "./outcome.js";
import { runDueTimers } from "./timers.js";

let connected = false;
/** The game that the bot has asked to join. @type {string | undefined} */
let joined;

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
 * Only an action goes further than this. The bot is seated already, and no one reads its notes.
 * @param {string} text
 */
function send(text) {
  const { type, game } = JSON.parse(text);
  if (type === "join") joined = game;
  if (type === "act") host.send(text);
}

async function* batches() {
  for (let isFirst = true; !outcome(); isFirst = false) {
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

// Who is connected, and the commands for a player, an account or a room.

import { byId, el, refill, setOptions, setText } from "../../lib/dom.js";
import { count, matches } from "../../lib/format.js";
import { StableList } from "../../lib/list.js";
import { call, command } from "./commands.js";

/** @typedef {{name: string, room?: string, game?: string, connected: boolean, guest: boolean, house: boolean, round_trip_ms?: number, actions: number, late: number}} Player */

/** More than anyone scrolls through. The name field narrows the list. */
const MOST_ROWS = 200;

/** Returns the function that brings this part up to date. */
export function setUpPlayers() {
  /** @type {Player[]} */
  let players = [];
  const search = /** @type {HTMLInputElement} */ (byId("player-name"));
  const room = /** @type {HTMLSelectElement} */ (byId("room"));
  const list = new StableList(byId("player-rows"), {
    key: (/** @type {Player} */ { name }) => name,
    make: makeRow,
    update: updateRow,
  });
  const show = () =>
    list.show(players.filter(({ name }) => matches(name, search.value)).slice(0, MOST_ROWS));
  search.oninput = () => {
    show();
    list.release();
  };
  byId("account-tools").append(
    command("Reset password", () => resetPassword(search.value.trim())),
    command("Ban", () => ban(search.value.trim()), "danger"),
    command("Unban", () => unban(search.value.trim())),
  );
  byId("room-tools").append(command("End this round", () => endRound(room.value)));
  // The viewer's Admin button names the room that was on screen.
  const watched = new URLSearchParams(location.search).get("room");
  setOptions(room, "Choose a room", watched ? [watched] : []);
  room.value = watched ?? "";

  return async () => {
    ({ players } = await call("players"));
    show();
    setText(byId("player-count"), count(players.length, "player"));
    const rooms = new Set(players.flatMap((player) => player.room ?? []));
    setOptions(room, "Choose a room", [...rooms].sort());
  };
}

/** @param {Player} player */
function makeRow({ name, guest, house }) {
  const kickButton = command("Kick", () => kick(name));
  const banButton = command("Ban", () => ban(name), "danger");
  const badge = el("span", "badge", "house bot");
  const tools = house ? [badge] : guest ? [kickButton] : [banButton, " ", kickButton];
  return el("tr", {}, el("td"), el("td", "num"), el("td", "num"), el("td", "num", ...tools));
}

/**
 * @param {HTMLElement} row
 * @param {Player} player
 * @param {boolean} isGone
 */
function updateRow(row, player, isGone) {
  const { name, room, game, connected, round_trip_ms: ms, actions, late } = player;
  const [who, roundTrip, lateness] = row.children;
  const state = isGone ? "gone" : connected ? "" : "away";
  const place = room ? `${game} · ${room}` : "not in a room";
  refill(who, [state, place], () => [
    el("span", "name", `${name} `),
    state && el("span", "badge bad", state),
    el("small", "muted name", place),
  ]);
  setText(roundTrip, typeof ms === "number" ? `${ms.toFixed(1)} ms` : "–");
  setText(lateness, actions ? `${late} of ${actions}` : "–");
  for (const tool of row.querySelectorAll("button")) tool.disabled = isGone;
}

/** @param {string} name */
async function kick(name) {
  await call("kick", { name });
  return [`${name} was kicked.`];
}

/** @param {string} player */
async function ban(player) {
  const account = accountOf(player);
  if (!confirm(`Ban the account ${account}, with all its bots?`)) return undefined;
  const { name, changed } = await call("ban", { name: account });
  return [changed ? `${name} is banned, with all its bots.` : `${name} was banned already.`];
}

/** @param {string} player */
async function unban(player) {
  const { name, changed } = await call("unban", { name: accountOf(player) });
  return [changed ? `${name} may sign in again.` : `${name} was not banned.`];
}

/** @param {string} player */
async function resetPassword(player) {
  const account = accountOf(player);
  if (!confirm(`Give the account ${account} a new password? All its bots will be signed out.`))
    return undefined;
  const { name, password } = await call("reset-password", { name: account });
  return [`The new password of ${name} is `, el("code", "secret", password)];
}

/** @param {string} room */
async function endRound(room) {
  if (!room) throw new Error("Choose a room first.");
  const question = `End the round in ${room} now, as it stands? If it is part of a stage, the stage's whole round is played again.`;
  if (!confirm(question)) return undefined;
  const { changed } = await call("end-round", { room });
  return [changed ? `The round in ${room} has ended.` : `No round is in play in ${room}.`];
}

/** @param {string} player A name such as `ada` or `ada/v2`. */
function accountOf(player) {
  const [account] = player.split("/");
  if (!account) throw new Error("Type an account's name first.");
  return account;
}

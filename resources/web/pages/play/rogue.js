// Rogue by keyboard or touch, as an ordinary player: one action a tick, like any bot.

/** @import { Changes, Point, Setup, You } from "../../games/rogue/types.js" */
/** @import { PlayerMessage } from "../../lib/wire.js" */
import { use } from "../../games/rogue/inspector.js";
import { byId, el, isSpokenFor, setText } from "../../lib/dom.js";
import { clock, count, sentence, words } from "../../lib/format.js";
import { Player } from "../../lib/player.js";
import { Stage } from "../../lib/stage.js";

/** @type {Record<string, string | undefined>} By position on the keyboard, so that any layout works. */
const KEYS = {
  ArrowUp: "north",
  KeyW: "north",
  ArrowDown: "south",
  KeyS: "south",
  ArrowLeft: "west",
  KeyA: "west",
  ArrowRight: "east",
  KeyD: "east",
  Space: "attack",
  KeyF: "attack_player",
  KeyE: "pick_up",
  KeyQ: "drink",
};
/** A press can span two ticks, and should still be one step. */
const REPEAT_AFTER_MS = 180;
const MOST_QUEUED = 3;
const HINT_MS = 3000;
const JOIN_RETRY_MS = 3000;
const TICK_MS = 100;

const stage = new Stage(byId("stage"), (action) => want(() => action));
const player = new Player("rogue", byId("lamp"), take, clearPage);
const rules = /** @type {HTMLSelectElement} */ (byId("rules"));
/** @type {Map<string, number>} Each command held down, and since when. */
const held = new Map();
/** @type {(() => object | undefined)[]} Decided when their turn comes, since the world will have moved. */
let queue = [];
/** @type {Setup} */
let setup;
/** @type {Required<Changes> | undefined} */
let view;
let hasActed = true;
let showsResult = false;
let hintTimer = 0;
/** Counts down to the next round, or waits to ask for one again. */
let waitTimer = 0;

/**
 * @param {string} command
 * @returns {object | undefined}
 */
function decide(command) {
  if (!view) return undefined;
  const { you, creatures, items } = view;
  const distance = (/** @type {Point} */ { x, y }) => Math.abs(x - you.x) + Math.abs(y - you.y);
  /** @param {(Point & {id: number})[]} things @param {number} reach */
  const nearest = (things, reach) =>
    things.filter((one) => distance(one) <= reach).sort((a, b) => distance(a) - distance(b))[0]?.id;
  /** @type {(action: object, found: unknown, otherwise: string) => object | undefined} */
  const provided = (action, found, otherwise) =>
    found === undefined ? void hint(otherwise) : action;

  if (command.startsWith("attack")) {
    const foes = creatures.filter(
      ({ hp, name }) => hp > 0 && Boolean(name) === (command === "attack_player"),
    );
    const target = nearest(foes, setup.items[you.weapon]?.range ?? 1);
    return provided({ do: "attack", target }, target, "Nothing is in range.");
  }
  if (command === "pick_up") {
    const item = nearest(items, setup.pick_up_range ?? 1);
    return provided({ do: "pick_up", item }, item, "Stand next to an item to pick it up.");
  }
  if (command === "drink") {
    const item = you.inventory.find(({ kind }) => setup.items[kind]?.effect === "heal")?.id;
    return provided({ do: "drink", item }, item, "You have no healing potion.");
  }
  if (!command.startsWith("Digit")) return { do: "step", dir: command };
  const carried = you.inventory[Number(command.at(-1)) - 1];
  return carried && use(carried.id, setup.items[carried.kind]);
}

/** @param {string} text */
function hint(text) {
  setText(byId("hint"), text);
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => setText(byId("hint"), ""), HINT_MS);
}

/** @param {number} startsAt When the next round starts, by `performance.now()`. */
function countDown(startsAt) {
  const ticks = (startsAt - performance.now()) / TICK_MS;
  setText(
    byId("state"),
    ticks > 0 ? `The next round starts in ${clock(ticks)}.` : "Waiting for the next round…",
  );
  if (ticks > 0) waitTimer = setTimeout(() => countDown(startsAt), 250);
}

function join() {
  player.send({ type: "join", game: "rogue", options: { rules: rules.value } });
}

/**
 * Shows the rule set in the menu, and keeps it in the address for a reload.
 * @param {string | null | undefined} name
 */
function showRules(name) {
  const isShrines = name === "shrines";
  rules.value = isShrines ? "shrines" : "classic";
  byId("manual").setAttribute("href", isShrines ? "../docs/shrines" : "../docs/rogue");
  history.replaceState(null, "", isShrines ? "?rules=shrines" : location.pathname);
}

/** @param {You} you */
function describe({ hp, revive_in: ticks, load, banking }) {
  if (hp <= 0) return `You are dead, and come back in ${clock(ticks)}.`;
  if (!load) return "";
  return `${banking ? "Stay here" : "Stand on a shrine"} to bank ${count(load, "point")}.`;
}

/** Forgets the round, and whatever was said about it. */
function stopPlaying() {
  [view, hasActed, queue] = [undefined, true, []];
  clearTimeout(waitTimer);
  hint("");
  setText(byId("state"), "");
}

function clearPage() {
  stopPlaying();
  showsResult = false;
  stage.clear();
}

/** @param {() => object | undefined} choice */
function want(choice) {
  queue = [...queue, choice].slice(-MOST_QUEUED);
  act();
}

function act() {
  if (view?.you.hp === 0) queue = [];
  if (hasActed || view?.you.hp === 0) return;
  const [command, since] = [...held].at(-1) ?? [];
  const isRepeating = command && since && performance.now() - since > REPEAT_AFTER_MS;
  const action = queue.length > 0 ? queue.shift()?.() : isRepeating && decide(command);
  if (!action) return;
  hasActed = true;
  player.send({ type: "act", action });
}

/** @param {string} command */
function press(command) {
  held.set(command, performance.now());
  want(() => decide(command));
}

/** @param {PlayerMessage} message */
function take(message) {
  switch (message.type) {
    case "welcome":
      stopPlaying();
      return join();
    case "waiting":
      stopPlaying();
      if (message.starts_in === undefined)
        setText(byId("state"), `Waiting for players: ${message.have} of ${message.need}.`);
      else countDown(performance.now() + message.starts_in * TICK_MS);
      if (!showsResult)
        stage.tell("Between rounds", el("p", "muted", "You will play in the next one."));
      return;
    case "error":
      if (["already_playing", "not_playing"].includes(message.code)) return;
      if (view && message.code === "rate_limited") return hint(sentence(message.message));
      stopPlaying();
      showsResult = false;
      waitTimer = setTimeout(join, JOIN_RETRY_MS);
      return stage.tell("The server says", el("p", "muted", sentence(message.message)));
    case "start":
      stopPlaying();
      [setup, showsResult] = [message.setup, false];
      showRules(setup.rules);
      return stage.take(message);
    case "tick": {
      [view, hasActed] = [message.view, false];
      for (const { ok, reason = "" } of message.results ?? [])
        hint(ok || reason === "dead" ? "" : `Refused: ${words(reason)}.`);
      setText(byId("state"), describe(message.view.you));
      act();
      return stage.take(message);
    }
    case "end":
      stopPlaying();
      showsResult = true;
      // The answer says when the next round starts.
      join();
      return stage.take(message);
  }
}

addEventListener("keydown", (event) => {
  if (isSpokenFor(event)) return;
  if (/^Digit[1-9]$/.test(event.code) && !event.repeat) want(() => decide(event.code));
  const command = KEYS[event.code];
  if (!command) return;
  event.preventDefault();
  if (!event.repeat) press(command);
});
addEventListener("keyup", (event) => {
  // Releasing Space would also click whichever button has the focus.
  if (held.delete(KEYS[event.code] ?? "")) event.preventDefault();
});
addEventListener("blur", () => held.clear());
for (const key of byId("pad").querySelectorAll("button")) {
  key.onpointerdown = () => press(key.value);
  key.onpointerup = key.onpointerleave = key.onpointercancel = () => held.delete(key.value);
}
rules.onchange = () => {
  showRules(rules.value);
  rules.blur(); // Or the arrow keys would choose from it.
  player.send({ type: "leave" });
  clearPage();
  join();
};
showRules(new URLSearchParams(location.search).get("rules"));
player.signIn();

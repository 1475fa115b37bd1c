// The bot author's page: what the bot saw and did on each tick, and what it printed.

/** @import { MatchMessage, Refusal, Result, Tick, Waiting } from "../lib/wire.js" */
import { button, byId, el, explain, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { Log } from "../lib/log.js";
import { Link, request, socketUrl } from "../lib/net.js";
import { Stage } from "../lib/stage.js";
import { LIVE_FRAMES, Timeline } from "../lib/timeline.js";

/** @typedef {{type: "process", running: boolean, text: string}} ProcessNews */
/** @typedef {{type: "output", stream: string, text: string}} Output */
/** @typedef {{type: "act", tick?: number, action: unknown, think_ms?: number}} Act */
/** @typedef {MatchMessage | Refusal | Waiting | ProcessNews | Output | Act | {type: "welcome", name: string}} AgentMessage */

const OUTPUT_LINES = 1000;
const UNANSWERED_KEPT = 100;

const stage = new Stage(byId("stage"));
const [actions, output] = [
  new Log(byId("actions"), LIVE_FRAMES),
  new Log(byId("output"), OUTPUT_LINES),
];
/** @type {WeakMap<Tick, HTMLElement>} The bot's newest action as of each tick. */
const lines = new WeakMap();
const timeline = new Timeline(stage, byId("transport"), {
  live: true,
  onShow: (past) => actions.pointAt(past && lines.get(past)),
});
/** @type {{tick: number | undefined, cell: HTMLElement}[]} Actions without a result yet, oldest first. */
let unanswered = [];
/** @type {Tick | undefined} */
let lastTick;
let totals = { actions: 0, refused: 0, late: 0, slowestMs: 0 };

/** @param {Act} act */
function showAct({ tick = lastTick?.tick, action, think_ms: thinkMs = 0 }) {
  const [seen, cell] = [lastTick, el("span", "muted", "…")];
  const line = button("", () => seen && timeline.pauseOn(seen), { title: "Show this tick" });
  const [when, time] = [
    el("span", "muted num", String(tick ?? "")),
    el("span", "muted num", `${thinkMs.toFixed(1)} ms`),
  ];
  line.append(when, el("span", "name", describe(action)), time, cell);
  actions.add(line);
  if (seen) lines.set(seen, line);
  unanswered = [...unanswered.slice(-UNANSWERED_KEPT), { tick, cell }];
  totals.actions++;
  totals.slowestMs = Math.max(totals.slowestMs, thinkMs);
}

/** @param {unknown} action */
function describe(action) {
  const parts = action && typeof action === "object" ? Object.entries(action) : [["do", action]];
  const verbFirst = [
    ...parts.filter(([key]) => key === "do"),
    ...parts.filter(([key]) => key !== "do"),
  ];
  return verbFirst
    .map(([, value]) => (typeof value === "string" ? value : JSON.stringify(value)))
    .join(" ");
}

/** @param {Result} result */
function showResult({ tick, ok, reason = "refused", message, late }) {
  const index = unanswered.findIndex((act) => act.tick === tick);
  if (index < 0) return;
  const [{ cell }] = unanswered.splice(index, 1);
  cell.textContent = [ok ? "ok" : reason, late && `${late} late`, message]
    .filter(Boolean)
    .join(" · ");
  cell.className = ok ? (late ? "late" : "good") : "bad";
  totals.refused += Number(!ok);
  totals.late += Number(Boolean(late));
  const counts = `${number(totals.actions)} sent · ${number(totals.refused)} refused · ${number(totals.late)} late`;
  setText(byId("totals"), `${counts} · slowest ${totals.slowestMs.toFixed(0)} ms`);
}

/**
 * Offers to go back to a death, since the bot will have revived by the time its author looks.
 * @param {Tick} tick
 */
function noticeDeath(tick) {
  if (tick.view?.you?.hp !== 0 || !lastTick?.view?.you?.hp) return;
  const link = Object.assign(byId("last-death"), {
    hidden: false,
    textContent: `Died on tick ${tick.tick}`,
  });
  link.onclick = () => timeline.pauseOn(tick);
}

/** @param {Tick} tick */
function carryOver(tick) {
  const line = lastTick && lines.get(lastTick);
  if (line) lines.set(tick, line);
  lastTick = tick;
}

/** @param {AgentMessage} message */
function take(message) {
  switch (message.type) {
    case "process":
      setText(byId("process"), message.text);
      byId("process").className = `badge ${message.running ? "good" : "bad"}`;
      if (message.running) startRun();
      if (!lastTick)
        stage.tell(
          message.running ? "Waiting for your bot to join a game" : "Your bot is not running",
        );
      break;
    case "output":
      return output.add(el("div", message.stream, message.text));
    case "error":
      return output.add(
        el("div", "bad", `The server refused (${message.code}): ${message.message}`),
      );
    case "welcome":
      return setText(byId("bot-name"), message.name);
    case "waiting":
      if (!lastTick) stage.tell(`Waiting for players: ${message.have} of ${message.need}`);
      break;
    case "act":
      return showAct(message);
    case "tick":
      message.results?.forEach(showResult);
      noticeDeath(message);
      carryOver(message);
      return timeline.add(message);
    case "start":
    case "debug":
    case "end":
      return timeline.add(message);
  }
}

/** The agent sends all that it remembers on each connection. */
function startAfresh() {
  for (const part of [timeline, stage, actions, output]) part.clear();
  lastTick = undefined;
  startRun();
}

/** The page turns to each new run of the bot. The last stays in the timeline and the logs. */
function startRun() {
  timeline.goLive();
  unanswered = [];
  totals = { actions: 0, refused: 0, late: 0, slowestMs: 0 };
  setText(byId("totals"), "");
  byId("last-death").hidden = true;
}

byId("restart").onclick = () =>
  request("api/restart", { json: {} }).catch((error) =>
    output.add(el("div", "bad", explain(error))),
  );
new Link({
  url: () => socketUrl("api/browser"),
  lamp: byId("lamp"),
  onOpen: startAfresh,
  onMessage: take,
});

// The stages with their progress, standings and orders, and the form that sets one up.

/** @import { StageInfo, StageReport } from "../../lib/contest.js" */
import { figure, figureName, roundName, stageReport, title } from "../../lib/contest.js";
import { byId, el, refill, setOptions, setText } from "../../lib/dom.js";
import { count, localTime } from "../../lib/format.js";
import { StableList } from "../../lib/list.js";
import { siteUrl } from "../../lib/net.js";
import { call, command, download, onSubmit } from "./commands.js";

/** @typedef {StageInfo | StageReport} Shown */

/** Each order's button, and the states in which it can be given. */
const ORDERS = {
  Start: ["held"],
  Pause: ["running"],
  Resume: ["paused"],
  Finish: ["running", "paused"],
};

/** @type {Set<string>} The stages whose standings are open. */
const opened = new Set();

/** Returns the function that brings this part up to date. */
export function setUpStages() {
  const form = onSubmit("stage-form", define);
  const menu = (/** @type {string} */ name) =>
    /** @type {HTMLSelectElement} */ (form.elements.namedItem(name));
  const offerGamesBots = () => {
    for (const bot of [...menu("against").options].slice(1))
      bot.hidden = bot.disabled = bot.dataset.game !== menu("game").value;
    menu("against").value = "";
  };
  menu("game").onchange = offerGamesBots;
  offerGamesBots();
  setText(byId("zone"), Intl.DateTimeFormat().resolvedOptions().timeZone);

  const list = new StableList(byId("stages"), {
    key: (/** @type {Shown} */ { stage }) => stage,
    make: (stage) => makeCard(stage, refresh),
    update: updateCard,
  });
  async function refresh() {
    /** @type {{stages: StageInfo[]}} */
    const { stages } = await call("stages");
    // Standings take the server some work, so only those that are needed are asked for.
    const needsReport = (/** @type {StageInfo} */ it) =>
      it.state === "running" || opened.has(it.stage);
    list.show(
      await Promise.all(stages.map((it) => (needsReport(it) ? stageReport(it.stage) : it))),
    );
    if (stages.length === 0) byId("new-stage").toggleAttribute("open", true);
    const finished = stages.filter(({ state }) => state === "finished").map(({ stage }) => stage);
    setOptions(menu("from"), "None", finished);
  }
  return refresh;
}

/**
 * @param {Record<string, string>} fields
 * @param {HTMLFormElement} form
 */
async function define({ rounds, seats, top, entrants, options, at, hosted, ...texts }, form) {
  /** @type {StageReport} */
  const stage = await call("stage", {
    ...texts,
    rounds: Number(rounds),
    hosted: Boolean(hosted),
    seats: seats && Number(seats),
    top: top && Number(top),
    entrants: entrants?.split(","),
    options: options && parseOptions(options),
    at: at && new Date(at).toISOString(),
  });
  form.closest("details")?.removeAttribute("open");
  const size = stage.standings.length;
  const able = hosted ? "have handed in a bot by" : "are connected at";
  const who = size ? count(size, "entrant") : `the accounts that ${able} its start`;
  const tie = top && size > Number(top) ? ", since some tie for the last place" : "";
  return [`${stage.stage} is set up for ${who}${tie}.`];
}

/** @param {string} text */
function parseOptions(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`The game options must be JSON, such as {"turn_ticks": 50}.`);
  }
}

/**
 * @param {string} order
 * @param {string} name
 */
async function give(order, name) {
  const question = `Finish ${name} now, for good? A round that is in play will not count.`;
  if (order === "Finish" && !confirm(question)) return undefined;
  const { state, changed } = await call(order.toLowerCase(), { name });
  const done = state === "running" ? "has started" : `is ${state}`;
  const note = state === "paused" ? " A round that is in play goes on to its end." : "";
  return [`${name} ${changed ? done : `was already ${state}`}.${note}`];
}

/**
 * @param {Shown} stage
 * @param {() => Promise<void>} refresh
 */
function makeCard({ stage: name }, refresh) {
  const orders = Object.keys(ORDERS).map((order) =>
    command(order, () => give(order, name), order === "Finish" ? "danger" : "primary"),
  );
  const grades = command("Grades", () => download(`grades?stage=${name}`, `${name}-grades.csv`));
  const details = el("details", {}, el("summary", {}, "Standings"), el("div", "scroll"));
  details.ontoggle = () => {
    if (details.open) opened.add(name);
    else opened.delete(name);
    // The page's own next refresh reports any failure.
    refresh().catch(() => {});
  };
  const link = el("a", { href: siteUrl(`database/stage/${name}`).href, title: "Its page" }, name);
  return el(
    "article",
    { ariaLabel: name },
    el("div", "row spread", el("h3", {}, link), el("div", "row", ...orders, grades)),
    el("progress", { ariaLabel: "Rounds played" }),
    el("p", "muted"),
    details,
  );
}

/**
 * @param {HTMLElement} card
 * @param {Shown} stage
 */
function updateCard(card, stage) {
  const [head, bar, status, details] = card.children;
  const allowed = Object.values(ORDERS).map((states) => states.includes(stage.state));
  allowed.push(stage.played > 0);
  head.querySelectorAll("button").forEach((button, at) => (button.disabled = !allowed[at]));
  Object.assign(bar, { max: stage.rounds, value: stage.played });
  const game = stage.against ? `${stage.game} against ${stage.against}` : stage.game;
  setText(status, `${game}${stage.hosted ? ", hosted" : ""} · ${progress(stage)}`);
  if ("standings" in stage) refill(details.children[1], stage.standings, () => [table(stage)]);
}

/** @param {Shown} stage */
function progress(stage) {
  const { state, played, rounds, at_ms } = stage;
  if (state === "held")
    return `${count(rounds, "round")}, ${at_ms ? `to start on ${localTime(at_ms)}` : "not started"}`;
  if (state !== "running") return `${state} after ${played} of ${count(rounds, "round")}`;
  const ms = "starts_in_ms" in stage ? stage.starts_in_ms : null;
  const wait = ms ? `starts in ${Math.ceil(ms / 1000)} s` : "is waiting for entrants";
  return `${roundName(stage)} ${ms === null ? "is in play" : wait}`;
}

/** @param {StageReport} stage */
function table(stage) {
  const rows = stage.standings.map((line) =>
    el(
      "tr",
      {},
      el("td", "rank", String((stage.played && line.rank) || "–")),
      el("td", "name", title(line), " ", el("span", "muted", line.team ? line.name : "")),
      el("td", "num", line.rank ? figure(stage, line) : el("span", "badge bad", "void")),
      el("td", "num", String(line.absent)),
    ),
  );
  const headings = ["#", "Entrant", figureName(stage), "Absent"];
  const head = headings.map((text, at) => el("th", at === 1 ? "" : "num", text));
  return el("table", {}, el("thead", {}, el("tr", {}, ...head)), el("tbody", {}, ...rows));
}

// What a projector shows of a stage while no round is in play.

/** @import { StageInfo, Standing } from "../../lib/contest.js" */
import { figure, figureName, title } from "../../lib/contest.js";
import { el } from "../../lib/dom.js";
import { count } from "../../lib/format.js";

/** @typedef {{name: string, team: string | null, ready: boolean}} Entrant */

/** As many names as can be read from the back of a room. A longer list has pages. */
const ENTRANTS_PER_PAGE = 21;
const STANDINGS_PER_PAGE = 20;
const NAMES_PER_STEP = 5;

/**
 * The address, and who is ready.
 * @param {StageInfo} stage
 * @param {Entrant[]} entrants
 * @param {string} address
 * @param {number} turn
 */
export function lobby(stage, entrants, address, turn) {
  const sorted = entrants.toSorted((a, b) =>
    title(a).localeCompare(title(b), "en", { numeric: true }),
  );
  const { items, label } = pageOf(sorted, ENTRANTS_PER_PAGE, turn);
  const names = items.map((it) => el("li", it.ready ? "ready" : "missing", name(it)));
  const ready = entrants.filter((it) => it.ready).length;
  const shown = el("p", "address", address);
  shown.style.setProperty("--letters", String(address.length));
  const advice = !stage.hosted
    ? `Start your bot, and have it join ${stage.game}.`
    : stage.state === "held"
      ? `Hand in your ${stage.game} bot at My bots.`
      : "The server plays the bots that were handed in.";
  const summary = `${ready} of ${entrants.length} ready. ${advice}`;
  return [shown, el("ul", "entrants", ...names), footer(summary, label)];
}

/**
 * The standings so far.
 * @param {StageInfo} stage
 * @param {Standing[]} standings
 * @param {Entrant[]} entrants
 * @param {number} turn
 */
export function totals(stage, standings, entrants, turn) {
  const missing = new Set(entrants.filter(({ ready }) => !ready).map((it) => it.name));
  const { items, label } = pageOf(standings, STANDINGS_PER_PAGE, turn);
  const rows = items.map((line) =>
    el(
      "li",
      {},
      el("span", `rank rank-${line.rank}`, String(line.rank)),
      name(line),
      missing.has(line.name) ? el("small", "bad", stage.hosted ? "no bot" : "not connected") : "",
      el("b", "num", figure(stage, line)),
    ),
  );
  const summary = `Ranked by ${figureName(stage)}, after ${count(stage.played, "round")}`;
  return [el("ol", "totals", ...rows), footer(summary, label)];
}

/**
 * The first three ranks. Equal entrants share a step, and then a later rank has no one.
 * @param {StageInfo} stage
 * @param {Standing[]} standings
 * @param {string} address
 */
export function podium(stage, standings, address) {
  if (stage.played === 0) return [el("p", "podium", "It ended before any round was played.")];
  const steps = [2, 1, 3].flatMap((rank) => {
    const lines = standings.filter((line) => line.rank === rank);
    if (lines.length === 0) return [];
    const named = lines.length > NAMES_PER_STEP ? lines.slice(0, NAMES_PER_STEP - 1) : lines;
    const rest = lines.length - named.length;
    const names = el("div", "winners", ...named.map(name), rest ? `and ${rest} more` : "");
    const step = el("div", "step", el("b", {}, String(rank)), figure(stage, lines[0]));
    return [el("li", `rank-${rank}`, names, step)];
  });
  const summary = `All results: ${address}/database`;
  return [el("ol", "podium", ...steps), footer(summary, `Ranked by ${figureName(stage)}`)];
}

/** @param {Entrant | Standing} entrant */
function name(entrant) {
  return el("span", "name", title(entrant));
}

/**
 * @param {string} left
 * @param {string} right
 */
function footer(left, right) {
  return el("footer", {}, el("span", {}, left), el("span", {}, right));
}

/**
 * The page of a list whose turn it is.
 * @template Item
 * @param {Item[]} all
 * @param {number} size
 * @param {number} turn
 */
function pageOf(all, size, turn) {
  const pages = Math.max(1, Math.ceil(all.length / size));
  const page = turn % pages;
  const label = pages > 1 ? `Page ${page + 1} of ${pages}` : "";
  return { items: all.slice(page * size, (page + 1) * size), label };
}

// Follows the current stage for a projector, and chooses what the room sees of it.

/** @import { StageInfo, Standing } from "../../lib/contest.js" */
/** @import { Entrant } from "./screens.js" */
/** @import { Tour } from "./tour.js" */
import { roundName, stageReport } from "../../lib/contest.js";
import { byId, el, explain, refill, setText } from "../../lib/dom.js";
import { clock, localTime, sentence } from "../../lib/format.js";
import { poll, request, siteUrl } from "../../lib/net.js";
import { lobby, podium, totals } from "./screens.js";

/**
 * What `/api/projector` gives.
 * @typedef {object} Status
 * @property {StageInfo | null} stage
 * @property {number | null} starts_in_ms
 * @property {Entrant[]} entrants
 * @property {{text: string, said_ms: number}[]} announcements Newest first.
 * @property {number} now_ms The server's clock.
 */

const POLL_MS = 1000;
/** Often enough for a countdown to keep an even beat. */
const PAINT_MS = 200;
/** Between two rounds, only a correction can change the standings. */
const STANDINGS_MS = 5000;
const ANNOUNCEMENT_MS = 10 * 60_000;
/** How long each page of a long list is shown. */
const PAGE_MS = 5000;
const HOUR_MS = 3_600_000;

export class ContestScreens {
  /** @type {Status | undefined} */
  #status;
  #statusAt = 0;
  /** @type {Standing[]} */
  #standings = [];
  #standingsAt = 0;
  /** The screen on show, and since when. Its list starts from the first page. */
  #shown = { name: "", since: 0 };
  #problem = "";
  #isStopped = false;
  #tour;

  /**
   * @param {string} token
   * @param {Tour} tour It is told which stage to keep to.
   * @param {() => void} onUpdate
   */
  constructor(token, tour, onUpdate) {
    this.#tour = tour;
    poll(POLL_MS, async () => {
      const query = new URLSearchParams(location.search);
      if (this.#isStopped || !query.has("projector")) this.#status = undefined;
      else await this.#fetch(token, query);
      tour.stage = this.#status?.stage?.stage;
      onUpdate();
    });
    setInterval(() => this.paint(), PAINT_MS);
  }

  /** For a page whose token is refused. */
  stop() {
    this.#isStopped = true;
    this.#problem = "";
  }

  /**
   * If it fails, the last screen stays.
   * @param {string} token
   * @param {URLSearchParams} query The page's own.
   */
  async #fetch(token, query) {
    try {
      const named = new URLSearchParams({ stage: query.get("stage") ?? "" });
      /** @type {Status} */
      const status = await (await request(`api/projector?${named}`, { token })).json();
      const now = performance.now();
      if (query.has("room") || query.has("ladder")) status.stage = null;
      const isNew = JSON.stringify(status.stage) !== JSON.stringify(this.#status?.stage);
      if (status.stage?.played && (isNew || now - this.#standingsAt > STANDINGS_MS)) {
        const { standings } = await stageReport(status.stage.stage);
        [this.#standings, this.#standingsAt] = [standings.filter(({ rank }) => rank), now];
      }
      [this.#status, this.#statusAt, this.#problem] = [status, now, ""];
    } catch (error) {
      if (!this.#isStopped) this.#problem = sentence(explain(error));
    }
  }

  paint() {
    const status = this.#status;
    const stage = status?.stage;
    const latest = status?.announcements.find((it) => status.now_ms - it.said_ms < ANNOUNCEMENT_MS);
    setText(byId("announcement"), this.#problem || (latest?.text ?? ""));

    // A pause takes effect only when the round in play has ended.
    const isInPlay =
      stage?.state !== "finished" && !status?.starts_in_ms && this.#tour.stageRooms.length > 0;
    setText(byId("round"), stage && isInPlay ? `${stage.stage} · ${roundName(stage)}` : "");
    byId("screen").hidden = !stage || isInPlay;
    if (status && stage && !isInPlay) this.#paintScreen(status, stage);
  }

  /**
   * @param {Status} status
   * @param {StageInfo} stage
   */
  #paintScreen(status, stage) {
    const [now, name] = [performance.now(), `${stage.stage} ${stage.played}`];
    if (name !== this.#shown.name) this.#shown = { name, since: now };
    const page = Math.floor((now - this.#shown.since) / PAGE_MS);
    const next = whatIsNext(status, stage, now - this.#statusAt);
    const { entrants } = status;
    refill(byId("screen"), [stage, next, page, entrants, this.#standings], () => [
      el(
        "header",
        {},
        el("h1", {}, stage.stage),
        el("p", "next", next.text, el("b", {}, next.time)),
      ),
      ...this.#content(stage, entrants, page),
    ]);
  }

  /**
   * @param {StageInfo} stage
   * @param {Entrant[]} entrants
   * @param {number} page
   */
  #content(stage, entrants, page) {
    const given = new URLSearchParams(location.search).get("address");
    const address = (given || siteUrl("").href).replace(/\/$/, "");
    if (stage.state === "finished") return podium(stage, this.#standings, address);
    if (stage.played === 0) return lobby(stage, entrants, address, page);
    return totals(stage, this.#standings, entrants, page);
  }
}

/**
 * What a screen's heading says, with a countdown if there is one.
 * @param {Status} status
 * @param {StageInfo} stage
 * @param {number} age How many milliseconds ago `status` came.
 */
function whatIsNext({ starts_in_ms, now_ms }, stage, age) {
  const say = (/** @type {string} */ text, ms = 0) => ({ text, time: ms ? clock(ms / 100) : "" });
  if (stage.state === "finished") return say("Final results");
  if (stage.state === "paused") return say("Paused");
  if (stage.state === "held") {
    if (!stage.at_ms) return say("Waiting for the start");
    const left = stage.at_ms - now_ms - age;
    if (left >= HOUR_MS) return say(`Starts on ${localTime(stage.at_ms)}`);
    return left > 0 ? say("Starts in", left) : say("Waiting for the start");
  }
  const [round, left] = [roundName(stage), (starts_in_ms ?? 0) - age];
  if (stage.hosted) return say(`${round} is being played`);
  if (left > 0) return say(`${round} starts in`, left);
  return say(starts_in_ms === 0 ? `${round} is waiting for bots` : `${round} is starting`);
}

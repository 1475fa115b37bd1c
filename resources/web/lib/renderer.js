// What a game must provide to be shown: `games/NAME.js`, which exports `create`.

/** @import { End, Mark, Start, Tick } from "./wire.js" */
import { el, setText } from "./dom.js";

/**
 * A match that is remembered, and can be shown at any of its ticks.
 * @typedef {object} Recording
 * @property {(after: number) => Tick[]} ticks Those that are later than tick `after`.
 * @property {(tick: number) => void} pauseOn
 */

/**
 * What the page lends to a renderer.
 * @typedef {object} Host
 * @property {Start} start
 * @property {HTMLElement} surface Room for the map or board.
 * @property {HTMLElement} panel Room for details, under the standings.
 * @property {(text: string, tone?: "good" | "bad") => void} announce Adds a line to the feed.
 * @property {() => void} changed Asks for a new summary.
 * @property {() => number} speed How many times faster than life the ticks are coming.
 * @property {Recording | undefined} recording
 * @property {{name?: string}} followed The player that a person chose. It outlasts the match.
 * @property {((action: object) => void) | undefined} act Plays, on a page where a person does.
 */

/**
 * @typedef {object} Row A line of the standings.
 * @property {number} seat
 * @property {string} name
 * @property {string} [lead] A rank or a mark.
 * @property {number} [tile] A position in the tile atlas.
 * @property {string} [detail]
 * @property {string} [value]
 * @property {string} [pending] What may yet be added to the value. It is shown in place of the detail.
 * @property {boolean} [faded]
 */

/**
 * @typedef {object} Summary
 * @property {string} title
 * @property {string} clock
 * @property {boolean} [urgent]
 * @property {Row[]} rows
 * @property {number} [focus] The seat whose debug note to show.
 */

/**
 * @typedef {object} Renderer
 * @property {(tick: Tick, seeking: boolean) => void} apply Takes the next tick. Nothing should be animated while seeking.
 * @property {(marks: Mark[]) => void} paint Brings the page up to date, at most once a frame.
 * @property {() => Summary} summary
 * @property {(seat: number) => void} focus
 * @property {(end: End) => string | undefined} [finish] Takes the result, and may give it a better title.
 * @property {() => void} [rewind] Forgets the past, before a seek.
 * @property {() => void} [direct] Starts following the action unattended.
 * @property {() => void} [destroy]
 */

/** @typedef {(host: Host) => Renderer | Promise<Renderer>} Create */

/**
 * The renderer of `game`, or one that shows its views as JSON if it has none.
 * @param {string} game
 * @returns {Promise<Create>}
 */
export async function loadRenderer(game) {
  try {
    return (await import(`../games/${encodeURIComponent(game)}.js`)).create;
  } catch {
    return showJson;
  }
}

/** @type {Create} */
function showJson({ surface, start }) {
  const text = surface.appendChild(el("pre", "raw"));
  const rows = start.players.map((name, seat) => ({ seat, name }));
  /** @type {Tick | undefined} */
  let last;
  let focus = start.seat ?? 0;
  return {
    apply: (tick) => (last = tick),
    paint: () => setText(text, JSON.stringify(last?.view ?? last?.delta, null, 2)),
    summary: () => ({ title: start.game, clock: `Tick ${last?.tick}`, rows, focus }),
    focus: (seat) => (focus = seat),
  };
}

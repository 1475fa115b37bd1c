// Shows Minesweeper.

/** @import { Create } from "../lib/renderer.js" */
/** @import { Tick } from "../lib/wire.js" */
import { Board, among } from "../lib/board.js";
import { el } from "../lib/dom.js";
import { count } from "../lib/format.js";

/** @typedef {{rows: number, cols: number, mines: number}} Layout */

/**
 * @typedef {object} View
 * @property {string[]} board
 * @property {"playing" | "won" | "lost"} state
 * @property {number} opened
 * @property {number[]} [exploded]
 * @property {number[][]} [mines] Only for the admin, and in replays.
 */

/**
 * @param {Board} board
 * @param {View} view
 * @param {boolean} playable
 * @param {string[]} before The last board of the game in play. The final one has no flags.
 */
function showView(board, view, playable, before) {
  const [isMine, hasExploded] = [among(view.mines), among([view.exploded])];
  const enabled = playable && view.state === "playing";
  board.show((row, col) => {
    const symbol = view.board[row][col];
    if (view.state === "lost" && before[row]?.[col] === "F") {
      return symbol === "*"
        ? { look: "closed flag", label: "flagged mine", enabled }
        : { look: "wrong-flag", label: "wrongly flagged", enabled };
    }
    switch (symbol) {
      case "#":
        return {
          look: isMine(row, col) ? "closed hidden-mine" : "closed",
          label: "closed",
          enabled,
        };
      case "F":
        return { look: "closed flag", label: "flagged", enabled };
      case "*": {
        const look = view.state === "won" ? "closed flag" : "mine";
        return {
          look: hasExploded(row, col) ? "mine exploded" : look,
          label: "mine",
          enabled: false,
        };
      }
      case "0":
        return { look: "", label: "0", enabled: false };
      default:
        return { text: symbol, look: `near-${symbol}`, label: symbol, enabled };
    }
  });
}

/** One game, with what its newest view does not say: where the flags were, and why it ended. */
export class Game {
  /** @type {string | undefined} Why it is over, unless it was won or a mine was opened. */
  cause;
  /** @type {string[]} */
  #before = [];
  #deadline = Infinity;

  /** @param {Layout} layout */
  constructor(layout) {
    this.layout = layout;
    const board = Array(layout.rows).fill("#".repeat(layout.cols));
    /** @type {View} */
    this.view = { board, state: "playing", opened: 0 };
  }

  get isOver() {
    return this.view.state !== "playing" || this.cause !== undefined;
  }

  /** @param {Tick} tick */
  apply({ tick, view, deadline = this.#deadline }) {
    this.view = view;
    this.cause = undefined;
    if (view.state === "playing") this.#before = view.board;
    else if (view.state === "lost" && !view.exploded && deadline < Infinity)
      this.cause = tick >= deadline ? "Out of time" : "The player left";
    this.#deadline = deadline;
  }

  /** Takes the match's `end`, which can come in the middle of a game. */
  finish() {
    if (!this.isOver) this.cause = "Ended by the organiser";
  }

  /**
   * @param {Board} board
   * @param {boolean} playable
   */
  show(board, playable) {
    showView(board, this.view, playable && !this.isOver, this.#before);
  }

  /** How it stands, in a few words. */
  progress() {
    const { board, state } = this.view;
    const flags = board.join("").split("F").length - 1;
    const left = `${count(this.layout.mines - flags, "mine")} left`;
    return this.cause ?? { playing: left, won: "Cleared", lost: "Lost" }[state];
  }
}

/** @type {Create} */
export function create({ start, surface }) {
  const game = new Game(start.setup);
  const { rows, cols, mines } = game.layout;
  const board = new Board("minesweeper", rows, cols);
  surface.append(el("div", "table-top", board.element));
  return {
    apply: (tick) => game.apply(tick),
    finish() {
      game.finish();
      return game.cause ?? (game.view.exploded ? "A mine was opened" : undefined);
    },
    paint(marks) {
      game.show(board, false);
      board.mark(marks);
    },
    summary: () => ({
      title: "Minesweeper",
      clock: game.cause ? "Over" : game.progress(),
      urgent: game.view.state === "lost",
      rows: [
        { seat: 0, name: start.players[0], value: `${game.view.opened} / ${rows * cols - mines}` },
      ],
      focus: 0,
    }),
    focus() {},
  };
}

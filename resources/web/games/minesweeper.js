// Shows Minesweeper.

/** @import { Create } from "../lib/renderer.js" */
import { Board, among } from "../lib/board.js";
import { el } from "../lib/dom.js";
import { count } from "../lib/format.js";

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
 */
export function showView(board, view, playable) {
  const [isMine, hasExploded] = [among(view.mines), among([view.exploded])];
  const enabled = playable && view.state === "playing";
  board.show((row, col) => {
    const symbol = view.board[row][col];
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

/**
 * How the game stands, in a few words.
 * @param {View} view
 * @param {number} mines
 */
export function progress({ board, state }, mines) {
  const flags = board.join("").split("F").length - 1;
  return { playing: `${count(mines - flags, "mine")} left`, won: "Cleared", lost: "Lost" }[state];
}

/** @type {Create} */
export function create({ start, surface }) {
  /** @type {{rows: number, cols: number, mines: number}} */
  const { rows, cols, mines } = start.setup;
  const board = new Board("minesweeper", rows, cols);
  surface.append(el("div", "table-top", board.element));
  /** @type {View} */
  let view;
  return {
    apply: (tick) => (view = tick.view),
    paint(marks) {
      showView(board, view, false);
      board.mark(marks);
    },
    summary: () => ({
      title: "Minesweeper",
      clock: progress(view, mines),
      urgent: view.state === "lost",
      rows: [{ seat: 0, name: start.players[0], value: `${view.opened} / ${rows * cols - mines}` }],
      focus: 0,
    }),
    focus() {},
  };
}

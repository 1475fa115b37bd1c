// Shows tic-tac-toe.

/** @import { Create } from "../lib/renderer.js" */
import { Board, among } from "../lib/board.js";
import { el } from "../lib/dom.js";

/** @typedef {{board: string[], last?: number[], line?: number[][], out?: number[]}} View */

/**
 * @param {Board} board
 * @param {View} view
 * @param {boolean} playable
 */
export function showView(board, view, playable) {
  const [isLast, isWinning] = [among([view.last]), among(view.line)];
  board.show((row, col) => {
    const mark = view.board[row][col];
    if (mark === ".") return { look: "", label: "free", enabled: playable };
    const stress = isWinning(row, col) ? "winning" : isLast(row, col) ? "last" : "";
    return {
      text: mark,
      look: `mark-${mark.toLowerCase()} ${stress}`,
      label: mark,
      enabled: false,
    };
  });
}

/** @type {Create} */
export function create({ start, surface }) {
  /** @type {{size: number, marks: string[]}} */
  const { size, marks } = start.setup;
  const board = new Board("tictactoe", size, size);
  surface.append(el("div", "table-top", board.element));
  /** @type {View} */
  let view;
  /** @type {number | undefined} */
  let toMove;
  let focus = start.seat ?? 0;
  return {
    apply: (tick) => ({ view, to_move: toMove } = tick),
    finish({ standings }) {
      if (view.line) return undefined;
      const left = start.players.filter((_, seat) => !view.out?.includes(seat));
      const winner = standings.find(({ won }) => won);
      if (winner && left.length === 1) return `${winner.name} wins by forfeit`;
      return left.length > 1 && view.board.join("").includes(".")
        ? "Ended by the organiser"
        : undefined;
    },
    paint(debugMarks) {
      showView(board, view, false);
      board.mark(debugMarks);
    },
    summary: () => ({
      title: "Tic-tac-toe",
      clock: toMove === undefined ? "Over" : `${marks[toMove]} to move`,
      rows: start.players.map((name, seat) => {
        const faded = view.out?.includes(seat);
        return { seat, name, lead: marks[seat], faded, detail: faded ? "forfeit" : "" };
      }),
      focus,
    }),
    focus: (seat) => (focus = seat),
  };
}

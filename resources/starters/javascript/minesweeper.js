// A Minesweeper bot. Run it with `node bot.js`, then make it better.
//
// It gets a view whose `board` has a string for each row: "#" is closed, "F" is flagged, and "0" to
// "8" are open. It answers with cells to open or to flag. A cell is [row, col], counted from 0.

import { run } from "./tenhertz.js";

run("minesweeper", ({ setup }) => {
  // This function runs once a match, so what is declared here lasts for a match.
  const cells = [...Array(setup.rows).keys()].flatMap((row) =>
    [...Array(setup.cols).keys()].map((col) => [row, col]),
  );

  /**
   * The nine cells centred on one. Some may be off the board.
   * @param {number[]} cell
   */
  const around = ([row, col]) =>
    [row - 1, row, row + 1].flatMap((r) => [col - 1, col, col + 1].map((c) => [r, c]));

  // It acts on the first number that proves something, and guesses if none does.
  return (view, note) => {
    /** @param {number[]} cell */
    const shown = ([row, col]) => view.board[row]?.[col];

    for (const cell of cells.filter((cell) => /[1-8]/.test(shown(cell)))) {
      const closed = around(cell).filter((other) => shown(other) === "#");
      const flags = around(cell).filter((other) => shown(other) === "F").length;
      const mines = Number(shown(cell));
      if (closed.length === 0) continue;
      if (mines === flags) return { do: "open", cells: closed };
      if (mines === flags + closed.length) return { do: "flag", cells: closed };
    }
    note.text = "guessing";
    return { do: "open", cells: [cells.find((cell) => shown(cell) === "#")] };
  };
});

// A tic-tac-toe bot. Run it with `node bot.js`, then make it better.
//
// On each of its turns it gets a view such as {board: ["X.O", "...", "..."], mark: "X"}, and
// answers with a row and a column, counted from 0.

import { run } from "./tenhertz.js";

run("tictactoe", ({ setup }) => {
  // This function runs once a match, so what is declared here lasts for a match.
  const span = [...Array(setup.size).keys()];
  const rows = span.map((row) => span.map((col) => ({ row, col })));
  const lines = [
    ...rows,
    ...span.map((col) => span.map((row) => ({ row, col }))),
    span.map((row) => ({ row, col: row })),
    span.map((row) => ({ row, col: setup.size - 1 - row })),
  ];

  // It wins if it can, blocks if it must, and otherwise marks the first free cell.
  return (view) => {
    /** @param {{row: number, col: number}} cell */
    const markAt = ({ row, col }) => view.board[row][col];

    for (const mark of [view.mark, ...setup.marks]) {
      for (const line of lines) {
        const missing = line.filter((cell) => markAt(cell) !== mark);
        if (missing.length === 1 && markAt(missing[0]) === ".") {
          return { do: "mark", ...missing[0] };
        }
      }
    }
    return { do: "mark", ...rows.flat().find((cell) => markAt(cell) === ".") };
  };
});

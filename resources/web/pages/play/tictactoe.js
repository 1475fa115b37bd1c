// Tic-tac-toe against the server's stateless HTTP route. The page holds the match, and knows no rules.

import { showView } from "../../games/tictactoe.js";
import { Board } from "../../lib/board.js";
import { byId, explain } from "../../lib/dom.js";
import { request } from "../../lib/net.js";

/** @typedef {{char: string, position: number}} Move */
/**
 * @typedef {object} Match
 * @property {string} matchId
 * @property {string[]} boardState
 * @property {Move[]} history
 * @property {"playing" | "won" | "lost" | "draw"} status
 * @property {string | null} userChar
 * @property {number[]} [winningLine]
 */

const SIZE = 3;
const STORAGE_KEY = "tenhertz-tictactoe";
const VERDICTS = { won: "You win!", lost: "The server wins.", draw: "A draw." };

const board = new Board("tictactoe", SIZE, SIZE, {
  press: (row, col) => move({ char: mark, position: row * SIZE + col }),
});
const undo = /** @type {HTMLButtonElement} */ (byId("undo"));
/** @type {Match | undefined} */
let match;
let mark = "x";
let isBusy = false;

/**
 * @param {object} json
 * @returns {Promise<Match>}
 */
async function call(json) {
  return (await request("api/tic-tac-toe/play", { json })).json();
}

/**
 * One request at a time, with the board locked meanwhile.
 * @param {() => Promise<Match>} work
 */
async function update(work) {
  if (isBusy) return;
  isBusy = true;
  show("");
  let problem = "";
  try {
    match = await work();
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ match, mark }));
  } catch (error) {
    problem = explain(error);
  }
  isBusy = false;
  show(problem);
}

/** @param {Move | {undo: true}} nextMove */
function move(nextMove) {
  if (!match) return;
  const { matchId, boardState, history } = match;
  update(() => call({ matchId, boardState, history, nextMove }));
}

/** @param {string} wanted */
function newMatch(wanted) {
  update(async () => {
    // The server may open with either mark, so deal again if it took ours.
    let fresh = await call({});
    while (fresh.history[0]?.char === wanted) fresh = await call({});
    mark = wanted;
    return fresh;
  });
}

/** @param {string} problem */
function show(problem) {
  const {
    boardState = Array(SIZE * SIZE).fill("-"),
    history = [],
    status = "playing",
    winningLine = [],
  } = match ?? {};
  const cell = (/** @type {number} */ position) => [Math.floor(position / SIZE), position % SIZE];
  const rows = boardState.join("").replaceAll("-", ".").toUpperCase().match(/.../g) ?? [];
  const view = {
    board: rows,
    last: cell(history.at(-1)?.position ?? -1),
    line: winningLine.map(cell),
  };
  showView(board, view, Boolean(match) && status === "playing" && !isBusy);
  undo.disabled = !history.some(({ char }) => char === mark);
  for (const char of ["x", "o"]) byId(`as-${char}`).ariaPressed = String(char === mark);
  const news =
    status === "playing" ? `Your move. You are ${mark.toUpperCase()}.` : VERDICTS[status];
  Object.assign(byId("status"), {
    textContent: problem || news,
    className: problem ? "verdict bad" : "verdict",
  });
}

byId("board").append(board.element);
undo.onclick = () => move({ undo: true });
byId("new").onclick = () => newMatch(mark);
for (const char of ["x", "o"]) byId(`as-${char}`).onclick = () => newMatch(char);
const saved = sessionStorage.getItem(STORAGE_KEY);
if (saved) {
  ({ match, mark } = JSON.parse(saved));
  show("");
} else newMatch(mark);

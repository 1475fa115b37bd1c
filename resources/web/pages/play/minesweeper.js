// Minesweeper in a room of its own. The room opens at the first click, so looking costs the server nothing.

/** @import { View } from "../../games/minesweeper.js" */
/** @import { PlayerMessage } from "../../lib/wire.js" */
import { progress, showView } from "../../games/minesweeper.js";
import { Board } from "../../lib/board.js";
import { byId } from "../../lib/dom.js";
import { Player } from "../../lib/player.js";

/** @typedef {{rows: number, cols: number, mines: number}} Layout */

/** @type {Record<string, Layout>} */
const LEVELS = {
  beginner: { rows: 9, cols: 9, mines: 10 },
  intermediate: { rows: 16, cols: 16, mines: 40 },
  expert: { rows: 16, cols: 30, mines: 99 },
};
/** Ten minutes a move: the most that the rules allow. */
const TURN_TICKS = 6000;

const player = new Player("minesweeper", byId("lamp"), take);
let layout = LEVELS.beginner;
/** @type {Board} */
let board;
/** @type {View} */
let view;
/** @type {"offline" | "idle" | "joining" | "playing"} */
let phase = "offline";
/** @type {object[]} A player acts once a tick, so quick clicks wait their turn. */
let queue = [];
let awaitsResult = false;
let isFirstTick = false;
let isFlagging = false;

/** @param {Layout} next */
function deal(next) {
  if (!board || next.rows !== layout.rows || next.cols !== layout.cols) {
    board = new Board("minesweeper", next.rows, next.cols, { press, flag });
    byId("board").replaceChildren(board.element);
  }
  layout = next;
  view = { board: Array(next.rows).fill("#".repeat(next.cols)), state: "playing", opened: 0 };
  for (const [name, { mines }] of Object.entries(LEVELS))
    byId(name).ariaPressed = String(mines === next.mines);
  show();
}

/** @param {Layout} next */
function newGame(next) {
  if (phase === "joining") return;
  if (phase === "playing") {
    player.send({ type: "leave" });
    phase = "idle";
  }
  queue = [];
  deal(next);
}

function show(problem = "") {
  showView(board, view, phase !== "offline");
  const tone = problem || view.state === "lost" ? "bad" : view.state === "won" ? "good" : "";
  Object.assign(byId("status"), {
    textContent: problem || progress(view, layout.mines),
    className: `verdict ${tone}`,
  });
}

/** @type {import("../../lib/board.js").OnCell} */
function press(row, col) {
  const symbol = view.board[row][col];
  if (symbol === "#" && !isFlagging) return play("open", [[row, col]]);
  if (symbol === "#" || symbol === "F") return isFlagging ? flag(row, col) : undefined;
  // A number with all its mines flagged opens the rest of its neighbours.
  const around = [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((right) => [row + down, col + right]));
  const showing = (/** @type {string} */ wanted) =>
    around.filter(([r, c]) => view.board[r]?.[c] === wanted);
  if (showing("F").length === Number(symbol)) play("open", showing("#"));
}

/** @type {import("../../lib/board.js").OnCell} */
function flag(row, col) {
  const symbol = view.board[row][col];
  if (symbol === "#" || symbol === "F") play(symbol === "F" ? "unflag" : "flag", [[row, col]]);
}

/**
 * @param {string} verb
 * @param {number[][]} cells
 */
function play(verb, cells) {
  if (cells.length > 0) queue.push({ do: verb, cells });
  sendNext();
}

function sendNext() {
  if (queue.length === 0) return;
  if (phase === "idle") {
    phase = "joining";
    player.send({
      type: "join",
      game: "minesweeper",
      options: { ...layout, first_click: "opening", turn_ticks: TURN_TICKS },
    });
  } else if (phase === "playing" && !awaitsResult) {
    awaitsResult = true;
    player.send({ type: "act", action: queue.shift() });
  }
}

/** @param {PlayerMessage} message */
function take(message) {
  if (message.type === "welcome") {
    // If the game survived the break, `start` and its board follow.
    [phase, queue] = ["idle", []];
    if (view.state === "playing") deal(layout);
  }
  if (message.type === "start" && message.game === "minesweeper") {
    // Actions wait for the first tick, since each answers one.
    [phase, awaitsResult] = ["playing", true];
    const { rows, cols, mines } = message.setup;
    deal({ rows, cols, mines });
    isFirstTick = true;
  }
  if (message.type === "tick" && phase === "playing") {
    view = message.view;
    if (isFirstTick || message.results?.length) awaitsResult = isFirstTick = false;
    if (view.state !== "playing") [phase, queue] = ["idle", []];
    show();
    sendNext();
  }
  if (message.type === "error" && phase === "joining") {
    [phase, queue] = ["idle", []];
    show(message.message);
  }
}

for (const [name, level] of Object.entries(LEVELS)) byId(name).onclick = () => newGame(level);
byId("new").onclick = () => newGame(layout);
byId("flagging").onclick = () =>
  (byId("flagging").ariaPressed = String((isFlagging = !isFlagging)));
deal(layout);
player.signIn("visitor");

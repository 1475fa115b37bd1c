// Minesweeper in a room of its own. The room opens at the first click, so looking costs the server nothing.

/** @import { Layout } from "../../games/minesweeper.js" */
/** @import { PlayerMessage } from "../../lib/wire.js" */
import { Game } from "../../games/minesweeper.js";
import { Board } from "../../lib/board.js";
import { byId } from "../../lib/dom.js";
import { sentence } from "../../lib/format.js";
import { Player } from "../../lib/player.js";

/** @type {Record<string, Layout>} */
const LEVELS = {
  beginner: { rows: 9, cols: 9, mines: 10 },
  intermediate: { rows: 16, cols: 16, mines: 40 },
  expert: { rows: 16, cols: 30, mines: 99 },
};
/** Ten minutes a move: the most that the rules allow. */
const TURN_TICKS = 6000;
/** As in the stylesheet. */
const SMALLEST_CELL_PX = 20;
/** How long after a reconnect the page waits to be given its game back. */
const RESUME_MS = 2000;
const GAME_GONE = "This game is over: the server restarted, or you were away too long.";

const player = new Player("minesweeper", byId("lamp"), take, signedOut);
let game = new Game(LEVELS.beginner);
/** @type {Board} */
let board;
/** @type {string | undefined} The match on the board, once the server has begun it. */
let match;
/** @type {"offline" | "idle" | "joining" | "playing"} */
let phase = "offline";
/** @type {object[]} A player acts once a tick, so quick clicks wait their turn. */
let queue = [];
let awaitsResult = false;
let isFirstTick = false;
let isFlagging = false;
let resumeTimer = 0;

/** @param {Layout} next */
function deal(next) {
  if (!board || next.rows !== game.layout.rows || next.cols !== game.layout.cols) {
    board = new Board("minesweeper", next.rows, next.cols, { press, flag });
    byId("board").replaceChildren(board.element);
    showScrollHint();
  }
  game = new Game(next);
  for (const [name, { mines }] of Object.entries(LEVELS))
    byId(name).ariaPressed = String(mines === next.mines);
  show();
}

/** @param {Layout} level */
function newGame({ rows, cols, mines }) {
  if (phase === "joining") return;
  if (match) {
    player.send({ type: "leave" });
    phase = "idle";
  }
  clearTimeout(resumeTimer);
  [match, queue] = [undefined, []];
  // On a narrow screen, a wide board stands upright.
  const [short, long] = [Math.min(rows, cols), Math.max(rows, cols)];
  const isUpright = byId("board").clientWidth < long * SMALLEST_CELL_PX;
  deal(isUpright ? { rows: long, cols: short, mines } : { rows: short, cols: long, mines });
}

/** @param {string} [cause] Why the game is over, if the server's messages do not show it. */
function stop(cause) {
  game.cause = cause ?? game.cause;
  [phase, match, queue] = ["idle", undefined, []];
  show();
}

function signedOut() {
  clearTimeout(resumeTimer);
  [phase, match, queue] = ["offline", undefined, []];
  deal(game.layout);
}

function show(problem = "") {
  game.show(board, phase !== "offline");
  const tone = game.view.state === "won" ? "good" : problem || game.isOver ? "bad" : "";
  Object.assign(byId("status"), {
    textContent: problem || game.progress(),
    className: `verdict ${tone}`,
  });
}

function showScrollHint() {
  const { scrollWidth, clientWidth } = byId("board");
  byId("scroll-hint").hidden = scrollWidth <= clientWidth;
}

/** @type {import("../../lib/board.js").OnCell} */
function press(row, col) {
  const symbol = game.view.board[row][col];
  if (symbol === "#" && !isFlagging) return play("open", [[row, col]]);
  if (symbol === "#" || symbol === "F") return isFlagging ? flag(row, col) : undefined;
  // A number with all its mines flagged opens the rest of its neighbours.
  const around = [-1, 0, 1].flatMap((down) => [-1, 0, 1].map((right) => [row + down, col + right]));
  const showing = (/** @type {string} */ wanted) =>
    around.filter(([r, c]) => game.view.board[r]?.[c] === wanted);
  if (showing("F").length === Number(symbol)) play("open", showing("#"));
}

/** @type {import("../../lib/board.js").OnCell} */
function flag(row, col) {
  const symbol = game.view.board[row][col];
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
      options: { ...game.layout, first_click: "opening", turn_ticks: TURN_TICKS },
    });
  } else if (phase === "playing" && !awaitsResult) {
    awaitsResult = true;
    player.send({ type: "act", action: queue.shift() });
  }
}

/** @param {PlayerMessage} message */
function take(message) {
  switch (message.type) {
    case "welcome":
      // If a game survived the break, `start` and its board follow.
      [phase, queue] = [match ? "offline" : "idle", []];
      clearTimeout(resumeTimer);
      if (match) resumeTimer = setTimeout(() => stop(GAME_GONE), RESUME_MS);
      return show();
    case "start": {
      if (message.game !== "minesweeper") return;
      const { rows, cols, mines } = message.setup;
      clearTimeout(resumeTimer);
      // Actions wait for the first tick, since each answers one.
      [phase, awaitsResult, isFirstTick] = ["playing", true, true];
      if (message.match !== match) deal({ rows, cols, mines });
      match = message.match;
      return;
    }
    case "tick":
      if (phase !== "playing") return;
      game.apply(message);
      if (isFirstTick || message.results?.length) awaitsResult = isFirstTick = false;
      if (game.isOver) return stop();
      show();
      return sendNext();
    case "end":
      if (message.match !== match) return;
      game.finish();
      return stop();
    case "error":
      if (message.code === "not_playing") return;
      if (message.code === "room_failed") return stop(sentence(message.message));
      if (phase === "joining") [phase, queue] = ["idle", []];
      return show(sentence(message.message));
  }
}

for (const [name, level] of Object.entries(LEVELS)) byId(name).onclick = () => newGame(level);
byId("new").onclick = () => newGame(game.layout);
byId("flagging").onclick = () =>
  (byId("flagging").ariaPressed = String((isFlagging = !isFlagging)));
addEventListener("resize", showScrollHint);
deal(game.layout);
player.signIn("visitor");

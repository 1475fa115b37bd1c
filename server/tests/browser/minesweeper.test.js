import assert from "node:assert/strict";
import { test } from "node:test";

import {
  TOKEN,
  UNREACHABLE,
  asAdmin,
  bot,
  eventually,
  folder,
  open,
  press,
  serve,
  shows,
} from "./harness.js";

const FREE = ".board [aria-disabled=false]";

/** Opens the page and makes the first move of a game that one move cannot win. */
async function beginGame(t, server, options) {
  const page = await open(t, `${server.url}/play/minesweeper`, options);
  await press(page, "Intermediate");
  await firstMove(page);
  return page;
}

async function firstMove(page) {
  await page.locator(".board button").first().click();
  await page.getByLabel("Row 1, column 1: 0").waitFor();
}

test("a Minesweeper game, with flags, the keyboard, a reload and the three boards", async (t) => {
  const page = await open(t, `${(await serve(t)).url}/play/minesweeper`);
  const cells = page.locator(".board button");
  for (const [level, size] of [
    ["Expert", 480],
    ["Beginner", 81],
    ["Intermediate", 256],
  ]) {
    await press(page, level);
    assert.equal(await cells.count(), size);
  }
  await cells.nth(100).click();
  await page.getByLabel("Row 7, column 5: 0").waitFor();

  const closed = page.locator(".board .closed:not(.flag)");
  await closed.first().click({ button: "right" });
  await shows(page, "#status", "39 mines left");
  await closed.last().focus();
  await page.keyboard.press("f");
  await shows(page, "#status", "38 mines left");
  await page.reload();
  await shows(page, "#status", "38 mines left");
  await page.locator(".board .flag").first().press("f");
  await shows(page, "#status", "39 mines left");

  while (/left/.test(await page.locator("#status").textContent())) {
    const before = await closed.count();
    await closed.first().press("Enter");
    await eventually("a cell to open", async () => (await closed.count()) < before);
  }
  await shows(page, "#status", "Lost");
  assert.equal(await page.locator(".board :is(.mine, .flag)").count(), 40);
  assert.equal(await page.locator(".board .exploded").count(), 1);

  await press(page, "New game");
  await cells.first().click();
  await page.getByLabel("Row 1, column 1: 0").waitFor();
  await press(page, "Expert");
  await cells.last().click();
  await page.getByLabel("Row 16, column 30: 0").waitFor();
});

test("a lost game shows which flags were wrong, to the player and to a watcher", async (t) => {
  const server = await serve(t);
  const page = await beginGame(t, server);
  const admin = await open(t, `${server.url}/watch#token=${TOKEN}`);
  const label = (cell) => cell.getAttribute("aria-label");
  const [mines, safe] = [admin.locator(".hidden-mine"), admin.locator(".closed:not(.hidden-mine)")];
  const [right, fatal, wrong] = [
    await label(mines.first()),
    await label(mines.last()),
    await label(safe.first()),
  ];
  for (const cell of [right, wrong]) await page.getByLabel(cell).press("f");
  await shows(admin, ".clock", "38 mines left");
  await page.getByLabel(fatal).click();
  for (const view of [page, admin]) {
    await view.getByLabel(wrong.replace("closed", "wrongly flagged")).waitFor();
    await view.getByLabel(right.replace("closed", "flagged mine")).waitFor();
  }
});

test("the player is told when the organiser ends the game, and when the server restarts", async (t) => {
  const home = folder(t);
  const server = await serve(t, {}, home);
  const page = await beginGame(t, server, { expected: UNREACHABLE });
  await asAdmin(server, "end-round", { room: "r1" });
  await shows(page, "#status", "Ended by the organiser");
  assert.equal(await page.locator(FREE).count(), 0);

  await press(page, "New game");
  await firstMove(page);
  const viewer = await open(t, `${server.url}/watch#token=${TOKEN}`, { expected: UNREACHABLE });
  await shows(viewer, ".clock", "mines left");
  await server.stop("SIGKILL");
  await serve(t, { listen: new URL(server.url).host }, home);
  await Promise.all([
    shows(page, "#status", "the server restarted"),
    shows(viewer, ".overlay", "This match was interrupted"),
  ]);
  await press(page, "New game");
  await firstMove(page);
});

test("the player is told when time runs out", async (t) => {
  // The page asks for ten minutes a move.
  const before = (page) =>
    page.addInitScript(() => {
      const { send } = WebSocket.prototype;
      WebSocket.prototype.send = function (text) {
        send.call(this, text.replace('"turn_ticks":6000', '"turn_ticks":10'));
      };
    });
  const page = await open(t, `${(await serve(t)).url}/play/minesweeper`, { before });
  await press(page, "Expert");
  await page.locator(FREE).first().click();
  await shows(page, "#status", "Out of time");
});

test("a replay says why a board game ended", async (t) => {
  const server = await serve(t);
  const slow = { turn_ticks: 6000 };
  const leave = (player) => player.send({ type: "leave" });
  const end = async (player) =>
    asAdmin(server, "end-round", { room: (await player.until("start")).room });
  const page = await open(t, server.url);
  for (const [join, stop, title] of [
    [{ game: "minesweeper", options: { turn_ticks: 2 } }, () => {}, "Out of time"],
    [{ game: "minesweeper", options: slow }, leave, "The player left"],
    [{ game: "minesweeper", options: slow }, end, "Ended by the organiser"],
    [{ game: "tictactoe", options: slow, opponents: ["perfect"] }, leave, "wins by forfeit"],
    [{ game: "tictactoe", options: slow, opponents: ["perfect"] }, end, "Ended by the organiser"],
  ]) {
    const player = await bot(t, server, { name: "ada" }, join);
    const { match } = await player.until("start");
    await stop(player);
    await eventually(
      "the replay",
      async () => (await fetch(`${server.url}/api/matches/${match}/replay`)).ok,
    );
    await page.goto(`${server.url}/watch?replay=${match}`);
    await page.getByLabel("Position").press("End");
    await shows(page, ".overlay", title);
  }
});

test("the expert board fits a phone, and says so when it has to scroll", async (t) => {
  const viewport = { width: 360, height: 700 };
  const page = await open(t, `${(await serve(t)).url}/play/minesweeper`, { viewport });
  await press(page, "Expert");
  const last = page.locator(".board button").last();
  const { x, width } = await last.boundingBox();
  assert.ok(x + width <= viewport.width);
  assert.ok(await page.locator("#scroll-hint").isHidden());
  await last.click();
  await page.getByLabel("Row 30, column 16: 0").waitFor();
  await page.setViewportSize({ ...viewport, width: 300 });
  await page.locator("#scroll-hint").waitFor();
});

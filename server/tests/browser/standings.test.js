import assert from "node:assert/strict";
import { test } from "node:test";

import { hunting } from "./bot.js";
import {
  TOKEN,
  asAdmin,
  bot,
  crowd,
  deadlyWorld,
  eventually,
  open,
  press,
  serve,
  shows,
} from "./harness.js";

const names = (page) => page.locator(".standings .name").allTextContents();
const watch = (t, server) => open(t, `${server.url}/watch#token=${TOKEN}`);

test("rows stay put under the pointer, and sort again when it leaves", async (t) => {
  const server = await serve(t, deadlyWorld(t));
  // Only a kill of another account scores.
  const rich = await bot(t, server, { name: "rich", password: "correct horse" }, { game: "rogue" });
  await rich.until("tick");
  await crowd(t, server, 1);
  const poor = await bot(t, server, { name: "poor", password: "correct horse" }, { game: "rogue" });
  const page = await watch(t, server);
  const last = page.locator(".standings button", { hasText: "poor" });
  await last.hover();
  const [before, { x, y }] = [await names(page), await last.boundingBox()];
  assert.equal(before.at(-1), "poor");

  poor.onTick = hunting("rich");
  await eventually("poor to lead", async () => {
    await page.mouse.move(x + 10 + Math.random() * 50, y + 10);
    return (await last.locator(".lead-in").textContent()) === "1";
  });
  assert.deepEqual(await names(page), before);
  await page.mouse.click(x + 10, y + 10);
  await shows(page, ".portrait", /poor.*Rank 1 of 3 · [\d,]+ points/);
  await page.mouse.move(0, 0);
  await eventually("poor to be first", async () => (await names(page))[0] === "poor");
});

test("a player is found by name, and followed into the next round, where ties share a rank", async (t) => {
  const server = await serve(t, { ...deadlyWorld(t), pause: "1s" });
  await crowd(t, server, 12);
  await bot(t, server, { name: "elsewhere" }, { game: "rogue", room: "annex" });
  const page = await watch(t, server);
  await shows(page, "#room-count", "2 rooms");
  const search = page.getByLabel("Find a player");
  await search.fill("ELSE");
  await shows(page, ".panel", "No player in this room has that name");
  assert.deepEqual(await page.locator("#rooms .who").allTextContents(), ["~elsewhere"]);
  await search.fill("p12");
  assert.deepEqual(await names(page), ["~p12"]);
  await search.press("Enter");
  await shows(page, ".portrait", /~p12.*Rank 12 of 12/);
  await search.fill("");

  await asAdmin(server, "end-round");
  await shows(page, ".portrait", /~p12.*Rank 1 of 12/);
  assert.deepEqual(
    await page.locator(".standings .lead-in").allTextContents(),
    Array(12).fill("1"),
  );
});

test("the viewer goes with a followed player to another room", async (t) => {
  const server = await serve(t, deadlyWorld(t));
  const players = await crowd(t, server, 3);
  const page = await watch(t, server);
  await page.locator(".standings button", { hasText: "~p2" }).click();
  players[1].send({ type: "join", game: "rogue", room: "annex" });
  await shows(page, ".panel h1", "annex");
  await shows(page, ".portrait", "~p2");
});

test("a projector shows the leaders, wherever the list had been scrolled", async (t) => {
  const server = await serve(t, deadlyWorld(t));
  await crowd(t, server, 20);
  const page = await watch(t, server);
  await page.locator(".standings button").last().click();
  const scrolled = () => page.locator(".standings").evaluate((list) => list.scrollTop);
  assert.ok((await scrolled()) > 0);
  await press(page, "Projector");
  await eventually("the top of the list", async () => (await scrolled()) === 0);
});

test("a projector leaves the house bots for real players, and keeps up with quick matches", async (t) => {
  const server = await serve(t, { watch: "public", "house-bots": 4 });
  const page = await open(t, `${server.url}/watch?projector=1`);
  await shows(page, ".standings", "house/");
  await page.evaluate(() => {
    const seen = (window.seen = new Set());
    const note = () =>
      document.querySelectorAll("h1, .overlay h2").forEach((title) => seen.add(title.textContent));
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true });
  });

  const join = { game: "tictactoe" };
  const firstFree = ({ your_turn: isMine, view }) => {
    const cell = view.board.join("").indexOf(".");
    return isMine && { do: "mark", row: Math.floor(cell / 3), col: cell % 3 };
  };
  for (const name of ["ada", "bob"]) {
    const player = await bot(t, server, { name }, join, firstFree);
    player.socket.on(
      "message",
      (data) => JSON.parse(data).type === "end" && player.send({ type: "join", ...join }),
    );
  }
  await shows(page, ".standings", "~ada");
  await page.evaluate(() => window.seen.clear());
  const titles = await eventually("three matches", async () => {
    const seen = await page.evaluate(() => [...window.seen]);
    return seen.filter((title) => title.startsWith("Tic-tac-toe")).length >= 3 && seen;
  });
  assert.deepEqual(
    titles.filter((title) => /Rogue|Nobody/.test(title)),
    [],
  );
});

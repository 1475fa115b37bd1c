import assert from "node:assert/strict";
import { test } from "node:test";

import {
  TOKEN,
  asAdmin,
  bot,
  crowd,
  eventually,
  inspectedTile,
  open,
  press,
  serve,
  shows,
  start,
} from "./harness.js";

const FREE = ".board [aria-disabled=false]";

const marks = async (page) =>
  (await page.locator(".board button").allTextContents()).map((mark) => mark || ".").join("");
const count = (text, mark) => text.split(mark).length - 1;

test("a whole tic-tac-toe match, with the choice of mark, undo and the keyboard", async (t) => {
  const page = await open(t, `${(await serve(t)).url}/play/tictactoe`);
  await page.locator(FREE).first().waitFor();
  await press(page, "Play as O");
  await shows(page, "#status", "You are O");
  const opening = await marks(page);
  assert.equal(count(opening, "O"), 0);
  assert.ok(await page.locator("#undo").isDisabled());

  const target = opening[1] === "." ? 1 : 3;
  await page.locator(".board button").first().focus();
  await page.keyboard.press(target === 1 ? "ArrowRight" : "ArrowDown");
  await page.keyboard.press("Enter");
  await eventually("the mark", async () => (await marks(page))[target] === "O");
  assert.equal(count(await marks(page), "X"), count(opening, "X") + 1);
  // The server would answer this with a 400, which Chromium logs as an error.
  await page.locator(".board button").nth(target).click({ force: true });
  const played = await marks(page);
  await page.reload();
  await shows(page, "#status", "You are O");
  assert.equal(await marks(page), played);
  await press(page, "Undo");
  await eventually("the opening", async () => (await marks(page)) === opening);

  while (/Your move/.test(await page.locator("#status").textContent())) {
    const before = await marks(page);
    await page.locator(FREE).first().click();
    await eventually("an answer", async () => (await marks(page)) !== before);
  }
  await shows(page, "#status", /server wins|draw/);
  assert.equal(await page.locator(FREE).count(), 0);
  await press(page, "Undo");
  await shows(page, "#status", "Your move");
  await press(page, "New match");
  await eventually("a new board", async () => count(await marks(page), "O") === 0);
});

test("the front page's bot runs as it is copied, and is then listed there", async (t) => {
  const server = await serve(t);
  const page = await open(t, server.url, { javaScriptEnabled: false });
  const sample = start(t, "python3", [
    "-u",
    "-c",
    `import signal; signal.signal(2, signal.SIG_DFL)\n${await page.locator(".listing pre").textContent()}`,
  ]);
  assert.equal((await sample.lines.next()).value.trim(), "welcome");
  assert.equal((await sample.lines.next()).value.trim(), "start");

  const tiles = new Set();
  const viewer = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await eventually("it to walk", async () => tiles.add(await inspectedTile(viewer)).size > 1);
  await page.reload();
  await shows(page, ".game", "~ada");
});

test("no page is wider than a phone", async (t) => {
  const server = await serve(t, { watch: "public", "house-bots": 2 });
  const page = await open(t, server.url, { viewport: { width: 360, height: 700 } });
  const ready = {
    "": ".listing button",
    watch: ".portrait b",
    "play/tictactoe": FREE,
    "play/minesweeper": FREE,
    "play/rogue": "dialog",
  };
  for (const [path, selector] of Object.entries(ready)) {
    await page.goto(`${server.url}/${path}`);
    await page.locator(selector).first().waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, path);
  }
});

test("a phone shows every column of the database pages", async (t) => {
  const server = await serve(t, { pause: "1h" });
  const name = "a-student-with-a-very-long-name";
  const ada = await bot(t, server, { name, password: "correct horse" }, { game: "rogue" });
  await crowd(t, server, 1);
  await asAdmin(server, "end-round");
  const { match } = await ada.until("end");
  await eventually(
    "the result",
    async () => (await fetch(`${server.url}/api/matches/${match}`)).ok,
  );
  const page = await open(t, server.url, { viewport: { width: 360, height: 700 } });
  for (const path of ["", "/game/rogue", "/game/rogue/all", "/player/1", `/match/${match}`]) {
    await page.goto(`${server.url}/database${path}`);
    await shows(page, "main", name);
    const hidden = await page.$$eval("html, .scroll", (all) =>
      all.map((one) => one.scrollWidth - one.clientWidth),
    );
    assert.ok(hidden.length > 1 && hidden.every((pixels) => pixels === 0), `${path}: ${hidden}`);
  }
});

import assert from "node:assert/strict";
import { test } from "node:test";

import { TOKEN, eventually, inspectedTile, open, press, serve, shows, start } from "./harness.js";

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
  assert.equal(await page.locator(".board .mine").count(), 40);
  assert.equal(await page.locator(".board .exploded").count(), 1);

  await press(page, "New game");
  await cells.first().click();
  await page.getByLabel("Row 1, column 1: 0").waitFor();
  await press(page, "Expert");
  await cells.last().click();
  await page.getByLabel("Row 16, column 30: 0").waitFor();
});

test("rogue by keyboard, on a server that wants an account and a join code", async (t) => {
  const server = await serve(t, { guests: false, "join-code": "sesame" });
  const page = await open(t, `${server.url}/play/rogue`);
  await page.getByLabel("Name").fill("grace");
  await press(page, "Play");
  await shows(page, "dialog [role=alert]", /\w/);
  await page.getByLabel("Password").fill("correct horse");
  await page.getByLabel("Join code").fill("sesame");
  await press(page, "Play");

  await shows(page, ".portrait", "grace");
  const [began, keys] = [await inspectedTile(page), ["ArrowUp", "d", "ArrowDown", "a"]];
  await eventually("a step", async () => {
    await page.keyboard.press(keys[Math.floor(Math.random() * keys.length)]);
    return (await inspectedTile(page)) !== began;
  });
  await page.keyboard.press("q");
  await shows(page, "#hint", "no healing potion");
});

test("the front page's bot runs as it is copied, and is then listed there", async (t) => {
  const server = await serve(t);
  const page = await open(t, server.url, { javaScriptEnabled: false });
  const bot = start(t, "python3", [
    "-u",
    "-c",
    `import signal; signal.signal(2, signal.SIG_DFL)\n${await page.locator(".listing pre").textContent()}`,
  ]);
  assert.equal((await bot.lines.next()).value.trim(), "welcome");
  assert.equal((await bot.lines.next()).value.trim(), "start");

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

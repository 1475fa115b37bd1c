// The main paths in Firefox, over TLS through nginx. Playwright cannot drive the stock build, so
// these use Puppeteer, and share one browser and one server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { circling } from "./bot.js";
import {
  HOSTILE,
  PATIENCE_MS,
  TOKEN,
  bot,
  defer,
  eventually,
  folder,
  require,
  serve,
  tenhertz,
} from "./harness.js";
import { behindNginx, trust } from "./nginx.js";

const ROGUE = { game: "rogue" };
const FREE = ".board [aria-disabled=false]";
const MARKING_BOT = fileURLToPath(new URL("marking-bot.js", import.meta.url));

async function launchFirefox(t, authority) {
  const userDataDir = folder(t);
  trust(userDataDir, authority);
  const browser = await require("puppeteer-core").launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    userDataDir,
    defaultViewport: { width: 1100, height: 700 },
    timeout: 2 * PATIENCE_MS,
  });
  defer(t, () => browser.close());
  return browser;
}

/** Opens a page, with the means to use it. The test fails if it logs an error. */
async function open(t, browser, url) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => dialog.accept());
  defer(t, async () => {
    const logged = [...errors];
    await page.close();
    assert.deepEqual(logged, [], "the page logged errors");
  });
  await page.goto(url);
  const text = (selector) =>
    page.$$eval(selector, (all) => all.map((one) => one.textContent).join());
  return {
    page,
    text,
    shows: (selector, wanted) =>
      eventually(`${selector} to show ${wanted}`, async () =>
        (await text(selector)).includes(wanted),
      ),
    press: (label) => page.locator(`::-p-xpath(//button[text()="${label}"])`).click(),
  };
}

/** Waits until the map is drawn, in many colours. */
function mapIsDrawn(page) {
  return page.waitForFunction(
    () => {
      const map = document.querySelector("canvas.map");
      const pixels = map?.getContext("2d").getImageData(0, 0, map.width, map.height).data;
      return pixels && new Set(new Uint32Array(pixels.buffer)).size > 20;
    },
    { polling: 200 },
  );
}

test("Firefox", async (t) => {
  const server = await serve(t, { pause: "1s" });
  const { url: site, authority } = await behindNginx(t, server);
  const browser = await launchFirefox(t, authority);
  const ada = await bot(t, server, { name: "ada", password: "correct horse" }, ROGUE, circling);

  await t.test("the admin watches over wss, kicks a player and ends the round", async (t) => {
    const pest = await bot(t, server, { name: "pest" }, ROGUE);
    const { page, text, shows, press } = await open(t, browser, `${site}/watch#token=${TOKEN}`);
    await shows(".standings", "~pest");
    await mapIsDrawn(page);
    const clock = await text(".clock");
    await eventually("the clock to run", async () => (await text(".clock")) !== clock);
    await press("Admin");
    await page.locator('::-p-xpath(//tr[contains(., "~pest")]//button)').click();
    assert.equal((await pest.until("error")).code, "kicked");
    await press("End this round");
    await shows("#outcome", "has ended");
  });

  await t.test("a match's page leads to its replay, which seeks and steps", async (t) => {
    const { match } = await ada.until("end");
    await eventually(
      "the replay",
      async () => (await fetch(`${server.url}/api/matches/${match}/replay`)).ok,
    );
    const { page, shows } = await open(t, browser, `${site}/database/match/${match}`);
    await Promise.all([page.waitForNavigation(), page.click('a[href*="watch?replay="]')]);
    await shows(".standings", "ada");
    await mapIsDrawn(page);
    await page.click("input[type=range]");
    await page.keyboard.press("End");
    await shows(".overlay", "ada wins");
    await page.keyboard.press("Home");
    await page.keyboard.press(".");
    await shows(".readout", "tick 1");
  });

  await t.test("tic-tac-toe is played", async (t) => {
    const { page, shows } = await open(t, browser, `${site}/play/tictactoe`);
    await page.locator(FREE).click();
    await shows(".board", "X");
    await shows(".board", "O");
  });

  await t.test("Minesweeper is played", async (t) => {
    const { page, shows, press } = await open(t, browser, `${site}/play/minesweeper`);
    await press("Intermediate");
    await page.locator(FREE).click();
    await page.waitForSelector('[aria-label="Row 1, column 1: 0"]');
    await page.locator(".board .closed").click({ button: "right" });
    await shows("#status", "39 mines left");
  });

  await t.test("rogue is played", async (t) => {
    const { page, text, shows, press } = await open(t, browser, `${site}/play/rogue`);
    await page.locator("input[name=name]").fill("grace");
    await press("Play");
    await shows(".portrait", "~grace");
    const tile = async () => (await text(".portrait small")).match(/at (\d+, \d+)/)[1];
    const [began, keys] = [await tile(), ["w", "a", "s", "d"]];
    await eventually("a step", async () => {
      await page.keyboard.press(keys[Math.floor(Math.random() * keys.length)]);
      return (await tile()) !== began;
    });
  });

  await t.test("the agent's page shows a bot's actions and output", async (t) => {
    const flags = ["--listen", "127.0.0.1:0", "--url", server.url];
    const agent = await tenhertz(t, [
      "agent",
      ...flags,
      "--",
      process.execPath,
      MARKING_BOT,
      HOSTILE,
    ]);
    const { page, shows } = await open(t, browser, `${agent.url}/StartAgent`);
    await shows("#output", HOSTILE);
    await shows("#actions", "not_carried");
    await mapIsDrawn(page);
  });
});

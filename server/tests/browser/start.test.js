// A student who has only the server's address reads the rules, downloads a starter and is ranked.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { defer, eventually, folder, open, serve, shows } from "./harness.js";
import { behindNginx, chromiumTrusting } from "./nginx.js";

const PASSWORD = "correct horse #1";
const CODE = "open-sesame";

const follow = (scope, name) => scope.getByRole("link", { name, exact: true }).first().click();

/** Downloads the starter that `page` offers, and unpacks it as the page says to on Linux. */
async function download(t, page) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: /^Download/ }).click(),
  ]);
  const home = folder(t);
  await file.saveAs(join(home, "Downloads", file.suggestedFilename()));
  const commands = await page
    .locator(".systems section:has-text('Linux') pre")
    .first()
    .textContent();
  const script = commands.replace("nano", "realpath");
  const output = execFileSync("bash", ["-ec", script], { env: { ...process.env, HOME: home } });
  return output.toString().trim().split("\n").at(-1);
}

async function register(page, name, code) {
  const [form] = await Promise.all([
    page.context().waitForEvent("page"),
    follow(page, "Create an account"),
  ]);
  await form.locator("[name=login]").fill(name);
  await form.locator("[name=password]").fill(PASSWORD);
  if (code) await form.locator("[name=code]").fill(code);
  await form.locator("main button").click();
  await shows(form, ".notice.good", name);
  await form.close();
}

/** Runs the command that `page` gives for Linux, in the folder of the file `settings`. */
async function run(t, page, settings, trusted) {
  const [program, ...args] = (await page.locator(".run pre").last().textContent()).split(" ");
  const env = { PATH: process.env.PATH, ...trusted };
  const bot = spawn(program, args, { cwd: join(settings, ".."), env, stdio: "pipe" });
  const exited = once(bot, "exit");
  defer(t, () => (bot.kill(), exited));
  let said = "";
  bot.stderr.on("data", (text) => (said += text));
  await eventually("the bot to say something", () => said.includes("\n"));
  return said;
}

/** The whole way, from `/` to the leaderboard. */
async function getRanked(t, site, { game, language }, { code, browser, trusted } = {}) {
  const page = await open(t, `${site}/`, { browser });
  await follow(page.locator(".game", { hasText: game }), "Read the rules");
  await shows(page, "h1", game);
  await page.goBack();
  await follow(page, "Start a bot");
  await follow(page.getByRole("navigation", { name: "Game" }), game);
  await follow(page.getByRole("navigation", { name: "Language" }), language);
  await shows(page, "#address", `${site}, is in the file`);

  const settings = await download(t, page);
  const untouched = await run(t, page, settings, trusted);
  assert.match(untouched, code ? /^error: .*join code.*tenhertz\.env/ : /^signed in .* as ~/);

  const name = `${language}-student`;
  await register(page, name, code);
  const filledIn = readFileSync(settings, "utf8")
    .replace("TENHERTZ_NAME=", `$&${name}`)
    .replace("TENHERTZ_PASSWORD=", `$&${PASSWORD}`);
  writeFileSync(settings, filledIn);
  assert.ok((await run(t, page, settings, trusted)).startsWith(`signed in to ${site} as ${name}`));

  await follow(page.locator("main"), "My bots");
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in" }).click();
  await shows(page, "#bots tr:has(.badge.good)", name);

  await page.goto(`${site}/start?game=${game.toLowerCase()}`);
  await follow(page.locator("main"), "leaderboard");
  await eventually("a rank", async () => {
    await page.reload();
    return page.locator("tr", { hasText: name }).locator(".rank", { hasText: /\d/ }).count();
  });
}

const FLAGS = { round: "2s", pause: "200ms", "house-bots": 1 };

test("a student gets ranked on an open server", async (t) => {
  const server = await serve(t, FLAGS);
  await getRanked(t, server.url, { game: "Rogue", language: "Python" });
  await getRanked(t, server.url, { game: "Minesweeper", language: "JavaScript" });
});

test("a student gets ranked behind nginx, under a sub-path, with a join code", async (t) => {
  const server = await serve(t, { ...FLAGS, "join-code": CODE });
  const { url, authority } = await behindNginx(t, server);
  const browser = await chromiumTrusting(t, authority);
  const trusted = { SSL_CERT_FILE: authority, NODE_EXTRA_CA_CERTS: authority };
  const how = { code: CODE, browser, trusted };
  await getRanked(t, url, { game: "Minesweeper", language: "Python" }, how);
  await getRanked(t, url, { game: "Rogue", language: "JavaScript" }, how);
});

test("the page says what to correct when a proxy hides the address, and fits a phone", async (t) => {
  const server = await serve(t);
  const page = await open(t, `${server.url}/start?game=minesweeper&language=javascript`, {
    extraHTTPHeaders: { "x-forwarded-prefix": "/wrong" },
    viewport: { width: 360, height: 700 },
  });
  await shows(page, "#address.bad", `TENHERTZ_URL=${server.url}/`);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

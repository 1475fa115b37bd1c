// Real servers, a real browser and small bots. Whatever a test starts here ends with that test.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

import { Bot } from "./bot.js";

export const require = createRequire(new URL("../../../.ci/node/", import.meta.url));

export const TOKEN = "the-admins-tökén";
export const PATIENCE_MS = 60_000;
/** What would run, or at least log an error, if a page took it for markup. */
export const HOSTILE = `<img src=x onerror="alert(1)"><script>alert(1)</script>`;

export function launchChromium(options = {}) {
  return require("playwright-core").chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--disable-gpu", "--disable-quic"],
    ...options,
  });
}

let sharedBrowser;
after(async () => (await sharedBrowser)?.close());

const cleanups = new WeakMap();

/** Undoes things last first, so that a page is closed before its server, and all even if one fails. */
export function defer(t, cleanup) {
  if (!cleanups.has(t)) {
    cleanups.set(t, []);
    t.after(async () => {
      const failures = [];
      for (const step of cleanups.get(t))
        await (async () => step())().catch((error) => failures.push(error));
      if (failures.length > 0) throw failures[0];
    });
  }
  cleanups.get(t).unshift(cleanup);
}

export function folder(t) {
  const path = mkdtempSync(join(tmpdir(), "tenhertz-"));
  defer(t, () => rmSync(path, { recursive: true, force: true }));
  return path;
}

export function start(t, program, args, cwd) {
  const child = spawn(program, args, {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, RUST_LOG: "warn" },
  });
  const exited = once(child, "exit");
  const stop = (signal = "SIGINT") => (child.kill(signal), exited);
  defer(t, stop);
  return { stop, lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
}

/** Starts a `tenhertz` command that serves pages. */
export async function tenhertz(t, args, cwd = folder(t)) {
  const command = start(t, process.env.TENHERTZ, args, cwd);
  const { value: line = "" } = await command.lines.next();
  assert.match(line, / http:\S+$/);
  return { ...command, url: line.split(" ").at(-1) };
}

export async function serve(t, flags = {}, cwd = undefined) {
  const all = {
    listen: "127.0.0.1:0",
    "admin-token": TOKEN,
    "house-bots": 0,
    "max-load": 100,
    seed: 1,
    ...flags,
  };
  const args = Object.entries(all).flatMap(([flag, value]) => [`--${flag}`, String(value)]);
  return tenhertz(t, args, cwd);
}

/** Flags for a world of four tiles and no monsters, in which one blow of a fist kills. */
export function deadlyWorld(t) {
  const world = folder(t);
  const items = JSON.parse(readFileSync(new URL("../../../resources/items.json", import.meta.url)));
  Object.assign(items.fists, { plus: 10_000, range: 15 });
  writeFileSync(join(world, "items.json"), JSON.stringify(items));
  writeFileSync(join(world, "map.txt"), "[legend]\n: = cobbles town\n[map]\n::\n::\n");
  return { world };
}

export async function asAdmin(server, route, body = {}) {
  const authorization = `Bearer ${Buffer.from(TOKEN).toString("latin1")}`;
  const response = await fetch(`${server.url}/api/admin/${route}`, {
    headers: { authorization },
    ...(route === "players" ? {} : { method: "POST", body: JSON.stringify(body) }),
  });
  assert.equal(response.status, 200);
  return response.json();
}

/** Guests called `p1`, `p2` and so on, who join one after another and stand still. */
export async function crowd(t, server, size, join = { game: "rogue" }) {
  const players = [];
  for (let number = 1; number <= size; number++) {
    players.push(await bot(t, server, { name: `p${number}` }, join));
    await players.at(-1).until("tick");
  }
  return players;
}

export async function bot(t, server, hello, join, onTick) {
  const player = await Bot.connect(
    `${server.url.replace("http", "ws")}/api/client`,
    hello,
    join,
    onTick,
  );
  defer(t, () => player.close());
  return player;
}

/**
 * Opens a page. The test fails if it logs an error, but for those that match `expected`, or if it
 * requests a URL with a token in it. `before` is given the page before it loads.
 */
export async function open(t, url, { expected = /^$/, browser, before, ...options } = {}) {
  browser ??= await (sharedBrowser ??= launchChromium());
  const context = await browser.newContext({ viewport: { width: 1100, height: 700 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors = [];
  page.on(
    "console",
    (message) =>
      message.type() === "error" && errors.push(`${message.text()} at ${message.location().url}`),
  );
  const checkUrl = (target) =>
    /^[^#]*token=/.test(target.url()) && errors.push(`a token in ${target.url()}`);
  page.on("request", checkUrl).on("websocket", checkUrl);
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on(
    "dialog",
    (dialog) => (dialog.type() !== "alert" || errors.push(dialog.message()), dialog.accept()),
  );
  defer(t, async () => {
    const unexpected = errors.filter((error) => !expected.test(error));
    await context.close();
    assert.deepEqual(unexpected, [], "the page logged errors");
  });
  await before?.(page);
  await page.goto(url);
  return page;
}

/** What Chromium itself logs for each attempt that finds nobody listening. */
export const UNREACHABLE = /net::ERR_(CONNECTION_|EMPTY_RESPONSE|FAILED)/;

/** Waits until the element shows `text`. */
export function shows(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor();
}

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/** Asks until the answer is truthy, and returns it. */
export async function eventually(what, ask) {
  for (const began = Date.now(); Date.now() - began < PATIENCE_MS;) {
    const answer = await ask();
    if (answer) return answer;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  assert.fail(`gave up waiting for ${what}`);
}

/** The tile of the creature being inspected, as "x, y". */
export async function inspectedTile(page) {
  return (await page.locator(".portrait small").textContent()).match(/at (\d+, \d+)/)[1];
}

/** Waits until the map has a pixel of this colour, give or take the rounding of a blend. */
export function mapShows(page, [red, green, blue]) {
  const count = ([r, g, b]) => {
    const map = document.querySelector("canvas.map");
    if (!map) return false;
    const pen = new OffscreenCanvas(map.width, map.height).getContext("2d");
    pen.drawImage(map, 0, 0);
    const { data } = pen.getImageData(0, 0, map.width, map.height);
    for (let at = 0; at < data.length; at += 4) {
      if (Math.hypot(data[at] - r, data[at + 1] - g, data[at + 2] - b) < 4) return true;
    }
    return false;
  };
  return eventually("a colour on the map", () => page.evaluate(count, [red, green, blue]));
}

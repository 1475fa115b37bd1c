// An author's own page, and the live view of their bot.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { circling } from "./bot.js";
import { HOSTILE, asAdmin, bot, defer, mapShows, open, press, serve, shows } from "./harness.js";
import { behindNginx } from "./nginx.js";

const ADA = { name: "ada", password: "correct horse" };
const REFUSED = /status of 403/;

async function fillIn(page, { name, password }, button) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await press(page, button);
}

function follow(page, name) {
  return page.getByRole("link", { name, exact: true }).first().click();
}

test("an author behind a proxy creates an account, and watches a bot in each game", async (t) => {
  const server = await serve(t);
  const { url } = await behindNginx(t, server);
  const page = await open(t, `${url}/watch`, { expected: REFUSED, ignoreHTTPSErrors: true });
  await shows(page, ".overlay", "My bots shows your own bot");
  await follow(page, "Create account");
  await fillIn(page, ADA, "Create account");
  await follow(page, "sign in");
  await fillIn(page, { ...ADA, name: "adda" }, "Sign in");
  await shows(page, "[role=alert]", "no account has that name");
  await fillIn(page, ADA, "Sign in");
  await shows(page, "#bots", "not connected");
  const [{ path, httpOnly, secure }] = await page.context().cookies();
  assert.deepEqual({ path, httpOnly, secure }, { path: "/arena", httpOnly: true, secure: true });

  const player = await bot(t, server, { ...ADA, bot: "v2" }, { game: "rogue" });
  player.onTick = (tick) => {
    const { x, y } = tick.view.you;
    const marks = [{ x: x + 2, y: y + 2, color: "#0102fe" }];
    player.send({ type: "debug", text: HOSTILE, marks });
    return circling(tick);
  };
  await shows(page, "#bots", /ada\/v2\s+connected\s+rogue.*ms\s+\d+ of [1-9]/s);
  await follow(page, "Watch ada/v2");
  await shows(page, ".note", HOSTILE);
  await mapShows(page, [1, 2, 254]);

  player.onTick = () => undefined;
  const options = { turn_ticks: 6000 };
  for (const [title, join] of [
    ["Minesweeper", { game: "minesweeper", options }],
    ["Tic-tac-toe", { game: "tictactoe", options, opponents: ["random"] }],
  ]) {
    player.send({ type: "leave" });
    player.send({ type: "join", ...join });
    await shows(page, ".panel h1", title);
  }
  await asAdmin(server, "end-round", { room: (await asAdmin(server, "players")).players[0].room });
  await page.locator(".overlay .result").waitFor();

  await follow(page, "My bots");
  await shows(page, "#ranks", "Tic-tac-toe");
  await follow(page, "Replay");
  await page.locator("#transport").waitFor();
});

test("an author changes the password, signs out, and can watch no more", async (t) => {
  const server = await serve(t);
  const player = await bot(t, server, ADA, { game: "rogue" });
  const page = await open(t, `${server.url}/me`, { viewport: { width: 360, height: 700 } });
  await fillIn(page, ADA, "Sign in");
  await page.getByLabel("Old password").fill(ADA.password);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  for (const field of await page.getByLabel("New password").all()) await field.fill("battery");
  await press(page, "Change password");
  await shows(page, "[role=status]", "Your password has changed");
  assert.equal((await player.until("error")).code, "kicked");

  await press(page, "Sign out");
  await shows(page, "[role=status]", "You have signed out");
  assert.deepEqual(await page.context().cookies(), []);
  await page.goto(`${server.url}/watch?bot=ada`);
  await shows(page, ".overlay", "You are not signed in");
});

test("a page on another port is sent the cookie, and still cannot use it", async (t) => {
  const server = await serve(t);
  await bot(t, server, ADA, { game: "rogue" });
  const page = await open(t, `${server.url}/me`, { expected: REFUSED });
  await fillIn(page, ADA, "Sign in");
  await shows(page, "#bots", "ada");

  const form = `<form method=post action="${server.url}/me"><button name=action value=sign_out>Go`;
  const other = createServer((_, reply) => reply.setHeader("content-type", "text/html").end(form));
  await once(other.listen(0, "127.0.0.1"), "listening");
  defer(t, () => other.close());
  await page.goto(`http://127.0.0.1:${other.address().port}/`);
  const first = await page.evaluate(
    (url) => new Promise((done) => (new WebSocket(url).onmessage = ({ data }) => done(data))),
    `${server.url.replace("http", "ws")}/api/browser?bot=ada`,
  );
  assert.match(JSON.parse(first).message, /another site/);
  await press(page, "Go");
  await shows(page, "[role=alert]", "another site");
  await shows(page, "main", "Signed in as ada");
});

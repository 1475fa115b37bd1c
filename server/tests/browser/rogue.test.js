import assert from "node:assert/strict";
import { test } from "node:test";

import { hunting } from "./bot.js";
import {
  UNREACHABLE,
  asAdmin,
  bot,
  crowd,
  deadlyWorld,
  eventually,
  inspectedTile,
  open,
  press,
  serve,
  shows,
} from "./harness.js";

const ROGUE = { game: "rogue" };

async function signIn(page, name, password = "") {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await press(page, "Play");
}

const playerNames = async (server) =>
  (await asAdmin(server, "players")).players.map(({ name }) => name);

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

test("signing in with a bot's account leaves the bot playing, and signing out gives up the seat", async (t) => {
  const server = await serve(t);
  const ada = await bot(t, server, { name: "ada", password: "correct horse" }, ROGUE);
  const page = await open(t, `${server.url}/play/rogue`);
  await signIn(page, "ada", "correct horse");
  await shows(page, ".portrait", "ada/by-hand");
  assert.deepEqual(await playerNames(server), ["ada", "ada/by-hand"]);
  assert.equal(ada.socket.readyState, ada.socket.OPEN);

  await press(page, "Sign out");
  await eventually("the seat to be free", async () => {
    const { rooms } = await (await fetch(`${server.url}/api/rooms`)).json();
    return rooms[0].players.length === 1;
  });
  await page.reload();
  await signIn(page, "bob");
  await shows(page, "header.site", "~bob");
});

test("the dialog shows a rate limit or an absent server, and tries a password only once", async (t) => {
  const server = await serve(t, { "password-attempts": 2 });
  await bot(t, server, { name: "ada", password: "correct horse" }, ROGUE);
  const page = await open(t, `${server.url}/play/rogue`, { expected: UNREACHABLE });
  for (const problem of ["Wrong password", "Wrong password", "Too many wrong passwords"]) {
    await signIn(page, "ada", "wrong horse");
    await shows(page, "dialog [role=alert]", problem);
    assert.equal(await page.locator("#lamp").getAttribute("data-state"), "closed");
  }
  await server.stop("SIGKILL");
  await signIn(page, "bob");
  await shows(page, "dialog [role=alert]", "cannot be reached");
});

test("the result has your own place, and the pause a countdown, even after a reload", async (t) => {
  const server = await serve(t, { ...deadlyWorld(t), pause: "1h" });
  await crowd(t, server, 10);
  const page = await open(t, `${server.url}/play/rogue`);
  await signIn(page, "grace");
  await shows(page, ".portrait", "~grace");
  await asAdmin(server, "end-round");
  await shows(page, ".result .own", /^11~grace/);
  await shows(page, "#state", /next round starts in \d+:\d\d/);
  await page.reload();
  await shows(page, ".overlay", "Between rounds");
  await shows(page, "#state", /next round starts in \d+:\d\d/);
});

test("the page says that you are dead, and no longer once you are back", async (t) => {
  const server = await serve(t, deadlyWorld(t));
  const killer = await bot(t, server, { name: "killer" }, ROGUE, hunting("~grace"));
  const page = await open(t, `${server.url}/play/rogue`);
  await signIn(page, "grace");
  await shows(page, "#state", "You are dead");
  killer.onTick = () => undefined;
  await page.keyboard.press("ArrowUp");
  await shows(page, ".portrait", "250 / 250");
  assert.doesNotMatch(await page.locator(".controls").innerText(), /dead/);
});

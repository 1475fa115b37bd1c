import assert from "node:assert/strict";
import { test } from "node:test";

import { TOKEN, bot, deadlyWorld, mapShows, open, press, serve, shows } from "./harness.js";

const SHRINES = { game: "rogue", options: { rules: "shrines" } };
const STEPS = { north: [0, -1], south: [0, 1], east: [1, 0], west: [-1, 0] };
/** Colours that only the pictures of a shrine and of a pile have. */
const [SHRINE_STONE, COIN] = [
  [0x5a, 0x5f, 0xa8],
  [0xff, 0xcc, 0x33],
];

/** Guests called `p1`, `p2` and so on, who wait for a match. One with eight players starts soonest. */
function queue(t, server, size) {
  const names = Array.from({ length: size }, (_, index) => `p${index + 1}`);
  return Promise.all(names.map((name) => bot(t, server, { name }, SHRINES)));
}

/** The first step of a shortest walk from `you` to a tile that `isGoal`. None if it is there. */
function stepTowards(map, you, isGoal) {
  const queue = new Map([[`${you.x},${you.y}`, { x: you.x, y: you.y }]]);
  for (const { x, y, dir } of queue.values()) {
    if (isGoal({ x, y })) return dir && { do: "step", dir };
    for (const [way, [dx, dy]] of Object.entries(STEPS)) {
      const next = { x: x + dx, y: y + dy, dir: dir ?? way };
      const key = `${next.x},${next.y}`;
      if (tileAt(map, next)?.walkable && !queue.has(key)) queue.set(key, next);
    }
  }
  return undefined;
}

const tileAt = (map, { x, y }) => map.legend[map.rows[y]?.[x]];
const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

/** Walks up to the nearest living creature that `isPrey`, and attacks it. */
function chase(map, { you, creatures }, isPrey) {
  const prey = creatures.filter((one) => one.hp > 0 && isPrey(one));
  const beside = (tile) => prey.find((one) => distance(one, tile) <= 1);
  return beside(you) ? { do: "attack", target: beside(you).id } : stepTowards(map, you, beside);
}

test("a watcher sees a load earned, dropped, taken and banked", async (t) => {
  const server = await serve(t, deadlyWorld(t));
  const [victim, raider] = await queue(t, server, 8);
  const { setup } = await raider.until("start");
  const map = await (await fetch(server.url + setup.map)).json();
  const page = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await mapShows(page, SHRINE_STONE);

  victim.onTick = ({ view }) => !view.you.load && chase(map, view, (one) => !one.name);
  await shows(page, ".standings button:has(.pending)", /~p1\+\d/);
  victim.onTick = () => undefined;
  await page.locator(".standings button", { hasText: "~p1" }).click();
  await shows(page, ".portrait", /~p1.*Carries [1-9]/);

  raider.onTick = ({ view }) => !view.piles && chase(map, view, (one) => one.load);
  await shows(page, ".feed", /~p1 dropped \d/);
  await shows(page, ".portrait", "Carries 0 points");
  await mapShows(page, COIN);
  raider.onTick = ({ view: { you, piles } }) =>
    piles && stepTowards(map, you, (tile) => distance(tile, piles[0]) === 0);
  await shows(page, ".feed", /~p2 took a pile of \d/);

  await page.locator(".standings button", { hasText: "~p2" }).click();
  raider.onTick = ({ view }) => stepTowards(map, view.you, (tile) => tileAt(map, tile).shrine);
  await page.getByRole("progressbar", { name: "Banking" }).waitFor();
  await shows(page, ".feed", /~p2 banked \d/);
  assert.equal(await page.locator(".standings .pending").count(), 0);
});

test("playing by hand, the menu chooses the rule set, and a reload keeps it", async (t) => {
  const server = await serve(t);
  const page = await open(t, `${server.url}/play/rogue`);
  await page.getByLabel("Name").fill("grace");
  await press(page, "Play");
  await shows(page, ".panel h1", "Rogue");

  await page.getByLabel("Rule set").selectOption("Shrines");
  await shows(page, "#state", "Waiting for players: 1 of 4");
  await queue(t, server, 7);
  await shows(page, ".portrait", /~grace.*Carries 0 points/);
  await page.reload();
  await shows(page, ".panel h1", "Shrines");

  await page.getByLabel("Rule set").selectOption("Classic");
  await shows(page, ".panel h1", "Rogue");
});

import assert from "node:assert/strict";
import { test } from "node:test";

import { Banker } from "../../../resources/starters/javascript/shrines.js";
import { hunting } from "./bot.js";
import { TOKEN, bot, deadlyWorld, mapShows, open, press, serve, shows } from "./harness.js";

const SHRINES = { game: "rogue", options: { rules: "shrines" } };
/** Colours that only the pictures of a shrine and of a pile have. */
const [SHRINE_STONE, COIN_SHADOW] = [
  [0x5a, 0x5f, 0xa8],
  [0xc2, 0x91, 0x2a],
];

/** Guests called `p1`, `p2` and so on, who wait for a match. One with eight players starts soonest. */
function queue(t, server, size) {
  const names = Array.from({ length: size }, (_, index) => `p${index + 1}`);
  return Promise.all(names.map((name) => bot(t, server, { name }, SHRINES)));
}

/** Strikes at each monster in turn, until it has a load. */
function earning({ tick, view: { you, creatures } }) {
  const distance = ({ x, y }) => Math.abs(x - you.x) + Math.abs(y - you.y);
  const near = creatures.filter((one) => !one.name && distance(one) <= 15);
  return !you.load && { do: "attack", target: near[tick % near.length].id };
}

/** Walks across the town to the first pile. */
function fetching({ view: { you, piles: [pile] = [] } }) {
  if (!pile) return undefined;
  const [across, down] = [pile.x > you.x ? "east" : "west", pile.y > you.y ? "south" : "north"];
  return { do: "step", dir: pile.x === you.x ? down : across };
}

class Eager extends Banker {
  shouldBank = () => true;
}

test("a watcher sees a load earned, dropped, taken and banked", async (t) => {
  const server = await serve(t, deadlyWorld(t));
  const [victim, raider] = await queue(t, server, 8);
  const { setup } = await raider.until("start");
  const page = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await mapShows(page, SHRINE_STONE);

  victim.onTick = earning;
  await shows(page, ".standings button:has(.pending)", /~p1\+\d/);
  victim.onTick = () => undefined;
  await page.locator(".standings button", { hasText: "~p1" }).click();
  await shows(page, ".portrait", /~p1.*Carries [1-9]/);

  raider.onTick = hunting("~p1");
  await shows(page, ".feed", /~p1 dropped \d/);
  await shows(page, ".portrait", "Carries 0 points");
  await mapShows(page, COIN_SHADOW);
  raider.onTick = fetching;
  await shows(page, ".feed", /~p2 took a pile of \d/);

  const banker = new Eager({ setup, map: await (await fetch(server.url + setup.map)).json() });
  await page.locator(".standings button", { hasText: "~p2" }).click();
  raider.onTick = ({ view }) => banker.act(view);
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

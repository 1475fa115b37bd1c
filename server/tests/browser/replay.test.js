import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";

import { circling, hunting } from "./bot.js";
import {
  HOSTILE,
  bot,
  deadlyWorld,
  eventually,
  folder,
  inspectedTile,
  mapShows,
  open,
  press,
  serve,
  shows,
  tenhertz,
} from "./harness.js";

/** Plays a short round, and notes where the player stood on each tick. */
async function playRound(t) {
  const server = await serve(t, { pace: "lockstep", round: "25s" });
  const tiles = new Map();
  const onTick = (tick) => (
    tiles.set(tick.tick, `${tick.view.you.x}, ${tick.view.you.y}`),
    circling(tick)
  );
  const ada = await bot(
    t,
    server,
    { name: "ada", password: "correct horse" },
    { game: "rogue" },
    onTick,
  );
  const { match } = await ada.until("end");
  ada.close();
  const file = await eventually("the replay", async () => {
    const response = await fetch(`${server.url}/api/matches/${match}/replay`);
    return response.ok && Buffer.from(await response.arrayBuffer());
  });
  return { server, match, tiles, file };
}

const shownTick = async (page) =>
  Number((await page.locator(".readout").textContent()).split(" ")[1]);

test("a replay, from its match page, seeks, steps and speeds to what the player saw", async (t) => {
  const { server, match, tiles } = await playRound(t);
  const page = await open(t, `${server.url}/database/match/${match}`);
  await page.locator('a[href*="watch?replay="]').click();
  await shows(page, ".standings", "ada");

  const agrees = async () => {
    const tick = await shownTick(page);
    await eventually(
      `the tile of tick ${tick}`,
      async () => (await inspectedTile(page)) === tiles.get(tick),
    );
    return tick;
  };
  for (const position of ["230", "17", "142"]) {
    await page.getByLabel("Position").fill(position);
    const tick = await agrees();
    await press(page, "Step forward");
    assert.equal(await agrees(), tick + 1);
    await press(page, "Step back");
    await page.keyboard.press(",");
    assert.equal(await agrees(), tick - 1);
  }
  await page.getByLabel("Speed").selectOption("16");
  await press(page, "Play");
  await shows(page, ".overlay", "ada");
  await press(page, "Step back");
  await page.locator(".overlay .card").waitFor({ state: "detached" });
});

test("a replay file's names stay text, and a broken file says what is wrong with it", async (t) => {
  const { server, match, file } = await playRound(t);
  const text = gunzipSync(file).toString();
  const path = join(folder(t), "hostile.replay");
  writeFileSync(path, gzipSync(text.replaceAll('"ada"', JSON.stringify(HOSTILE))));
  const viewer = await tenhertz(t, ["replay", path]);
  const page = await open(t, new URL("/watch", viewer.url).href);
  await shows(page, ".standings", HOSTILE);
  assert.equal(page.url(), viewer.url);
  assert.equal(await page.getByRole("link", { name: "Watch" }).count(), 0);
  await shows(page, ".portrait", HOSTILE);
  await page.getByLabel("Position").press("End");
  await shows(page, ".overlay", HOSTILE);

  const lines = text.trimEnd().split("\n");
  for (const [body, complaint] of [
    [file.subarray(0, file.length / 2), "truncated"],
    [gzipSync(lines.slice(0, -1).join("\n")), "truncated"],
    [gzipSync([lines[0], "{"].join("\n")), "corrupt"],
    [gzipSync(text.replace('"format":1', '"format":99')), "newer"],
    [gzipSync("[]"), "not a replay"],
  ]) {
    await page.route("**/replay", (route) => route.fulfill({ body }), { times: 1 });
    await page.goto(`${server.url}/watch?replay=${match}`);
    await shows(page, ".overlay", complaint);
  }
});

test("a replay jumps to a death, remembers it after a long seek, and keeps its keys", async (t) => {
  const server = await serve(t, {
    ...deadlyWorld(t),
    pace: "lockstep",
    round: "40s",
    "max-messages-per-second": 10_000,
  });
  const wait = { do: "wait" };
  let diedOn;
  const victim = await bot(t, server, { name: "victim" }, { game: "rogue" });
  await victim.until("tick");
  const killer = await bot(
    t,
    server,
    { name: "killer" },
    { game: "rogue" },
    (tick) => (!diedOn && hunting("~victim")(tick)) || wait,
  );
  victim.onTick = ({ tick, view }) => ((diedOn ??= view.you.hp === 0 ? tick : undefined), wait);
  victim.send({ type: "act", action: wait });
  const { match } = await killer.until("end");
  for (const player of [victim, killer]) player.close();
  await eventually(
    "the replay",
    async () => (await fetch(`${server.url}/api/matches/${match}/replay`)).ok,
  );

  const page = await open(t, `${server.url}/watch?replay=${match}`);
  await page
    .getByLabel("Jump to a death")
    .selectOption({ label: `Tick ${diedOn}: ~victim, by ~killer` });
  assert.equal(await shownTick(page), diedOn);
  await shows(page, ".portrait", /~victim.*dead/);
  const slider = page.getByLabel("Position");
  await slider.fill(String(diedOn + 250));
  await shows(page, ".portrait", "250 / 250");
  await shows(page, ".death", "Killed by ~killer");
  await slider.fill(String(diedOn - 1));
  await page.locator(".death b").waitFor({ state: "detached" });

  await slider.click();
  const clicked = await shownTick(page);
  await page.keyboard.press(".");
  assert.equal(await shownTick(page), clicked + 1);
});

test("an offline replay shows the chosen bot's note of the tick on show", async (t) => {
  const replays = folder(t);
  const script = fileURLToPath(new URL("noting-bot.js", import.meta.url));
  const bots = ["first", "second"].map((word) => `"${process.execPath}" "${script}" ${word}`);
  const flags = ["--games=1", "--options=round_ticks=150", "--deadline=0", "--start-timeout=0"];
  execFileSync(process.env.TENHERTZ, ["match", "rogue", ...bots, ...flags, "--replays", replays]);
  const viewer = await tenhertz(t, ["replay", join(replays, readdirSync(replays)[0])]);
  const page = await open(t, viewer.url);

  const slider = page.getByLabel("Position");
  for (const [name, word] of [
    [/noting-bot-2/, "second"],
    [/noting-bot(?!-2)/, "first"],
  ]) {
    await slider.fill("135");
    await page.locator(".standings").getByText(name).click();
    await shows(page, ".note", new RegExp(`^${word} since 130$`));
    await slider.fill("19");
    await shows(page, ".note", new RegExp(`^${word} since 10$`));
    await press(page, "Step forward");
    await shows(page, ".note", new RegExp(`^${word} since 20$`));
    await mapShows(page, [1, 2, 254]);
    await slider.fill("9");
    await page.locator(".note").waitFor({ state: "hidden" });
  }
});

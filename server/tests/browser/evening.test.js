// A short contest, run from /admin with the projector open.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { circling } from "./bot.js";
import { HOSTILE, TOKEN, bot, open, press, serve, shows } from "./harness.js";

const MARKUP = "<b>=x";
const ROSTER = `ID,Name,Team\n01,Ada Byron,${MARKUP}\n02,Bo Chen,Owls\n03,Cy Dunn,Larks\n04,Di Eze,\n`;
const PEOPLE = /Byron|Chen|Dunn|Eze/;

async function downloaded(page, click) {
  const [download] = await Promise.all([page.waitForEvent("download"), click()]);
  return readFileSync(await download.path(), "utf8");
}

async function importRoster(page, text) {
  const file = { name: "class.csv", mimeType: "text/csv", buffer: Buffer.from(text) };
  await page.getByLabel("Roster file").setInputFiles(file);
  await press(page, "Import");
}

async function setUpStage(page, fields) {
  if (await page.locator("#stage-form").isHidden()) await page.getByText("Set up a stage").click();
  for (const [label, value] of Object.entries(fields)) {
    const field = page.locator("#stage-form").getByLabel(label);
    await (label.includes("from") ? field.selectOption(value) : field.fill(value));
  }
  await press(page, "Set up");
}

test("an evening, from the roster to the podium", async (t) => {
  const server = await serve(t, { round: "3s", pause: "3s", "stage-wait": "1s" });
  const page = await open(t, `${server.url}/admin#token=${TOKEN}`, { expected: /status of 400/ });
  const order = (stage, name) =>
    page.getByRole("article", { name: stage }).getByRole("button", { name }).click();

  await importRoster(page, `${ROSTER}01,Twice,Owls\n`);
  await shows(page, "#outcome .bad", /row/i);
  const logins = await downloaded(page, () => importRoster(page, ROSTER));
  await page.reload();
  assert.equal(await downloaded(page, () => press(page, "Save the logins again")), logins);
  await press(page, "I have the file");
  const teams = logins
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => {
      const [name, password] = row.split(",").slice(-2);
      return { name, password };
    });

  await setUpStage(page, { "Stage name": "heats", Rounds: "2" });
  await shows(page, "#outcome", "heats is set up for 4 entrants");
  await page.getByLabel("Address to show").fill("http://arena.test");
  const link = await page.getByRole("link", { name: "Open the projector" }).getAttribute("href");
  const wall = await open(t, link);
  const wallShows = async (selector, text) => {
    await shows(wall, `${selector}:visible`, text);
    assert.doesNotMatch(await wall.locator("body").textContent(), PEOPLE);
  };
  await wallShows(".address", "http://arena.test");
  await wallShows(".missing", MARKUP);
  for (const login of teams.slice(0, 3)) await bot(t, server, login, { game: "rogue" }, circling);
  await wallShows("footer", "3 of 4 ready");
  await wallShows(".ready", MARKUP);
  await shows(page, "#players tr", /owls.*\d ms\d+ of \d+/);
  await page.getByLabel("Announcement").fill(HOSTILE);
  await press(page, "Say");
  await wallShows("#announcement", HOSTILE);

  await order("heats", "Start");
  await wallShows(".next", /Round 1 of 2 starts in0:0\d/);
  await wallShows("#round", "heats · Round 1 of 2");
  await order("heats", "Pause");
  await wallShows(".totals", MARKUP);
  await wallShows(".next", "Paused");
  await wallShows(".totals li", /^4player-\d+not connected0\.000$/);
  await order("heats", "Resume");
  await wallShows("#round", "Round 2 of 2");
  await wallShows(".podium", MARKUP);

  await page.getByText("Standings").click();
  await shows(page, "article tr", MARKUP);
  assert.match(await downloaded(page, () => order("heats", "Grades")), /Ada Byron,<b>=x,[123],/);
  assert.match(await downloaded(page, () => press(page, "Backup")), /^SQLite format 3/);

  await page.getByLabel("Match or account").fill(teams[0].name);
  await page.getByLabel("Reason").fill(HOSTILE);
  await press(page, "Void");
  await shows(page, "article tr", /<b>=x.*void/);
  await wall.locator(".podium .name", { hasText: MARKUP }).waitFor({ state: "detached" });
  await shows(await open(t, `${server.url}/database/stage/heats`), "#standings", HOSTILE);
  await press(page, "Undo void");
  await wallShows(".podium", MARKUP);

  await page.getByText("Accounts and their people").click();
  await shows(page, "#accounts", "Di Eze (04)");
  await page.getByLabel("Person's id or account").fill("04");
  await press(page, "Forget");
  await shows(page, "#outcome", "are forgotten");
  assert.doesNotMatch(await page.locator("#accounts").textContent(), /Eze/);

  const final = { "Stage name": "final", "from the stage": "heats", "Only its best": "3" };
  await setUpStage(page, final);
  await wallShows("footer", "3 of 3 ready");
  await order("final", "Start");
  await order("final", "Finish");
  await shows(page, "#outcome", "final is finished");
  await wall.keyboard.press("Escape");
  assert.ok(await wall.locator("#screen").isHidden());
  assert.ok(await wall.locator("#admin").isHidden());
});

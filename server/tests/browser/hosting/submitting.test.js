// Handing in bots through the page. TENHERTZ must be a build with the feature `hosting`, and
// RUNTIMES_DATABASE a SQLite file in which `tenhertz runtimes install` has been run.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { HOSTILE, folder, open, press, serve, shows } from "../harness.js";

const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

function follow(page, name) {
  return page.getByRole("link", { name, exact: true }).first().click();
}

async function handIn(page, chosen, bot = "") {
  await page.getByLabel("File").setInputFiles(chosen);
  await page.getByLabel("Bot name").fill(bot);
  await press(page, "Hand in");
}

test("an author hands in starters, reads a failure, and plays a match again at home", async (t) => {
  const home = folder(t);
  copyFileSync(process.env.RUNTIMES_DATABASE, join(home, "tenhertz.db"));
  const server = await serve(t, { "hosted-jobs": 1, round: "5s" }, home);
  const starter = async (language) => {
    const response = await fetch(`${server.url}/start/${language}.zip?game=rogue`);
    return file("starter.zip", await response.arrayBuffer());
  };
  const page = await open(t, `${server.url}/Credentials`, { expected: /status of 400/ });
  // A runtime's first match waits for it to be compiled.
  page.setDefaultTimeout(300_000);
  for (const button of ["Create account", "Sign in"]) {
    await page.getByLabel("Name").fill("ada");
    await page.getByLabel("Password").fill("correct horse");
    await press(page, button);
    if (button !== "Sign in") await follow(page, "sign in");
  }

  await handIn(page, file("bot.py.txt", "import tenhertz"));
  await shows(page, "#refusal", "ends in .txt");
  await handIn(page, await starter("python"));
  await shows(page, "#verdicts", /Version 1 of ada for Rogue\s+was accepted/);
  await handIn(page, await starter("javascript"), "js");
  await shows(page, "#verdicts", /Version 1 of ada\/js for Rogue\s+was accepted/);

  await handIn(page, file("rogue.py", `# rogue\nprint('${HOSTILE}')\noops\n`));
  await shows(page, "#verdicts", /Version 2 of ada.*rejected.*NameError.*bot\.py, line 3/s);
  await shows(page, "#versions tr", /ada v1.*active\s+-?\d+\.\d/s);
  await shows(page, "#versions tr", /ada\/js v1.*active\s+-?\d+\.\d/s);
  await follow(page, "Read its report");
  await shows(page, "#failure", /bot\.py\s+on line 3/);
  await shows(page, ".output", HOSTILE);

  await page.goto(`${server.url}/database/game/rogue/hosted`);
  await shows(page, "tr", /ada\s+v1/);
  await shows(page, "tr", /ada\/js\s+v1/);

  await follow(page, "My bots");
  await page.getByLabel("My version").selectOption({ label: "ada v1, Rogue" });
  await page.getByLabel("Opponent").fill("simple");
  await press(page, "Challenge");
  await shows(page, "[role=status]", "Your challenge is in the queue");
  await follow(page, "ada v1");
  const challenge = page.locator("tr", { hasText: "the opponents were chosen" });
  while ((await challenge.count()) === 0) await page.reload();
  await challenge.getByRole("link").click();
  await page.locator("svg.chart polyline").waitFor();

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    follow(page, "ada-rogue-v1.zip"),
  ]);
  await download.saveAs(join(home, download.suggestedFilename()));
  const command = (await page.locator("#command").textContent()).replace("tenhertz", '"$TENHERTZ"');
  const env = { ...process.env, TENHERTZ_URL: server.url };
  execFileSync("sh", ["-c", `${command} --logs logs --json > results.json`], { cwd: home, env });
  const { bots } = JSON.parse(readFileSync(join(home, "results.json")));
  const id = page.url().split("/").at(-1);
  const { standings } = await (await fetch(`${server.url}/api/matches/${id}`)).json();
  const sorted = (scores) => scores.sort((a, b) => a - b);
  assert.deepEqual(
    sorted(bots.map((it) => it.mean_score)),
    sorted(standings.map((it) => it.score)),
  );

  await follow(page, "My bots");
  await page.locator("select[name=rules]").selectOption({ label: "Rogue (shrines)" });
  await handIn(page, await starter("javascript"));
  await shows(page, "#verdicts", /Version 1 of ada for Rogue \(shrines\)\s+was accepted/);
});

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import {
  TOKEN,
  UNREACHABLE,
  asAdmin,
  bot,
  crowd,
  eventually,
  open,
  press,
  serve,
  shows,
} from "./harness.js";

const ROGUE = { game: "rogue" };
const PASSWORD = "correct horse";

async function openAdmin(t, server, options) {
  const page = await open(t, `${server.url}/watch#token=${TOKEN}`, options);
  await page.locator(".standings button").first().waitFor();
  await press(page, "Admin");
  await page.locator("#players tbody tr").first().waitFor();
  return page;
}

test("the admin kicks, resets a password, ends a round, exports, and hands out a projector link", async (t) => {
  const server = await serve(t);
  const ada = await bot(t, server, { name: "ada", password: "correct horse" }, ROGUE);
  const pest = await bot(t, server, { name: "pest" }, ROGUE);
  const page = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await shows(page, ".standings", "~pest");
  await press(page, "Admin");
  await page
    .locator("#players tr", { hasText: "~pest" })
    .getByRole("button", { name: "Kick" })
    .click();
  assert.equal((await pest.until("error")).code, "kicked");

  await press(page, "End this round");
  await ada.until("end");
  await eventually("the result to be exported", async () => {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(page, "Export CSV"),
    ]);
    return readFileSync(await download.path(), "utf8").includes("ada");
  });

  await page.getByLabel("Name", { exact: true }).fill("ada");
  await press(page, "Reset password");
  await shows(page, "#outcome", "The new password of ada");
  await bot(
    t,
    server,
    { name: "ada", password: await page.locator(".secret").textContent() },
    ROGUE,
  );
  await page.getByRole("button", { name: "Ban", exact: true }).first().click();
  await shows(page, "#outcome", "ada is banned");
  await press(page, "Unban");
  await shows(page, "#outcome", "ada may sign in again");

  await press(page, "Watch-only link");
  await shows(page, ".secret", "#token=");
  const link = await page.locator(".secret").textContent();
  assert.ok(!link.includes(TOKEN));
  await bot(t, server, { name: "ada" }, ROGUE);
  const projector = await open(t, link);
  await shows(projector, ".projector .standings", "ada");
  await projector.keyboard.press("Escape");
  await projector.locator("#project").waitFor();
  assert.ok(await projector.locator("#admin").isHidden());
});

test("a second click on Kick removes no one else, however slow it is", async (t) => {
  const server = await serve(t);
  await crowd(t, server, 4);
  // It is tall enough that no click has to scroll.
  const page = await openAdmin(t, server, { viewport: { width: 1100, height: 1100 } });
  const row = (name) => page.locator("#players tr", { hasText: name });
  const kick = (name) => row(name).getByRole("button", { name: "Kick" });

  const place = await kick("~p1").boundingBox();
  await kick("~p1").click();
  await row("~p1").getByText("gone").waitFor();
  assert.deepEqual(await kick("~p1").boundingBox(), place);
  await page.mouse.click(place.x + 5, place.y + 5);
  await kick("~p2").dblclick();
  await row("~p2").getByText("gone").waitFor();
  await shows(page, "#outcome", "~p2 was kicked");
  await page.mouse.move(0, 0);
  await row("~p1").waitFor({ state: "detached" });
  const { players } = await asAdmin(server, "players");
  assert.deepEqual(
    players.map(({ name }) => name),
    ["~p3", "~p4"],
  );
});

test("a command names what it will act on, and says when there was nothing to do", async (t) => {
  const server = await serve(t, { pause: "1h" });
  const v1 = await bot(t, server, { name: "banme", password: PASSWORD, bot: "v1" }, ROGUE);
  await crowd(t, server, 1);
  const page = await openAdmin(t, server);
  await press(page, "End this round");
  await v1.until("end");
  await press(page, "End this round");
  await shows(page, "#outcome", "No round is in play in r1");

  await page.getByLabel("Name", { exact: true }).fill("banme");
  await press(page, "Unban");
  await shows(page, "#outcome", "banme was not banned");
  await shows(page, "#players tr", /banme\/v1.*rogue · r1/);
  const [question] = await Promise.all([
    page.waitForEvent("dialog"),
    page.locator("#players tr").getByRole("button", { name: "Ban" }).click(),
  ]);
  assert.equal(question.message(), "Ban the account banme, with all its bots?");
  await shows(page, "#outcome", "banme is banned");
});

test("a new password stays on screen through a cut in the network", async (t) => {
  const server = await serve(t);
  await bot(t, server, { name: "ada", password: PASSWORD }, ROGUE);
  const page = await openAdmin(t, server, { expected: UNREACHABLE });
  await page.getByLabel("Name", { exact: true }).fill("ada");
  await press(page, "Reset password");
  const password = await page.locator(".secret").textContent();
  await page.route("**/api/admin/*", (route) => route.abort());
  await shows(page, "#stale", "cannot be reached");
  await page.unrouteAll();
  await page.locator("#stale").waitFor({ state: "hidden" });
  assert.equal(await page.locator(".secret:visible").textContent(), password);
});

test("only the admin's token shows the controls, until the admin signs out", async (t) => {
  const server = await serve(t, { watch: "public" });
  const page = await open(t, `${server.url}/admin`);
  for (const token of ["wrong", `${server.url}/admin#${new URLSearchParams({ token: TOKEN })}`]) {
    await page.getByLabel("Token").fill(token);
    assert.ok(await page.locator("#controls").isHidden());
    await press(page, "Sign in");
    await shows(page, "main p:visible, h2:visible", token === "wrong" ? "not valid" : "0 players");
  }
  await press(page, "Sign out");
  await page.getByLabel("Token").waitFor();
});

import assert from "node:assert/strict";
import { test } from "node:test";

import { circling } from "./bot.js";
import {
  HOSTILE,
  TOKEN,
  UNREACHABLE,
  bot,
  eventually,
  folder,
  inspectedTile,
  mapShows,
  open,
  press,
  serve,
  shows,
} from "./harness.js";
import { behindNginx, chromiumTrusting } from "./nginx.js";

const ROGUE = { game: "rogue" };
const MARK = { color: "#0102fe", rgb: [1, 2, 254] };
/** The antenna of a player's sprite. */
const ANTENNA = [0xff, 0xd8, 0x4a];

async function seesMovement(page) {
  await shows(page, ".standings", "~ada");
  await mapShows(page, ANTENNA);
  const picture = () => page.locator("canvas.map").evaluate((map) => map.toDataURL());
  const [tile, before] = [await inspectedTile(page), await picture()];
  await eventually("a step", async () => (await inspectedTile(page)) !== tile);
  await eventually("a new picture", async () => (await picture()) !== before);
}

function walker(t, server) {
  return bot(t, server, { name: "ada" }, ROGUE, circling);
}

test("the admin's link shows creatures moving, and leaves the address bar", async (t) => {
  const server = await serve(t);
  await walker(t, server);
  const page = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await seesMovement(page);
  assert.equal(page.url(), `${server.url}/watch`);

  await page.reload();
  await shows(page, ".standings", "~ada");
  await press(page, "Whole map");
  const { width, height } = await page.locator("canvas.map").boundingBox();
  await eventually("a monster to be inspected", async () => {
    const position = { x: width * (0.3 + Math.random() * 0.4), y: height * Math.random() * 0.8 };
    await page.locator("canvas.map").click({ position });
    return /Level \d+/.test(await page.locator(".portrait").textContent());
  });
});

test("without a good token nothing is shown, until one is typed in", async (t) => {
  const server = await serve(t);
  await walker(t, server);
  const page = await open(t, `${server.url}/watch`);
  await shows(page, ".overlay", "Watching needs a token");
  for (const token of ["wrong é✓", TOKEN]) {
    assert.doesNotMatch(await page.locator("body").innerText(), /ada|Admin/);
    await page.getByLabel("Token").fill(token);
    await press(page, "Watch");
    await shows(page, "main", token === TOKEN ? "~ada" : "This token is not valid");
  }
});

test("a note reaches the admin as text, and never the public", async (t) => {
  const server = await serve(t, { watch: "public" });
  const ada = await bot(t, server, { name: "ada" }, ROGUE);
  const { x, y } = (await ada.until("tick")).view.you;
  ada.send({
    type: "debug",
    text: HOSTILE,
    marks: [{ x: x + 2, y: y + 2, color: MARK.color, label: "<b>" }],
  });

  const admin = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await shows(admin, ".note", HOSTILE);
  await mapShows(admin, MARK.rgb);
  await admin.close();
  const anyone = await open(t, `${server.url}/watch`);
  await shows(anyone, ".standings", "~ada");
  assert.doesNotMatch(await anyone.locator("body").innerText(), /alert|Admin/);
});

test("a board is shown when its room is chosen, with mines for the admin", async (t) => {
  const server = await serve(t);
  await walker(t, server);
  const options = { turn_ticks: 6000 };
  const sweeper = await bot(t, server, { name: "sweeper" }, { game: "minesweeper", options });
  await sweeper.until("tick");
  sweeper.send({ type: "act", action: { do: "open", cells: [[4, 4]] } });
  const crosser = await bot(
    t,
    server,
    { name: "crosser" },
    { game: "tictactoe", options, opponents: ["perfect"] },
  );

  const page = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await page.locator("#rooms button", { hasText: "minesweeper" }).click();
  await eventually("ten mines", async () => (await page.locator(".hidden-mine").count()) === 10);
  await page.locator("#rooms button", { hasText: "tictactoe" }).click();
  await shows(page, ".standings", "~crosser");
  crosser.send({ type: "leave" });
  await shows(page, ".overlay", "house/perfect wins");
  await shows(page, ".panel h1", /Rogue|Minesweeper/);
});

test("the viewer says when the server has gone, and comes back with it", async (t) => {
  const home = folder(t);
  const first = await serve(t, {}, home);
  await bot(t, first, { name: "before" }, ROGUE);
  const page = await open(t, `${first.url}/watch#token=${TOKEN}`, {
    expected: UNREACHABLE,
  });
  await shows(page, ".standings", "~before");

  await first.stop("SIGKILL");
  await shows(page, "#lamp", "Reconnecting");
  await walker(t, await serve(t, { listen: new URL(first.url).host }, home));
  await shows(page, "#lamp", "Live");
  await seesMovement(page);
  await page.close();
});

test("pages work over TLS behind nginx, under a sub-path, once its authority is trusted", async (t) => {
  const server = await serve(t);
  await walker(t, server);
  const { url: site, authority } = await behindNginx(t, server);
  await assert.rejects(open(t, site), /ERR_CERT_AUTHORITY_INVALID/);

  const browser = await chromiumTrusting(t, authority);
  const urls = [];
  const note = (target) => urls.push(target.url());
  const before = (page) => page.on("request", note).on("websocket", note);
  const page = await open(t, `${site}/`, { browser, before });
  const sockets = site.replace("https", "wss");
  await shows(page, ".socket-url", `${sockets}/api/client`);
  await page.goto(`${site}/watch/#token=${TOKEN}`);
  await seesMovement(page);
  await press(page, "Admin");
  await shows(page, "#players tr", "~ada");
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await page
    .locator(".game", { hasText: "Tic-tac-toe" })
    .getByRole("link", { name: "Play by hand" })
    .click();
  await page.locator(".board [aria-disabled=false]").first().waitFor();
  assert.ok(urls.some((url) => url.startsWith(`${sockets}/api/browser`)));
  assert.deepEqual(
    urls.filter((url) => !url.startsWith(`${site}/`) && !url.startsWith(`${sockets}/`)),
    [],
  );
});

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { circling } from "./bot.js";
import {
  HOSTILE,
  TOKEN,
  bot,
  eventually,
  folder,
  inspectedTile,
  mapShows,
  open,
  press,
  serve,
  shows,
  start,
} from "./harness.js";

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

test("the admin kicks, resets a password, ends a round, exports, and hands out a projector link", async (t) => {
  const server = await serve(t);
  const ada = await bot(t, server, { name: "ada", password: "correct horse" }, ROGUE);
  const pest = await bot(t, server, { name: "pest" }, ROGUE);
  const page = await open(t, `${server.url}/watch#token=${TOKEN}`);
  await shows(page, ".standings", "~pest");
  await press(page, "Admin");
  await page
    .locator("dialog tr", { hasText: "~pest" })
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

  await page.getByLabel("Name").fill("ada");
  await press(page, "Reset password");
  await shows(page, "dialog .notice", "The new password of ada");
  await bot(
    t,
    server,
    { name: "ada", password: await page.locator(".secret").textContent() },
    ROGUE,
  );
  await page.getByRole("button", { name: "Ban", exact: true }).first().click();
  await shows(page, "dialog .notice", "ada is banned");
  await press(page, "Unban");
  await shows(page, "dialog .notice", "ada may sign in again");

  await press(page, "Watch-only link");
  await shows(page, ".secret", "#token=");
  const link = await page.locator(".secret").textContent();
  assert.ok(!link.includes(TOKEN));
  await walker(t, server);
  const projector = await open(t, link);
  await shows(projector, ".projector .standings", "ada");
  await projector.keyboard.press("Escape");
  await projector.locator("#project").waitFor();
  assert.ok(await projector.locator("#admin").isHidden());
});

test("the viewer says when the server has gone, and comes back with it", async (t) => {
  const home = folder(t);
  const first = await serve(t, {}, home);
  await bot(t, first, { name: "before" }, ROGUE);
  // Chromium itself logs each attempt that finds nobody listening.
  const page = await open(t, `${first.url}/watch#token=${TOKEN}`, {
    expected: /net::ERR_CONNECTION_|net::ERR_EMPTY_RESPONSE/,
  });
  await shows(page, ".standings", "~before");

  await first.stop("SIGKILL");
  await shows(page, "#lamp", "Reconnecting");
  await walker(t, await serve(t, { listen: new URL(first.url).host }, home));
  await shows(page, "#lamp", "Live");
  await seesMovement(page);
  await page.close();
});

test("pages work behind nginx under a sub-path", async (t) => {
  const server = await serve(t);
  await walker(t, server);
  const site = `http://127.0.0.1:${await startNginx(t, server.url)}/arena`;

  const page = await open(t, `${site}/`);
  await shows(page, ".socket-url", `${site.replace("http", "ws")}/api/client`);
  await page.goto(`${site}/watch/#token=${TOKEN}`);
  await seesMovement(page);
  await page.getByRole("link", { name: "Play", exact: true }).click();
  await page
    .locator(".game", { hasText: "Tic-tac-toe" })
    .getByRole("link", { name: "Play by hand" })
    .click();
  await page.locator(".board [aria-disabled=false]").first().waitFor();
  assert.equal(page.url(), `${site}/play/tictactoe`);
});

async function startNginx(t, upstream) {
  const probe = createServer();
  const port = await new Promise((resolve) =>
    probe.listen(0, "127.0.0.1", () => resolve(probe.address().port)),
  );
  await new Promise((resolve) => probe.close(resolve));
  const home = folder(t);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  writeFileSync(
    join(home, "nginx.conf"),
    `daemon off; master_process off; pid pid; events {}
     http {
       access_log off; ${scratch.join(" ")}
       server {
         listen 127.0.0.1:${port};
         location /arena/ {
           proxy_pass ${upstream}/;
           proxy_http_version 1.1;
           proxy_set_header Upgrade $http_upgrade;
           proxy_set_header Connection "upgrade";
         }
         location / { return 404; }
       }
     }`,
  );
  start(t, "nginx", ["-p", home, "-c", "nginx.conf", "-e", "stderr"]);
  await eventually("nginx", () => fetch(`http://127.0.0.1:${port}/`).catch(() => false));
  return port;
}

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import {
  HOSTILE,
  defer,
  eventually,
  mapShows,
  open,
  press,
  serve,
  shows,
  tenhertz,
} from "./harness.js";

const BOT = [process.execPath, fileURLToPath(new URL("marking-bot.js", import.meta.url)), HOSTILE];

async function startAgent(t) {
  const server = await serve(t);
  return tenhertz(t, ["agent", "--listen", "127.0.0.1:0", "--url", server.url, "--", ...BOT]);
}

test("/StartAgent starts the bot once, and shows its marks, notes, results and output as text", async (t) => {
  const page = await open(t, `${(await startAgent(t)).url}/StartAgent`);
  await mapShows(page, [1, 2, 254]);
  await shows(page, ".note", HOSTILE);
  await shows(page, "#actions button", /step (north|east|south|west).*ms.*ok/);
  await shows(page, "#actions button", /drink 0.*not_carried/);

  await page.reload();
  await shows(page, "#output", HOSTILE);
  const runs = page.locator("#output .stdout");
  assert.equal(await runs.count(), 1);

  await shows(page, "#actions button", "ok");
  // The log keeps still under the pointer.
  await page.locator("#actions").hover();
  const [lines, totals] = [page.locator("#actions button"), page.locator("#totals")];
  const [listed, sent] = [await lines.count(), parseInt(await totals.textContent())];
  await eventually("more actions", async () => {
    await page.locator("#actions").hover({ position: { x: 5 + Math.random() * 50, y: 5 } });
    return parseInt(await totals.textContent()) > sent + 3;
  });
  assert.equal(await lines.count(), listed);

  const line = lines.first();
  const tick = await line.locator("span").first().textContent();
  await line.dispatchEvent("click");
  await shows(page, ".readout", new RegExp(`^tick ${tick}$`));

  await press(page, "Restart bot");
  await page.getByRole("button", { name: "Live", pressed: true }).waitFor();
  await eventually("a second run", async () => (await runs.count()) === 2);
  const firstPid = Number((await runs.first().textContent()).split(" ")[1]);
  assert.throws(() => process.kill(firstPid, 0), { code: "ESRCH" });
  await shows(page, "#totals", "sent");
  assert.equal(await page.locator("#bot-name").textContent(), "~marker");
});

test("another site in the same browser can neither start the bot nor read its stream", async (t) => {
  const agent = await startAgent(t);
  const start = `${agent.url}/StartAgent`;
  const markup = `<meta name=referrer content=no-referrer><img src=${start}><iframe src=${start}></iframe>
    <a href=${start}>link</a><form method=post action=${agent.url}/api/restart><button>form</button></form>`;
  const other = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(markup),
  );
  await once(other.listen(0, "127.0.0.1"), "listening");
  defer(t, () => other.close().closeAllConnections());
  const site = `http://127.0.0.1:${other.address().port}`;

  const page = await open(t, site, { expected: /403|frame-ancestors|ERR_BLOCKED|favicon/ });
  const outcome = await page.evaluate(async (url) => {
    await fetch(`${url}/StartAgent`, { mode: "no-cors" }).catch(() => {});
    const socket = new WebSocket(`${url.replace("http", "ws")}/api/browser`);
    return new Promise((resolve) => (socket.onopen = socket.onerror = ({ type }) => resolve(type)));
  }, agent.url);
  assert.equal(outcome, "error");
  for (const lure of ["a", "button"]) {
    await page.goto(site);
    await page.click(lure);
    await shows(page, "body", "Refused");
  }

  // From the agent's own origin, the stream is open, and says that nothing has run.
  await page.goto(`${agent.url}/TileList`);
  const first = await page.evaluate(() => {
    const socket = new WebSocket(`ws://${location.host}/api/browser`);
    return new Promise((resolve) => (socket.onmessage = ({ data }) => resolve(JSON.parse(data))));
  });
  assert.deepEqual(first, { type: "process", running: false, text: "not started" });
});

// Keeps an author's page up to date, and hands in the file that they choose.

import { byId, explain } from "../lib/dom.js";
import { localTime, sentence } from "../lib/format.js";
import { poll, request } from "../lib/net.js";

const REFRESH_MS = 2000;
const MIB = 1024 * 1024;

/**
 * Changes only the parts that differ, so that a link or a field that has the focus keeps it.
 * @param {Document} page
 * @param {string} id
 * @param {string} selector Finds the parts of the element that has this id.
 */
function update(page, id, selector) {
  const [shown, fresh] = [byId(id), page.getElementById(id)];
  if (!fresh) return;
  const [parts, freshParts] = [shown, fresh].map((it) => [...it.querySelectorAll(selector)]);
  if (parts.length !== freshParts.length) return shown.replaceChildren(...fresh.children);
  parts.forEach((part, at) => part.isEqualNode(freshParts[at]) || part.replaceWith(freshParts[at]));
}

/** @param {string} path */
async function fetchPage(path) {
  return new DOMParser().parseFromString(await (await request(path)).text(), "text/html");
}

async function refreshBots() {
  const page = await fetchPage("me/bots");
  for (const time of page.querySelectorAll("time"))
    time.parentElement?.replaceChildren(localTime(Date.parse(time.dateTime)));
  update(page, "announcements", "p");
  update(page, "bots", "td");
}

async function refreshHosted() {
  if (!document.getElementById("versions")) return;
  const page = await fetchPage("me/hosted");
  update(page, "verdicts", "p");
  update(page, "challenge", "select, datalist");
  for (const id of ["versions", "queue", "hosted-matches"]) update(page, id, "td, p");
}

/** @param {HTMLFormElement} form */
async function handIn(form) {
  const fields = new FormData(form);
  const file = /** @type {File} */ (fields.get("file"));
  const most = Number(form.dataset.bytesMax);
  if (file.size > most) {
    const advice = "leave out folders such as .venv, node_modules and target";
    throw new Error(`the file is larger than ${most / MIB} MiB; ${advice}`);
  }
  // A browser refuses to read a file that was saved again after it was chosen.
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("the file has changed or cannot be read; choose it again");
  });
  const text = (/** @type {string} */ name) => String(fields.get(name)).trim();
  const query = new URLSearchParams({ name: file.name, game: text("game"), bot: text("bot") });
  if (text("rules")) query.set("rules", text("rules"));
  await request(`api/submissions?${query}`, { file: new Blob([bytes]) });
  /** @type {HTMLInputElement} */ (form.elements.namedItem("file")).value = "";
}

/** @param {HTMLFormElement} form */
function setUpHandingIn(form) {
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));
  const refusal = byId("refusal");
  button.disabled = false;
  form.onsubmit = async (event) => {
    event.preventDefault();
    [button.disabled, refusal.hidden] = [true, true];
    try {
      await handIn(form);
      // If this fails, the next refresh says so.
      await refreshHosted().catch(() => {});
    } catch (error) {
      refusal.textContent = `Nothing was handed in. ${sentence(explain(error))}`;
      refusal.hidden = false;
    }
    button.disabled = false;
  };
}

const form = document.getElementById("hand-in");
if (form instanceof HTMLFormElement) setUpHandingIn(form);

poll(REFRESH_MS, async () => {
  const stale = byId("stale");
  try {
    await Promise.all([refreshBots(), refreshHosted()]);
    stale.hidden = true;
  } catch (error) {
    stale.textContent = `This table is out of date. ${sentence(explain(error))}`;
    stale.hidden = false;
  }
});

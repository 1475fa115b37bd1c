// Keeps the table of an author's bots up to date.

import { byId, explain } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { request } from "../lib/net.js";

const REFRESH_MS = 2000;

/**
 * Changes only the cells that differ, so that a link that has the focus keeps it.
 * @param {Document} fresh
 */
function update(fresh) {
  const [cells, freshCells] = [byId("bots"), fresh].map((it) => [...it.querySelectorAll("td")]);
  if (cells.length !== freshCells.length)
    return byId("bots").replaceChildren(...fresh.body.children);
  cells.forEach((cell, at) => cell.isEqualNode(freshCells[at]) || cell.replaceWith(freshCells[at]));
}

async function refresh() {
  const stale = byId("stale");
  try {
    const table = await (await request("me/bots")).text();
    update(new DOMParser().parseFromString(table, "text/html"));
    stale.hidden = true;
  } catch (error) {
    stale.textContent = `This table is out of date. ${sentence(explain(error))}`;
    stale.hidden = false;
  }
}

async function keepRefreshing() {
  if (!document.hidden) await refresh();
  setTimeout(keepRefreshing, REFRESH_MS);
}

setTimeout(keepRefreshing, REFRESH_MS);

// Keeps the announcements and the table of an author's bots up to date.

import { byId, explain } from "../lib/dom.js";
import { localTime, sentence } from "../lib/format.js";
import { poll, request } from "../lib/net.js";

const REFRESH_MS = 2000;

/**
 * Changes only the parts that differ, so that a link that has the focus keeps it.
 * @param {Document} page
 * @param {string} id
 * @param {string} selector Finds the parts of the element that has this id.
 */
function update(page, id, selector) {
  const [shown, fresh] = [byId(id), page.getElementById(id)];
  if (!fresh) return;
  for (const time of fresh.querySelectorAll("time"))
    time.parentElement?.replaceChildren(localTime(Date.parse(time.dateTime)));
  const [parts, freshParts] = [shown, fresh].map((it) => [...it.querySelectorAll(selector)]);
  if (parts.length !== freshParts.length) return shown.replaceChildren(...fresh.children);
  parts.forEach((part, at) => part.isEqualNode(freshParts[at]) || part.replaceWith(freshParts[at]));
}

poll(REFRESH_MS, async () => {
  const stale = byId("stale");
  try {
    const html = await (await request("me/bots")).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    update(page, "announcements", "p");
    update(page, "bots", "td");
    stale.hidden = true;
  } catch (error) {
    stale.textContent = `This table is out of date. ${sentence(explain(error))}`;
    stale.hidden = false;
  }
});

// Polishes the front page, which is complete without it: the exact address, and copy buttons.

import { button } from "../lib/dom.js";
import { socketUrl } from "../lib/net.js";

// Behind a proxy the server can only guess its public address. The browser knows it.
for (const node of document.querySelectorAll(".socket-url"))
  node.textContent = socketUrl("api/client");

for (const listing of document.querySelectorAll(".listing pre")) {
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(listing);
    try {
      await navigator.clipboard.writeText(listing.textContent ?? "");
      copy.textContent = "Copied";
    } catch {
      // Plain HTTP has no clipboard, except on localhost.
      copy.textContent = "Selected: now copy it";
    }
  });
  listing.before(copy);
}

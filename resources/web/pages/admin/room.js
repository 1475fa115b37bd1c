// What the people in the room see: the projector, and announcements.

import { byId, el } from "../../lib/dom.js";
import { siteUrl } from "../../lib/net.js";
import { call, command, onSubmit } from "./commands.js";

const ADDRESS_KEY = "tenhertz-address";
/** The addresses that lead each computer to itself. */
const LOOPBACK = /^(\w+:\/\/)?(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)([:/]|$)/i;

/** Returns the function that brings this part up to date. */
export function setUpRoom() {
  const address = /** @type {HTMLInputElement} */ (byId("address"));
  const projector = /** @type {HTMLAnchorElement} */ (byId("projector"));
  const ownAddress = siteUrl("").href.replace(/\/$/, "");
  let watchToken = "";

  const updateLink = () => {
    const [link, typed] = [siteUrl("watch?projector=1"), address.value.trim()];
    if (typed && typed !== ownAddress) link.searchParams.set("address", typed);
    link.hash = String(new URLSearchParams({ token: watchToken }));
    projector.href = link.href;
    byId("local-address").hidden = !LOOPBACK.test(typed || ownAddress);
  };
  address.value = localStorage.getItem(ADDRESS_KEY) || ownAddress;
  address.oninput = () => {
    localStorage.setItem(ADDRESS_KEY, address.value);
    updateLink();
  };
  byId("watch-link").append(
    command("Watch-only link", async () => [
      "This link can watch, and nothing else: ",
      el("code", "secret", projector.href),
    ]),
  );
  onSubmit("say-form", async ({ text = "" }, form) => {
    await call("say", { text });
    form.reset();
    return [`Announced: ${text}`];
  });

  return async () => {
    watchToken ||= (await call("watch-token")).token;
    updateLink();
  };
}

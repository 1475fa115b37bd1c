// Behind a proxy, the server can only guess the address that it writes into a starter. The browser
// knows the real one, so this says what to correct if the two differ.

import { el } from "../lib/dom.js";
import { siteUrl } from "../lib/net.js";

const line = document.getElementById("address");
const guessed = new URL(`${line?.querySelector("code")?.textContent}/`);
const real = siteUrl("");

if (line && guessed.href !== real.href) {
  line.className = "notice bad";
  line.replaceChildren(
    "The address in the file is wrong, because a proxy hides this server's own. Change that line to ",
    el("code", {}, `TENHERTZ_URL=${real.href}`),
  );
}

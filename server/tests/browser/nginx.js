// nginx with a private authority in front of a server, and the means to make a browser trust it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { defer, folder, launchChromium, start } from "./harness.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const SCRIPT = `set -eu; . .ci/nginx.sh; trap nginx_remove EXIT; trap exit INT; nginx_create "$1" >&2
  echo "$NGINX_URL $NGINX_CA"; while :; do sleep 0.2; done`;

/** Returns the server's `https` address, under a sub-path, and the authority's certificate file. */
export async function behindNginx(t, server) {
  const { lines } = start(t, "bash", ["-c", SCRIPT, "nginx", new URL(server.url).host], ROOT);
  const [url, authority] = ((await lines.next()).value ?? "").split(" ");
  assert.ok(authority, "nginx did not start");
  return { url: `${url}/arena`, authority };
}

/** Makes at `path` the certificate database that both browsers read, with `authority` in it. */
export function trust(path, authority) {
  mkdirSync(path, { recursive: true });
  const certutil = (...args) => execFileSync("certutil", ["-d", `sql:${path}`, ...args]);
  certutil("-N", "--empty-password");
  certutil("-A", "-n", "test authority", "-t", "C,,", "-i", authority);
}

/** Launches a Chromium that trusts `authority`. */
export async function chromiumTrusting(t, authority) {
  const home = folder(t);
  trust(join(home, ".pki/nssdb"), authority);
  const browser = await launchChromium({ env: { ...process.env, HOME: home } });
  defer(t, () => browser.close());
  return browser;
}

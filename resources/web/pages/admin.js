// The organiser's page. Each of its parts has a module in `admin/`.

import { byId, el, explain, setText } from "../lib/dom.js";
import { sentence } from "../lib/format.js";
import { poll, request } from "../lib/net.js";
import { changeToken, tokenForm } from "../lib/token.js";
import { afterEachCommand, token } from "./admin/commands.js";
import { setUpPlayers } from "./admin/players.js";
import { setUpRecords } from "./admin/records.js";
import { setUpRoom } from "./admin/room.js";
import { setUpRoster } from "./admin/roster.js";
import { setUpStages } from "./admin/stages.js";

const REFRESH_MS = 2000;

/** @param {boolean} isWatchOnly */
function askForToken(isWatchOnly) {
  const problem = isWatchOnly ? "This token can only watch." : "This token is not valid.";
  const advice = el(
    "p",
    "muted",
    "Paste the admin token here, or open the link that the server printed when it started. ",
    el("code", {}, "tenhertz admin link"),
    " prints it again.",
  );
  byId("sign-in").append(token && el("p", "bad", problem), advice, tokenForm("Sign in"));
  byId("sign-in").hidden = false;
}

/** Returns the function that brings the page up to date. */
async function signIn() {
  const { role, token_accepted } = await (await request("api/access", { token })).json();
  if (role !== "admin") {
    askForToken(token_accepted);
    return async () => {};
  }
  byId("sign-out").onclick = () => changeToken("");
  byId("controls").hidden = byId("sign-out").hidden = false;
  setUpRoster();
  setUpRecords();
  const parts = [setUpStages(), setUpPlayers(), setUpRoom()];
  return async () => void (await Promise.all(parts.map((refresh) => refresh())));
}

/** @type {(() => Promise<void>) | undefined} */
let refreshParts;

/** A failure is told apart from the last outcome, which may be a password not yet copied. */
async function refresh() {
  const stale = byId("stale");
  try {
    await (refreshParts ??= await signIn())();
    stale.hidden = true;
  } catch (error) {
    setText(stale, `This page is out of date. ${sentence(explain(error))}`);
    stale.hidden = false;
  }
}

afterEachCommand(refresh);
poll(REFRESH_MS, refresh);

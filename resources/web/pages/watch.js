// The viewer: a live room, or the replay or the author's own bot that the address names.

import { byId, isSpokenFor } from "../lib/dom.js";
import { Stage } from "../lib/stage.js";
import { watchLive } from "./watch/live.js";
import { watchOwnBot } from "./watch/own.js";
import { watchReplay } from "./watch/replay.js";

const stage = new Stage(byId("stage"));
const query = new URLSearchParams(location.search);

/**
 * Projector mode hides the controls, enlarges the text and follows the action.
 * @param {boolean} on
 */
function project(on) {
  document.body.classList.toggle("projector", on);
  const address = new URL(location.href);
  if (on) address.searchParams.set("projector", "1");
  else address.searchParams.delete("projector");
  history.replaceState(null, "", address);
  // The admin's own tab may go on the wall, where the players would read each other's plans.
  stage.showsNotes = !on;
  if (!on) return;
  stage.direct();
  scrollTo(0, 0);
}

byId("project").onclick = () => {
  project(true);
  // Phones and embedded browsers may have no full screen, and do well enough without.
  document.documentElement.requestFullscreen?.().catch(() => {});
};
byId("leave-projector").onclick = () =>
  document.fullscreenElement ? document.exitFullscreen() : project(false);
document.onfullscreenchange = () => document.fullscreenElement || project(false);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !isSpokenFor(event)) project(false);
});
project(query.has("projector"));

const [replay, bot] = [query.get("replay"), query.get("bot")];
if (replay) watchReplay(stage, replay);
else if (bot) watchOwnBot(stage, bot);
else watchLive(stage, query.get("room") ?? undefined);

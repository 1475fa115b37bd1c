// Plays a finished match from its replay file: gzip of JSON lines, a header and then a watcher's messages.

/** @import { Stage } from "../../lib/stage.js" */
import { byId, el, explain } from "../../lib/dom.js";
import { request } from "../../lib/net.js";
import { Timeline } from "../../lib/timeline.js";

const FORMAT = 1;
/** Several times a full round of 1,000 players, and what a tab can still hold, plus room for debug notes. */
const MOST_CHARACTERS = 400_000_000 + 64 * 2 ** 20;

/**
 * @param {Stage} stage
 * @param {string} match
 */
export async function watchReplay(stage, match) {
  document.title = `Replay ${match} · tenhertz`;
  byId("lamp").textContent = "Replay";
  stage.tell("Loading the replay…");
  const timeline = new Timeline(stage, byId("transport"), { live: false });
  try {
    const response = await request(`api/matches/${encodeURIComponent(match)}/replay`);
    // `tenhertz replay` has no other pages to link to.
    byId("site-links").hidden = response.headers.has("tenhertz-standalone");
    await load(response, timeline);
  } catch (error) {
    return stage.tell("This replay cannot be played", el("p", "muted", explain(error)));
  }
  byId("transport").hidden = false;
  timeline.toggle();
}

/**
 * @param {Response} response
 * @param {Timeline} timeline
 */
async function load(response, timeline) {
  /** @type {{type?: string, format: number, map?: object} | undefined} */
  let header;
  let isWhole = false;
  for await (const line of lines(response)) {
    const message = parse(line);
    if (!header) {
      header = message;
      if (header?.type !== "replay") throw new Error("The file is not a replay.");
      if (header.format > FORMAT)
        throw new Error(`It is in format ${header.format}, from a newer tenhertz.`);
    }
    if (message.type === "start") timeline.add({ ...message, map: header.map });
    if (["tick", "debug", "end"].includes(message.type)) timeline.add(message);
    isWhole ||= message.type === "end";
  }
  if (!isWhole) throw new Error("The file is truncated: it stops before the match ends.");
}

/** @param {string} line */
function parse(line) {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    throw new Error("The file is corrupt: one of its lines is not JSON.");
  }
}

/** @param {Response} response */
async function* lines({ body }) {
  const text = body
    ?.pipeThrough(new DecompressionStream("gzip"))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let [rest, length] = ["", 0];
  while (text) {
    const { done, value } = await text.read().catch(() => {
      throw new Error("The file is truncated or corrupt: it cannot be decompressed.");
    });
    if (done) break;
    length += value.length;
    if (length > MOST_CHARACTERS) throw new Error("It is too large to play in a browser.");
    const parts = value.split("\n");
    parts[0] = rest + parts[0];
    rest = parts.pop() ?? "";
    yield* parts.filter((part) => part.trim());
  }
  if (rest.trim()) yield rest;
}

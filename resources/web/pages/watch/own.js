// Shows an author who has signed in what one of their own bots sees.

/** @import { Stage } from "../../lib/stage.js" */
/** @import { WatchMessage } from "../../lib/wire.js" */
import { byId, el } from "../../lib/dom.js";
import { sentence } from "../../lib/format.js";
import { Link, siteUrl, socketUrl } from "../../lib/net.js";

/**
 * @param {Stage} stage
 * @param {string} bot Its whole name, such as `ada/v2`.
 */
export function watchOwnBot(stage, bot) {
  document.title = `${bot} · tenhertz`;
  byId("project").hidden = true;
  let hasResult = false;
  const wait = () =>
    stage.tell(`${bot} is not in a match`, el("p", "muted", "Its next match will appear here."));

  /** @type {Link<WatchMessage>} */
  const link = new Link({
    url: () => socketUrl(`api/browser?${new URLSearchParams({ bot })}`),
    lamp: byId("lamp"),
    onOpen: wait,
    onMessage(message) {
      switch (message.type) {
        case "rooms":
          return;
        case "closed":
          // A result stays up until the next match begins.
          return hasResult || wait();
        case "error":
          if (message.code !== "bad_credentials") return;
          link.close();
          return refuse(stage, message.message);
        default:
          hasResult = message.type === "end";
          stage.take(message);
      }
    },
  });
}

/**
 * @param {Stage} stage
 * @param {string} reason
 */
function refuse(stage, reason) {
  stage.clear();
  const link = el("a", { href: siteUrl("me").href }, "Go to My bots");
  stage.tell("You cannot watch this bot", el("p", "muted", sentence(reason), " ", link, "."));
}

// Watches live rooms: the token, the connection, the room list, and where to turn when a room closes.

/** @import { Stage } from "../../lib/stage.js" */
/** @import { Room, WatchMessage } from "../../lib/wire.js" */
import { Choices, byId, el, setText } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { Link, request, siteUrl, socketUrl } from "../../lib/net.js";
import { AdminPanel } from "./admin.js";

const TOKEN_KEY = "tenhertz-watch-token";
/** How long a finished match's result stays up before another room takes its place. */
const LINGER_MS = 4000;
/** How long a projector stays in one room, if others are as busy. */
const TOUR_MS = 45_000;

/**
 * @param {Stage} stage
 * @param {string | undefined} room
 */
export function watchLive(stage, room) {
  // The fragment never reaches a server or its logs. It leaves the address bar too, which a
  // projector shows to the whole room.
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem(TOKEN_KEY, given);
    history.replaceState(null, "", location.pathname + location.search);
  }
  addEventListener("hashchange", () => location.reload());
  new Watcher(stage, sessionStorage.getItem(TOKEN_KEY) ?? "", room);
}

class Watcher {
  /** @type {Room[]} */
  #rooms = [];
  /** @type {string | undefined} The game last shown. */
  #game;
  #timer = 0;
  #list = new Choices(roomRow, (/** @type {Room} */ { room }) => this.#choose(room));
  #stage;
  #token;
  #room;
  #link;

  /**
   * @param {Stage} stage
   * @param {string} token
   * @param {string | undefined} room
   */
  constructor(stage, token, room) {
    this.#stage = stage;
    this.#token = token;
    this.#room = room;
    byId("room-list").append(this.#list.element);
    const admin = new AdminPanel(token, () => this.#room);
    byId("admin").onclick = () => admin.open();
    /** @type {Link<WatchMessage>} */
    this.#link = new Link({
      url: () => this.#url(),
      lamp: byId("lamp"),
      onMessage: (message) => this.#take(message),
    });
    setInterval(() => this.#tour(), TOUR_MS);
  }

  /** A projector that was sent to no room in particular visits the busiest in turn. */
  #tour() {
    const query = new URLSearchParams(location.search);
    if (!query.has("projector") || query.has("room")) return;
    const busy = this.#rooms.filter(
      ({ players }) => players.length > this.#rooms[0].players.length / 2,
    );
    const names = busy.map(({ room }) => room).sort();
    const next = names[(names.indexOf(this.#room ?? "") + 1) % names.length];
    if (next && next !== this.#room) this.#turnTo(next);
  }

  /** A browser cannot tell a refused WebSocket from an absent server, so this asks first. */
  async #url() {
    const token = this.#token;
    const { role, token_accepted: isAccepted } = await (
      await request("api/access", { token })
    ).json();
    byId("admin").hidden = role !== "admin";
    if (!role) this.#askForToken();
    const query = new URLSearchParams({ delta: "true" });
    if (isAccepted) query.set("token", token);
    if (this.#room) query.set("room", this.#room);
    return socketUrl(`api/browser?${query}`);
  }

  #askForToken() {
    this.#link.close();
    this.#stage.clear();
    byId("rooms").hidden = byId("project").hidden = true;
    const field = el("input", {
      type: "password",
      required: true,
      autocomplete: "off",
      ariaLabel: "Token",
    });
    const form = el("form", "row", field, el("button", "primary", "Watch"));
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(TOKEN_KEY, field.value.trim().replace(/^.*#token=/, ""));
      location.reload();
    };
    const advice =
      "Open the link that the server printed when it started, or ask the organiser for one, and paste it here.";
    const title = this.#token ? "This token is not valid" : "Watching needs a token";
    this.#stage.tell(title, el("p", "muted", advice), form);
  }

  /** @param {WatchMessage} message */
  #take(message) {
    switch (message.type) {
      case "rooms":
        this.#rooms = message.rooms;
        byId("rooms").hidden = false;
        setText(byId("room-count"), count(message.total, "room"));
        if (!this.#room) this.#turnToAnother();
        break;
      case "closed":
        if (message.room !== this.#room) break;
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#turnToAnother(), this.#game ? LINGER_MS : 0);
        break;
      case "start":
        clearTimeout(this.#timer);
        [this.#room, this.#game] = [message.room, message.game];
        this.#stage.take(message);
        break;
      case "tick":
      case "debug":
      case "end":
        return this.#stage.take(message);
      case "error":
        return this.#stage.tell("The server says", el("p", "muted", message.message));
    }
    this.#list.show(this.#rooms, ({ room }) => room === this.#room);
  }

  #turnToAnother() {
    const others = this.#rooms.filter(({ room }) => room !== this.#room);
    const next = others.find(({ game }) => game === this.#game) ?? others[0];
    if (next) return this.#turnTo(next.room);
    this.#room = undefined;
    this.#stage.clear();
    const link = el("a", { href: siteUrl("").href }, "Start a bot");
    this.#stage.tell(
      "Nobody is playing yet",
      el("p", "muted", link, ", and its game will appear here."),
    );
  }

  /** @param {string} room */
  #turnTo(room) {
    clearTimeout(this.#timer);
    this.#room = room;
    this.#link.send({ type: "watch", room });
  }

  /** @param {string} room */
  #choose(room) {
    this.#turnTo(room);
    history.replaceState(null, "", `?${new URLSearchParams({ room })}`);
  }
}

/** @param {Room} room */
function roomRow({ room, game, players }) {
  const who = players.length > 3 ? count(players.length, "player") : players.join(", ");
  return [el("b", {}, game), el("small", "muted name", room), el("small", "muted name who", who)];
}

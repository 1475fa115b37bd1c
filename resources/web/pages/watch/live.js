// Watches live rooms: the token, the connection, the room list, and where to turn when a room closes.

/** @import { Stage } from "../../lib/stage.js" */
/** @import { Room, WatchMessage } from "../../lib/wire.js" */
import { byId, el, setText } from "../../lib/dom.js";
import { count, matches, sentence } from "../../lib/format.js";
import { choices } from "../../lib/list.js";
import { Link, request, siteUrl, socketUrl, tokenProtocols } from "../../lib/net.js";
import { FEW_ROWS } from "../../lib/standings.js";
import { takeToken, tokenForm } from "../../lib/token.js";
import { ContestScreens } from "./contest.js";
import { GAP_MS, Tour } from "./tour.js";

/** How long a finished match's result stays up before another room takes its place. */
const LINGER_MS = 4000;
/** How long a projector stays in one room, if others are as busy. */
const TOUR_MS = 45_000;
/** In a stage every team wants to be seen, and a round may be short. */
const STAGE_TOUR_MS = 15_000;

/**
 * @param {Stage} stage
 * @param {string | undefined} room
 */
export function watchLive(stage, room) {
  new Watcher(stage, takeToken(), room);
}

class Watcher {
  #tour = new Tour();
  /** @type {string | undefined} The game last shown. */
  #game;
  /** @type {"asked" | "playing" | "ended"} What has come from `#room`. */
  #phase = "asked";
  #timer = 0;
  #list = choices({
    key: (/** @type {Room} */ { room }) => room,
    build: roomRow,
    choose: ({ room }) => this.#choose(room),
    isChosen: ({ room }) => room === this.#room,
  });
  #stage;
  #token;
  /** The room last asked for. There is none while the viewer is looking for one. */
  #room;
  #link;
  #contest;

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
    stage.standings.search.addEventListener("input", () => {
      this.#showRooms();
      this.#list.release();
    });
    byId("admin").onclick = () =>
      location.assign(siteUrl(`admin?${new URLSearchParams({ room: this.#room ?? "" })}`));
    this.#contest = new ContestScreens(token, this.#tour, () => this.#keepToBestRooms());
    /** @type {Link<WatchMessage>} */
    this.#link = new Link({
      url: () => this.#url(),
      protocols: () => tokenProtocols(token),
      lamp: byId("lamp"),
      onMessage: (message) => this.#take(message),
    });
    setInterval(() => this.#tour.stage || this.#moveOn(), TOUR_MS);
    setInterval(() => this.#tour.stage && this.#moveOn(), STAGE_TOUR_MS);
  }

  #keepToBestRooms() {
    if (this.#room && this.#isTouring && this.#tour.hasBetterThan(this.#room)) this.#moveOn();
  }

  /** A projector chooses its rooms, except that it stays in the one that its address names. */
  get #isTouring() {
    const query = new URLSearchParams(location.search);
    return query.has("projector") && !this.#isCurrent(query.get("room"));
  }

  /** @param {string | null} room Names are the same in any letter case. */
  #isCurrent(room) {
    return room !== null && room.toLowerCase() === this.#room?.toLowerCase();
  }

  #moveOn() {
    const next = this.#room && this.#isTouring && this.#tour.after(this.#room);
    if (next && next !== this.#room) this.#turnTo(next);
  }

  /** A browser cannot tell a refused WebSocket from an absent server, so this asks first. */
  async #url() {
    const { role } = await (await request("api/access", { token: this.#token })).json();
    byId("admin").hidden = role !== "admin";
    if (!role) this.#askForToken();
    const query = new URLSearchParams({ delta: "true" });
    if (this.#room) query.set("room", this.#room);
    return socketUrl(`api/browser?${query}`);
  }

  #askForToken() {
    this.#link.close();
    this.#contest.stop();
    this.#stage.clear();
    byId("rooms").hidden = byId("project").hidden = true;
    const advice =
      "Open the link that the server printed when it started, or ask the organiser for one, and paste it here.";
    const title = this.#token ? "This token is not valid" : "Watching needs a token";
    const me = el("a", { href: siteUrl("me").href }, "My bots");
    const forAuthors = el("p", "muted", me, " shows your own bot, with no token.");
    this.#stage.tell(title, el("p", "muted", advice), tokenForm("Watch"), forAuthors);
  }

  /** @param {WatchMessage} message */
  #take(message) {
    switch (message.type) {
      case "rooms":
        this.#tour.update(message.rooms);
        byId("rooms").hidden = false;
        setText(byId("room-count"), count(message.total, "room"));
        if (!this.#room) this.#findRoom();
        else this.#keepUpWithFollowed();
        this.#keepToBestRooms();
        this.#contest.paint();
        break;
      case "closed":
        if (!this.#isCurrent(message.room)) break;
        if (this.#phase === "playing") this.#stage.interrupt();
        this.#tour.update(this.#tour.rooms.filter(({ room }) => !this.#isCurrent(room)));
        this.#findRoomIn(this.#phase === "asked" ? 0 : LINGER_MS);
        break;
      case "start":
        // It may be from a room that the viewer has since turned away from.
        if (!this.#room || this.#isCurrent(message.room)) {
          clearTimeout(this.#timer);
          [this.#room, this.#game, this.#phase] = [message.room, message.game, "playing"];
        }
        this.#stage.take(message);
        break;
      case "end":
        if (this.#phase === "playing") this.#phase = "ended";
        return this.#stage.take(message);
      case "tick":
      case "debug":
        return this.#stage.take(message);
      case "error":
        return this.#stage.tell("The server says", el("p", "muted", sentence(message.message)));
    }
    this.#showRooms();
  }

  /** A search for a player narrows the list to the rooms that have one of that name. */
  #showRooms() {
    const [{ standings }, { rooms }] = [this.#stage, this.#tour];
    standings.hasOtherRooms =
      rooms.length > 1 && rooms.flatMap(({ players }) => players).length > FEW_ROWS;
    const search = standings.search.value.trim();
    this.#list.show(
      rooms.filter(({ players }) => !search || players.some((name) => matches(name, search))),
    );
  }

  /** Between rounds, the server may move the followed player to another world. */
  #keepUpWithFollowed() {
    const { name = "" } = this.#stage.followed;
    const rooms = this.#tour.rooms.filter(
      ({ game, players }) => game === this.#game && players.includes(name),
    );
    if (rooms.length === 1 && !this.#isCurrent(rooms[0].room)) this.#turnTo(rooms[0].room);
  }

  /** @param {number} ms */
  #findRoomIn(ms) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#findRoom(), ms);
  }

  /** The last match stays on screen until there is another, or plainly none. */
  #findRoom() {
    this.#room = undefined;
    const next = this.#tour.replacement(this.#game, this.#isTouring);
    if (next) return this.#turnTo(next);
    if (!this.#tour.isDeserted) return this.#findRoomIn(GAP_MS);
    this.#stage.clear();
    const link = el("a", { href: siteUrl("start").href }, "Start a bot");
    this.#stage.tell(
      "Nobody is playing yet",
      el("p", "muted", link, ", and its game will appear here."),
    );
  }

  /** @param {string} room */
  #turnTo(room) {
    clearTimeout(this.#timer);
    [this.#room, this.#phase] = [room, "asked"];
    this.#link.send({ type: "watch", room });
    this.#showRooms();
  }

  /** @param {string} room */
  #choose(room) {
    this.#stage.followed.name = undefined;
    this.#turnTo(room);
    history.replaceState(null, "", `?${new URLSearchParams({ room })}`);
  }
}

/** @param {Room} room */
function roomRow({ room, game, players }) {
  const who = players.length > 3 ? count(players.length, "player") : players.join(", ");
  return [el("b", {}, game), el("small", "muted name", room), el("small", "muted name who", who)];
}

// Chooses the room to show when nobody has.

/** @import { Room } from "../../lib/wire.js" */

/** Quick matches leave gaps in the list of rooms. Players count as present for this long after one. */
export const GAP_MS = 10_000;

/** @param {Room} room */
const visitors = ({ players }) => players.filter((name) => !name.startsWith("house/")).length;

export class Tour {
  /** @type {Room[]} Fullest first. */
  rooms = [];
  /** @type {string | undefined} The stage that a projector keeps to, whenever that has rooms. */
  stage;
  #lastRoomAt = -Infinity;
  #lastVisitorAt = -Infinity;

  /** @param {Room[]} rooms */
  update(rooms) {
    // The list is sent only when it changes, so the old one held until now.
    const known = [...this.rooms, ...rooms];
    if (known.length > 0) this.#lastRoomAt = performance.now();
    if (known.some(visitors)) this.#lastVisitorAt = performance.now();
    this.rooms = rooms;
  }

  /** The rooms of `stage`. */
  get stageRooms() {
    return this.rooms.filter(({ stage }) => stage && stage === this.stage);
  }

  /** Whether there is no room, and none is likely to open in a moment. */
  get isDeserted() {
    return this.rooms.length === 0 && performance.now() - this.#lastRoomAt >= GAP_MS;
  }

  /**
   * The room to show in place of one that has closed. With none, ask again later.
   * @param {string | undefined} game That room's.
   * @param {boolean} isProjector
   */
  replacement(game, isProjector) {
    const expectsVisitors = performance.now() - this.#lastVisitorAt < GAP_MS;
    const rooms = isProjector ? this.#busiest() : this.rooms;
    const wanted = isProjector && expectsVisitors ? rooms.filter(visitors) : rooms;
    return (wanted.find((room) => room.game === game) ?? wanted.at(0))?.room;
  }

  /**
   * A projector's next room, as it visits the busiest in turn.
   * @param {string} current
   */
  after(current) {
    const names = this.#busiest()
      .map(({ room }) => room)
      .sort();
    return names.at((names.indexOf(current) + 1) % names.length);
  }

  /**
   * Whether the stage is being played elsewhere, or else only house bots play in this room while
   * others play elsewhere.
   * @param {string} current
   */
  hasBetterThan(current) {
    const listed = this.rooms.find(({ room }) => room === current);
    if (this.stageRooms.length > 0) return listed !== undefined && listed.stage !== this.stage;
    return listed !== undefined && visitors(listed) === 0 && this.rooms.some(visitors);
  }

  /** House bots count only when they are alone on the server. */
  #busiest() {
    if (this.stageRooms.length > 0) return this.stageRooms;
    const size = this.rooms.some(visitors)
      ? visitors
      : (/** @type {Room} */ room) => room.players.length;
    const most = Math.max(...this.rooms.map(size));
    return this.rooms.filter((room) => size(room) > most / 2).sort((a, b) => size(b) - size(a));
  }
}

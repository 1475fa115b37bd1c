// Chooses whom to follow when nobody is at the controls: whoever is in the best fight.

/** @import { World } from "./world.js" */

/** A shot lasts at least this long, so that the picture is calm enough to follow. */
const SHORTEST_SHOT_TICKS = 70;
const LONGEST_SHOT_TICKS = 250;
/** Excitement halves in about two seconds. */
const COOLING = 0.965;

export class Director {
  /** @type {Map<number, number>} By creature. */
  #heat = new Map();
  #shotTicks = 0;

  /**
   * Call it once a tick.
   * @param {World} world
   * @param {number | undefined} current The creature being followed.
   * @returns {number | undefined} The one to follow now.
   */
  choose(world, current) {
    this.#warm(world);
    this.#shotTicks++;
    const star = world.creature(current);
    if (star?.name && this.#shotTicks < SHORTEST_SHOT_TICKS) return current;

    const heat = (/** @type {number} */ id) => this.#heat.get(id) ?? 0;
    const [rival] = world
      .ranking()
      .filter(
        ({ id, presence }) => id !== current && presence === "playing" && world.creature(id)?.hp,
      )
      .sort((a, b) => heat(b.id) - heat(a.id));
    const isDull = !star?.name || star.hp === 0 || this.#shotTicks > LONGEST_SHOT_TICKS;
    if (!rival || !(isDull || heat(rival.id) > 2 * heat(star.id) + 5)) return current;
    this.#shotTicks = 0;
    return rival.id;
  }

  /** @param {World} world */
  #warm(world) {
    for (const [id, heat] of this.#heat) this.#heat.set(id, heat * COOLING);
    for (const { type, by, target, damage = 0 } of world.events) {
      if (type !== "hit") continue;
      const players = [world.creature(by), world.creature(target)].filter(
        (creature) => creature?.name,
      );
      for (const player of players) {
        if (player)
          this.#heat.set(player.id, (this.#heat.get(player.id) ?? 0) + damage * players.length);
      }
    }
  }
}

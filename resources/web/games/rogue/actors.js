// How things look and move between ticks: each creature's picture and glide, and the effects of events.

/** @import { Tiles } from "../../lib/tiles.js" */
/** @import { Creature, Event, Point } from "./types.js" */
/** @import { World } from "./world.js" */
import { number } from "../../lib/format.js";

/** A creature that moves further than this at once has been moved, and did not walk. */
const LEAP_TILES = 8;
const MOST_EFFECTS = 400;
const EFFECT_MS = 1000;
const TALLY_MS = 380;

/** @typedef {Point & {facing: number, lunge: Point, attackedAt: number, hurtAt: number, moving: boolean}} Actor */
/** @typedef {Point & {text: string, colour: string, born: number, drift: number, from?: Point, victim?: number, total?: number}} Effect */

export class Actors {
  /** @type {Effect[]} */
  effects = [];
  /** @type {Map<number, Actor>} */
  #actors = new Map();
  #world;
  #tiles;

  /**
   * @param {World} world
   * @param {Tiles} tiles
   */
  constructor(world, tiles) {
    this.#world = world;
    this.#tiles = tiles;
  }

  /** @param {Pick<Creature, "id" | "kind" | "hp">} creature */
  creatureTile({ id, kind, hp }) {
    if (kind !== "player") return this.#tiles.find(this.#world.setup.monsters[kind]?.sprite);
    return hp > 0 ? this.#tiles.pick("player", id) : this.#tiles.find("wreck");
  }

  /** @param {string} kind */
  itemTile(kind) {
    return this.#tiles.find(this.#world.setup.items[kind]?.sprite, "bag");
  }

  /**
   * Where `creature` is drawn, which trails its true tile by up to a step.
   * @param {Creature} creature
   */
  of({ id, x, y }) {
    let actor = this.#actors.get(id);
    if (!actor) {
      actor = {
        x,
        y,
        facing: 1,
        lunge: { x: 0, y: 0 },
        attackedAt: -Infinity,
        hurtAt: -Infinity,
        moving: false,
      };
      this.#actors.set(id, actor);
    }
    return actor;
  }

  /**
   * Starts the effects of the tick that the world has just applied.
   * @param {number} now
   */
  react(now) {
    for (const id of this.#actors.keys())
      if (!this.#world.creatures.has(id)) this.#actors.delete(id);
    for (const event of this.#world.events) this.#stage(event, now);
    this.effects = this.effects.slice(-MOST_EFFECTS);
  }

  /** Puts everyone on their true tile, and ends all effects. */
  settle() {
    this.#actors.clear();
    this.effects = [];
  }

  /**
   * @param {number} ticks How much game time has passed since the last call.
   * @param {number} now
   */
  advance(ticks, now) {
    this.effects = this.effects.filter((effect) => age(effect, now) < 1);
    for (const creature of this.#world.creatures.values()) {
      const actor = this.of(creature);
      const [east, south] = [creature.x - actor.x, creature.y - actor.y];
      const gap = Math.hypot(east, south);
      actor.moving = gap > 0.01;
      if (!actor.moving) continue;
      // A tile a tick is a walk. One who has fallen behind hurries.
      const share = gap > LEAP_TILES ? 1 : Math.min(1, (ticks * Math.max(0.95, gap * 0.8)) / gap);
      actor.x += east * share;
      actor.y += south * share;
      if (Math.abs(east) > 0.2) actor.facing = Math.sign(east);
    }
  }

  /**
   * @param {Event} event
   * @param {number} now
   */
  #stage({ type, x, y, by, target, damage = 0, points = 0 }, now) {
    const [attacker, victim] = [this.#world.creature(by), this.#world.creature(target)];
    const effect = { x, y, born: now, drift: Math.random() - 0.5 };
    if (type === "drink") this.effects.push({ ...effect, text: "+", colour: "#7dffa8" });
    if ((type === "bank" || type === "take_load") && points > 0) {
      const colour = type === "bank" ? "#7ff5ff" : "#ffd84a";
      this.effects.push({ ...effect, text: `+${number(points)}`, colour });
    }
    if (type !== "hit" && type !== "miss") return;
    const reach = attacker ? Math.hypot(x - attacker.x, y - attacker.y) : 0;
    if (attacker && reach > 0) {
      const actor = this.of(attacker);
      actor.lunge = { x: (x - attacker.x) / reach, y: (y - attacker.y) / reach };
      actor.facing = Math.sign(actor.lunge.x) || actor.facing;
      actor.attackedAt = now;
    }
    const from = reach > 2 ? attacker : undefined;
    if (from) this.effects.push({ ...effect, from, text: "", colour: "#fff3c4" });
    if (!victim) return;
    if (damage > 0) this.of(victim).hurtAt = now;
    // Ten blows a second cannot be read, so those that come close together add up to one number.
    const fresh = this.effects.findLast(
      (other) => other.victim === target && now - other.born < TALLY_MS,
    );
    const total = (fresh?.total ?? 0) + damage;
    const colour = total === 0 ? "#d0d6e8" : victim.name ? "#ff6b6b" : "#ffe680";
    const tally = { victim: target, total, text: total === 0 ? "miss" : `−${total}`, colour };
    if (fresh) Object.assign(fresh, tally);
    else this.effects.push({ ...effect, ...tally });
  }
}

/**
 * From 0 when it is born to 1 when it is gone.
 * @param {Effect} effect
 * @param {number} now
 */
export function age(effect, now) {
  return Math.max(0, now - effect.born) / EFFECT_MS;
}

// The state of a rogue round, rebuilt from views and deltas, and how each player died.

/** @import { Start, Tick } from "../../lib/wire.js" */
/** @import { Changes, Creature, Event, Item, Pack, Pile, Setup, Standing, You } from "./types.js" */
import { words } from "../../lib/format.js";

/** How far back a death is explained. */
export const RECAP_TICKS = 50;

/** @typedef {{tick: number, by: number, attacker: string, damage: number}} Blow */
/** @typedef {{id: number, name: string, tick: number, x: number, y: number, killer: string, blows: Blow[], pack: Pack | undefined}} Death */

export class World {
  tick = -1;
  ticksLeft = 0;
  /** @type {Map<number, Creature>} By id. */
  creatures = new Map();
  /** @type {Map<number, Item>} By id. */
  items = new Map();
  /** @type {Pile[]} */
  piles = [];
  /** @type {Map<number, Standing>} By seat. */
  standings = new Map();
  /** @type {Map<number, Pack>} By seat. Only the admin and the player itself know these. */
  packs = new Map();
  /** @type {Death[]} Oldest first. */
  deaths = [];
  /** @type {Event[]} */
  events = [];
  /** @type {You | undefined} Only in a player's view. */
  you;
  /** @type {Map<number, Blow[]>} By victim. */
  #blows = new Map();
  #start;

  /** @param {Start} start */
  constructor(start) {
    this.#start = start;
    /** @type {Setup} */
    this.setup = start.setup;
  }

  /** @param {Tick} message */
  apply({ tick, view, delta }) {
    /** @type {Changes} */
    const changes = view ?? delta;
    // Dying drops gear, so a death is explained with what its victim held a tick earlier.
    const packsBefore = new Map(this.packs);
    if (view)
      for (const part of [this.creatures, this.items, this.standings, this.packs]) part.clear();
    for (const id of changes.gone ?? []) {
      this.creatures.delete(id);
      this.items.delete(id);
    }
    for (const creature of changes.creatures ?? []) merge(this.creatures, creature.id, creature);
    for (const item of changes.items ?? []) this.items.set(item.id, item);
    this.piles = changes.piles ?? (view ? [] : this.piles);
    for (const standing of changes.standings ?? []) merge(this.standings, standing.seat, standing);
    for (const pack of changes.inventories ?? []) this.packs.set(pack.seat, pack);
    if (changes.you) this.#becomes({ ...(view ? {} : this.you), ...changes.you });
    this.tick = tick;
    this.ticksLeft = changes.ticks_left ?? this.ticksLeft;
    this.events = changes.events ?? [];
    for (const event of this.events) this.#remember(tick, event, packsBefore);
  }

  rewind() {
    this.deaths = [];
    this.#blows.clear();
  }

  /** @param {number | undefined} id */
  creature(id) {
    return id === undefined ? undefined : this.creatures.get(id);
  }

  /**
   * The standing of the player whose creature is `id`.
   * @param {number | undefined} id
   */
  standingOf(id) {
    for (const standing of this.standings.values()) if (standing.id === id) return standing;
    return undefined;
  }

  /**
   * How much of its wait on a shrine `creature` has done, from 0 to 1.
   * @param {Creature} creature
   */
  bankingShare({ banking = 0 }) {
    return banking / (this.setup.bank_ticks ?? 1);
  }

  /** Best first. Equal scores share a rank. */
  ranking() {
    const sorted = [...this.standings.values()].sort((a, b) => b.score - a.score);
    let rank = 0;
    return sorted.map((standing, index) => {
      if (standing.score !== sorted[index - 1]?.score) rank = index + 1;
      return { ...standing, rank };
    });
  }

  /** @param {number | undefined} id */
  nameOf(id) {
    const creature = this.creature(id);
    if (!creature) return "something out of sight";
    return creature.name ?? `a level ${creature.level} ${words(creature.kind)}`;
  }

  /** @param {You} you */
  #becomes(you) {
    const seat = this.#start.seat ?? 0;
    this.you = you;
    this.creatures.set(you.id, you);
    this.standings.set(seat, {
      seat,
      id: you.id,
      name: you.name ?? "You",
      score: you.score,
      deaths: you.deaths,
    });
    this.packs.set(seat, {
      inventory: you.inventory,
      equipment: you.equipment,
      effects: you.effects,
    });
  }

  /**
   * @param {number} tick
   * @param {Event} event
   * @param {Map<number, Pack>} packs
   */
  #remember(tick, { type, x, y, by, target, damage = 0 }, packs) {
    const victim = this.creature(target);
    if (!victim?.name) return;
    const blows = (this.#blows.get(victim.id) ?? []).filter(
      (blow) => blow.tick > tick - RECAP_TICKS,
    );
    if (type === "hit") blows.push({ tick, by, attacker: this.nameOf(by), damage });
    this.#blows.set(victim.id, blows);
    if (type !== "kill") return;
    const pack = packs.get(this.standingOf(victim.id)?.seat ?? -1);
    this.deaths.push({
      id: victim.id,
      name: victim.name,
      tick,
      x,
      y,
      killer: this.nameOf(by),
      blows,
      pack,
    });
  }
}

/**
 * Never changes an entry in place, since a replay applies the same messages again after a seek.
 * @template {object} Entry
 * @param {Map<number, Entry>} entries
 * @param {number} key
 * @param {Entry} patch
 */
function merge(entries, key, patch) {
  entries.set(key, { ...entries.get(key), ...patch });
}

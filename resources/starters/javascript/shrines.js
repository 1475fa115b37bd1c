// Banks your points in rogue's shrines rule set. You need not change this file.

/** @typedef {{x: number, y: number}} Pos */

const DIRECTIONS = ["north", "south", "east", "west"];
/** By default, a load is banked once it is worth this many levels of monster. */
const BANK_AT_LEVELS = 20;
/** The ticks that the last walk to a shrine has to spare. */
const SPARE_TICKS = 20;

/** To choose for yourself when to bank, extend this class and write your own `shouldBank`. */
export class Banker {
  #isBanking = false;
  /** The steps to the nearest shrine, by tile. @type {number[]} */
  #steps = [];
  #rowLength;
  #offsets;

  /** @param {{setup: any, map: any}} match */
  constructor({ setup, map }) {
    this.setup = setup;
    // A tile is a place in the text of the map, whose line breaks keep the rows apart.
    this.#rowLength = setup.width + 1;
    this.#offsets = [-this.#rowLength, this.#rowLength, 1, -1];
    if (setup.bank_ticks) this.#measure(map.rows.join("\n"), map.legend);
  }

  /**
   * Walk to the nearest shrine, and stay until banked and healed? It is asked while you have a load
   * or are hurt. By default, yes with a large load, below half health, or when there is only just
   * time to bank before the round ends.
   * @param {any} view
   */
  shouldBank({ you, ticks_left: ticksLeft }) {
    const { load = 0, hp, max_hp: maxHp } = you;
    const ticksNeeded = (this.stepsToShrine(you) ?? 0) + this.setup.bank_ticks + SPARE_TICKS;
    return (
      load >= BANK_AT_LEVELS * this.setup.points.monster_level ||
      hp < Math.floor(maxHp / 2) ||
      (load > 0 && ticksLeft <= ticksNeeded)
    );
  }

  /**
   * The steps from `pos` to the nearest shrine, if there is a way.
   * @param {Pos} pos
   * @returns {number | undefined}
   */
  stepsToShrine({ x, y }) {
    return x >= 0 && x < this.setup.width ? this.#steps[y * this.#rowLength + x] : undefined;
  }

  /**
   * The next action towards banking, or nothing if it is not time to. Call it on every tick on which
   * you are alive.
   * @param {{you: any, creatures: any[], events: any[]}} view
   * @returns {object | undefined}
   */
  act(view) {
    const { you, creatures, events } = view;
    const steps = this.stepsToShrine(you);
    if (steps === undefined) return undefined;
    const hasBanked = events.some(({ type, by }) => type === "bank" && by === you.id);
    if (hasBanked || (!you.load && you.hp === you.max_hp)) this.#isBanking = false;
    else this.#isBanking ||= this.shouldBank(view);
    if (!this.#isBanking) return undefined;

    if (steps > 0) {
      const here = you.y * this.#rowLength + you.x;
      const way = this.#offsets.findIndex((offset) => this.#steps[here + offset] === steps - 1);
      return { do: "step", dir: DIRECTIONS[way] };
    }
    // A player's hit starts the wait again, so hit back.
    const attackers = events
      .filter(({ type, target }) => (type === "hit" || type === "miss") && target === you.id)
      .map(({ by }) => by);
    const { range } = this.setup.items[you.weapon];
    const foe = creatures.find(
      ({ id, kind, hp, x, y }) =>
        attackers.includes(id) &&
        kind === "player" &&
        hp > 0 &&
        Math.abs(x - you.x) + Math.abs(y - you.y) <= range,
    );
    return foe ? { do: "attack", target: foe.id } : { do: "wait" };
  }

  /**
   * Searches breadth first, from all shrines at once.
   * @param {string} terrain
   * @param {Record<string, {walkable: boolean, shrine?: boolean} | undefined>} legend
   */
  #measure(terrain, legend) {
    const steps = (this.#steps = new Array(terrain.length));
    const queue = [];
    for (let tile = 0; tile < terrain.length; tile++) {
      if (!legend[terrain[tile]]?.shrine) continue;
      steps[tile] = 0;
      queue.push(tile);
    }
    for (const tile of queue) {
      for (const offset of this.#offsets) {
        const next = tile + offset;
        if (steps[next] !== undefined || !legend[terrain[next]]?.walkable) continue;
        steps[next] = steps[tile] + 1;
        queue.push(next);
      }
    }
  }
}

// A rogue view as it will be once the actions in flight have been played. You need not change this.
//
// Your own actions are played forward by the rules, one a tick. An attack deals its mean damage, and
// a monster that is chasing or running takes its likeliest step. All else stays as last reported.

/**
 * @typedef {{x: number, y: number}} Pos
 *
 * @typedef {object} Track A living monster. What it is doing is inferred from view to view.
 * @property {Pos} pos
 * @property {Pos} home Where it last stood idle. It goes no further than the leash from there.
 * @property {boolean} isTimid
 * @property {number} stepsIn The ticks until its next step, or 0 if it is neither chasing nor running.
 */

/** In a tie, a monster that chases takes the first of these. @type {Map<string, number[]>} */
const STEPS = new Map(
  Object.entries({ east: [1, 0], west: [-1, 0], north: [0, -1], south: [0, 1] }),
);
/** What a server plays by if its `setup` does not say. */
const DEFAULTS = { max_effects: 4, pick_up_range: 1 };
/** A monster that steps towards you from further away is not taken to be chasing you. */
const CHASE_RANGE = 6;

/** @type {(a: Pos, b: Pos) => number} */
const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);
/** @type {(from: Pos, offset: number[]) => Pos} */
const moved = ({ x, y }, [dx, dy]) => ({ x: x + dx, y: y + dy });
/** @type {(things: any[], id: unknown) => any} */
const find = (things, id) => things.find((thing) => thing.id === id);
/** @type {(things: any[], thing: any) => void} */
const remove = (things, thing) => void things.splice(things.indexOf(thing), 1);

export class Predictor {
  /** By id. @type {Map<number, Track>} */
  tracks = new Map();

  /** @param {{setup: any, map: any}} match */
  constructor({ setup, map }) {
    this.setup = { ...DEFAULTS, ...setup };
    this.map = map;
  }

  /**
   * Takes in the server's next view.
   * @param {any} view
   */
  observe(view) {
    const before = this.tracks;
    this.tracks = new Map();
    for (const { id, x, y, hp, kind } of view.creatures) {
      const nature = this.setup.monsters[kind];
      if (hp <= 0 || !nature) continue;
      const pos = { x, y };
      const last = before.get(id) ?? { pos, home: pos, stepsIn: 0 };
      const isTimid = nature.behaviour === "timid";
      const closesIn =
        distance(pos, view.you) < Math.min(distance(last.pos, view.you), CHASE_RANGE);
      // One that was due to step and did not has stopped.
      let stepsIn = Math.max(last.stepsIn - 1, 0);
      if (distance(pos, last.pos)) stepsIn = isTimid || closesIn ? nature.step_ticks : 0;
      this.tracks.set(id, { pos, home: stepsIn ? last.home : pos, isTimid, stepsIn });
    }
  }

  /**
   * The view last observed, after `actions`. An action that would be refused changes nothing.
   * @param {any} confirmed
   * @param {any[]} actions
   */
  predict(confirmed, actions) {
    if (!actions.length || confirmed.you.hp <= 0) return confirmed;
    const [view, tracks] = structuredClone([confirmed, this.tracks]);
    for (const action of actions) {
      if (action.do === "step") this.step(view, action.dir);
      else if (action.do === "attack") this.attack(view, action.target, tracks);
      else if (action.do === "pick_up") this.pickUp(view, action.item);
      else this.useItem(view, action);
      this.moveMonsters(view, tracks);
      applyEffects(view.you);
    }
    return view;
  }

  /**
   * @param {{you: any, piles?: any[]}} view
   * @param {string} dir
   */
  step({ you, piles = [] }, dir) {
    const there = moved(you, STEPS.get(dir) ?? [0, 0]);
    if (!this.tile(there).walkable) return;
    Object.assign(you, there);
    for (const pile of piles.filter((pile) => distance(you, pile) === 0)) {
      you.load = (you.load ?? 0) + pile.points;
      remove(piles, pile);
    }
  }

  /**
   * @param {any} view
   * @param {number} id
   * @param {Map<number, Track>} tracks
   */
  attack({ you, creatures }, id, tracks) {
    const victim = find(creatures, id);
    const { range, accuracy, dice, sides, plus } = this.setup.items[you.weapon];
    if (!victim || victim.protected || distance(you, victim) > range) return;
    if (!this.hasLineOfSight(you, victim)) return;
    const chance = accuracy / (accuracy + (victim.defence ?? 0));
    const damage = (dice * (sides + 1)) / 2 + plus + Math.floor(you.level / 2);
    victim.hp = Math.max(victim.hp - Math.trunc(chance * damage), 0);
    const track = tracks.get(id);
    if (track?.isTimid) track.stepsIn ||= 1;
  }

  /**
   * @param {any} view
   * @param {number} id
   */
  pickUp({ you, items }, id) {
    const item = find(items, id);
    if (!item || distance(you, item) > this.setup.pick_up_range) return;
    if (you.inventory.length >= this.setup.inventory_limit) return;
    remove(items, item);
    you.inventory.push({ id, kind: item.kind });
  }

  /**
   * @param {{you: any, items: any[]}} view
   * @param {any} action
   */
  useItem({ you, items }, action) {
    const item = find(you.inventory, action.item);
    if (!item) return;
    const {
      type,
      slot = "weapon",
      defence,
      effect,
      magnitude,
      ticks,
    } = this.setup.items[item.kind];
    if (action.do === "drop") {
      items.push({ ...item, x: you.x, y: you.y });
      items.sort((a, b) => a.id - b.id);
    } else if (action.do === "drink" && type === "potion") {
      you.effects = [...you.effects, { effect, magnitude, ticks }].slice(-this.setup.max_effects);
    } else if (action.do === "equip" && type !== "potion") {
      const replaced = you.equipment[slot];
      you.equipment[slot] = item;
      if (replaced) you.inventory.push(replaced);
      if (type === "weapon") you.weapon = item.kind;
      else {
        const lost = replaced ? this.setup.items[replaced.kind].defence : 0;
        you.defence = (you.defence ?? 0) + defence - lost;
      }
    } else {
      return;
    }
    remove(you.inventory, item);
  }

  /**
   * @param {any} view
   * @param {Map<number, Track>} tracks
   */
  moveMonsters({ you, creatures }, tracks) {
    const gap = (/** @type {Pos} */ { x, y }) => (x - you.x) ** 2 + (y - you.y) ** 2;
    for (const [id, track] of tracks) {
      const monster = find(creatures, id);
      if (monster.hp <= 0 || !track.stepsIn || --track.stepsIn) continue;
      const reach = this.setup.items[monster.weapon].range;
      if (!track.isTimid && distance(monster, you) <= reach) continue;
      // It takes the straightest step towards you, or away if it is timid.
      const [next] = [...STEPS.values()]
        .map((offset) => moved(monster, offset))
        .filter((pos) => this.tile(pos).walkable && distance(pos, track.home) <= this.setup.leash)
        .sort((a, b) => (gap(a) - gap(b)) * (track.isTimid ? -1 : 1));
      Object.assign(monster, next);
      track.stepsIn = this.setup.monsters[monster.kind].step_ticks;
    }
  }

  /**
   * @param {Pos} from
   * @param {Pos} to
   */
  hasLineOfSight(from, to) {
    const offset = [to.x - from.x, to.y - from.y];
    const steps = Math.max(...offset.map(Math.abs));
    /** @type {(i: number, bias: number) => boolean} */
    const isSolid = (i, bias) => {
      const part = offset.map((whole) => Math.floor((2 * whole * i + steps - bias) / (2 * steps)));
      return this.tile(moved(from, part)).solid;
    };
    // A line that runs exactly between two tiles is blocked only if both are solid.
    for (let i = 1; i < steps; i++) if (isSolid(i, 0) && isSolid(i, 1)) return false;
    return true;
  }

  /** @param {Pos} pos */
  tile({ x, y }) {
    return this.map.legend[this.map.rows[y]?.[x]] ?? { walkable: false, solid: true };
  }
}

/** @param {{hp: number, max_hp: number, effects: any[]}} you */
function applyEffects(you) {
  for (const effect of you.effects) {
    if (effect.effect === "heal") you.hp = Math.min(you.hp + effect.magnitude, you.max_hp);
    effect.ticks--;
  }
  you.effects = you.effects.filter((effect) => effect.ticks > 0);
}

// Describes the selected creature or item: its numbers, what it carries, and how it last died.

/** @import { Actors } from "./actors.js" */
/** @import { Carried, Creature, Item, ItemKind, Pack } from "./types.js" */
/** @import { Blow, Death, World } from "./world.js" */
import { el, refill, singleClickButton } from "../../lib/dom.js";
import { clock, count, number, words } from "../../lib/format.js";
import { icon } from "../../lib/tiles.js";
import { RECAP_TICKS } from "./world.js";

export class Inspector {
  #heading = el("div", "portrait");
  #pack = el("div", "pack");
  #death = el("div", "death");
  element = el("section", "inspector", this.#heading, this.#pack, this.#death);
  #world;
  #actors;
  #act;

  /**
   * @param {World} world
   * @param {Actors} actors
   * @param {((action: object) => void) | undefined} act With it, carried items can be used.
   */
  constructor(world, actors, act) {
    this.#world = world;
    this.#actors = actors;
    this.#act = act;
  }

  /**
   * @param {number | undefined} selected
   * @param {Death[]} deaths Oldest first. In a replay, some are still to come.
   */
  show(selected, deaths) {
    const world = this.#world;
    const creature = world.creature(selected);
    const thing = creature ?? world.items.get(selected ?? -1);
    this.element.hidden = !thing;
    if (!thing) return;
    const placing = this.#placing(thing.id);
    refill(this.#heading, [thing, placing], () =>
      creature ? this.#creature(creature, placing) : this.#item(thing),
    );
    // Someone at the keyboard needs their own pack, whatever they are looking at.
    const owner = this.#act ? world.you?.id : thing.id;
    const pack = world.packs.get(world.standingOf(owner)?.seat ?? -1);
    const seconds = pack?.effects.map((effect) => clock(effect.ticks));
    refill(this.#pack, [pack?.inventory, pack?.equipment, seconds], () =>
      pack ? this.#contents(pack) : [],
    );
    const last = deaths.findLast(({ id, tick }) => id === thing.id && tick <= world.tick);
    refill(this.#death, last, (death) => (death ? this.#recap(death) : []));
  }

  /**
   * A player's rank and score. One who is playing is told only its own score, in the standings.
   * @param {number} id
   */
  #placing(id) {
    const ranking = this.#world.you ? [] : this.#world.ranking();
    const own = ranking.find((standing) => standing.id === id);
    return own && `Rank ${own.rank} of ${number(ranking.length)} · ${count(own.score, "point")}`;
  }

  /**
   * @param {Creature} creature
   * @param {string | undefined} placing
   */
  #creature(creature, placing) {
    const { id, x, y, kind, name, hp, max_hp: max, level, weapon, defence = 0 } = creature;
    const { setup, you } = this.#world;
    const monster = setup.monsters[kind];
    const dead = id === you?.id ? `dead, back in ${clock(you.revive_in)}` : "dead";
    const bar = el("meter", {
      max,
      value: hp,
      low: max / 4,
      high: max / 2,
      optimum: max,
      ariaLabel: "Health",
    });
    const facts = [
      monster && `Level ${level} ${monster.behaviour}, sees ${count(monster.sight, "tile")}`,
      `${words(weapon)}: ${abilities(setup.items[weapon])}`,
      `Defence ${defence} · #${id} at ${x}, ${y}${creature.protected ? " · protected" : ""}`,
    ];
    return [
      icon(this.#actors.creatureTile(creature)),
      el(
        "div",
        "row spread",
        el("b", "name", name ?? words(kind)),
        el("span", "num", hp ? `${hp} / ${max}` : dead),
      ),
      bar,
      placing ? el("div", "placing", placing) : "",
      this.#load(creature),
      el("small", "muted", facts.filter(Boolean).join("\n")),
    ];
  }

  /** @param {Creature} creature */
  #load(creature) {
    if (!creature.name || !this.#world.setup.bank_ticks) return "";
    const share = this.#world.bankingShare(creature);
    return el(
      "div",
      "load row spread",
      el("span", "", `Carries ${count(creature.load ?? 0, "point")}`),
      share ? el("progress", { value: share, ariaLabel: "Banking" }) : "",
    );
  }

  /** @param {Item} item */
  #item({ id, x, y, kind }) {
    const facts = `${abilities(this.#world.setup.items[kind])}\n#${id} at ${x}, ${y}`;
    return [
      icon(this.#actors.itemTile(kind)),
      el("b", "name", words(kind)),
      el("small", "muted", facts),
    ];
  }

  /** @param {Pack} pack */
  #contents({ inventory, equipment, effects }) {
    /** @type {(caption: string, things: HTMLElement[]) => HTMLElement[]} */
    const line = (caption, things) =>
      things.length > 0 ? [el("small", "muted", caption), el("div", "slots", ...things)] : [];
    const active = effects.map(({ effect, magnitude, ticks }) =>
      el("span", "badge good", `${effect} ${magnitude} · ${clock(ticks)}`),
    );
    return [
      ...line(
        "Wears",
        Object.values(equipment).map((item) => this.#slot(item)),
      ),
      ...line(
        "Carries",
        inventory.map((item) => this.#slot(item, this.#act)),
      ),
      ...line("Effects", active),
    ];
  }

  /**
   * @param {Carried} item
   * @param {(action: object) => void} [act]
   */
  #slot({ id, kind }, act) {
    const numbers = this.#world.setup.items[kind];
    const [title, picture] = [
      `${words(kind)} #${id}: ${abilities(numbers)}`,
      icon(this.#actors.itemTile(kind)),
    ];
    if (!act) return el("span", { className: "slot", role: "img", title }, picture);
    // The next item takes this one's place, and a double click would use that too.
    const slot = singleClickButton("", () => act(use(id, numbers)), { className: "slot", title });
    slot.append(picture);
    slot.oncontextmenu = (event) => {
      event.preventDefault();
      act({ do: "drop", item: id });
    };
    return slot;
  }

  /** @param {Death} death */
  #recap({ tick, x, y, killer, blows, pack }) {
    /** @type {Map<number, Blow[]>} */
    const byAttacker = new Map();
    for (const blow of blows) byAttacker.set(blow.by, [...(byAttacker.get(blow.by) ?? []), blow]);
    const lines = [...byAttacker.values()]
      .map((own) => ({ own, total: own.reduce((sum, blow) => sum + blow.damage, 0) }))
      .sort((a, b) => b.total - a.total)
      .map(({ own, total }) =>
        el("li", "name", `${total} from ${own[0].attacker}, in ${count(own.length, "hit")}`),
      );
    const potions = pack?.inventory.filter(
      ({ kind }) => this.#world.setup.items[kind]?.effect,
    ).length;
    return [
      el("b", "bad name", `Killed by ${killer}`),
      el("div", "muted", `Tick ${tick}, at ${x}, ${y}. Damage in its last ${RECAP_TICKS / 10} s:`),
      el("ul", {}, ...lines),
      potions ? el("div", "muted", `It was carrying ${count(potions, "potion")}.`) : "",
    ];
  }
}

/**
 * The action that uses a carried item.
 * @param {number} item
 * @param {ItemKind | undefined} kind
 */
export function use(item, kind) {
  return { do: kind?.effect ? "drink" : "equip", item };
}

/** @param {ItemKind | undefined} kind */
function abilities(kind) {
  if (kind?.dice)
    return `${kind.dice}d${kind.sides}${kind.plus ? `+${kind.plus}` : ""}, range ${kind.range}`;
  if (kind?.effect) return `${kind.effect} ${kind.magnitude} for ${count(kind.ticks ?? 0, "tick")}`;
  return `defence ${kind?.defence ?? 0}`;
}

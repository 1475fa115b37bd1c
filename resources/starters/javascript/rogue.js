// A rogue bot. Run it with `node bot.js`, then make it better.
//
// On each tick it gets a view and answers with one action. Both are plain objects, exactly as on
// the wire: the server describes them at /api/schema. With lag, the view shows the actions that you
// have sent as already played.

import { Banker } from "./shrines.js";
import { run } from "./tenhertz.js";

/** @typedef {{x: number, y: number}} Pos */

const DIRECTIONS = ["north", "south", "east", "west"];
/** A search gives up after this many tiles. */
const SEARCH_MAX = 4000;

/**
 * @param {Pos} a
 * @param {Pos} b
 */
const distance = (a, b) => Math.abs(a.x - b.x) + Math.abs(a.y - b.y);

run("rogue", ({ setup, map }) => {
  // This function runs once a round, so what is declared here lasts for a round.
  /** @type {Pos | undefined} */
  let stroll;
  let strolls = 0;
  /** @type {number[]} */
  let route = [];
  const outOfReach = new Set();
  const banker = new Banker({ setup, map });

  // A tile is a place in this text, since numbers are much quicker to search than objects.
  const terrain = map.rows.join("\n");
  const rowLength = setup.width + 1;
  const offsets = [-rowLength, rowLength, 1, -1];
  const tileAt = (/** @type {Pos} */ { x, y }) => y * rowLength + x;

  /**
   * How good a weapon or a piece of armour is.
   * @param {{kind: string} | undefined} item
   */
  function power(item) {
    const kind = item ? setup.items[item.kind] : { defence: 0 };
    return kind.type === "weapon" ? (kind.dice * (kind.sides + 1)) / 2 + kind.plus : kind.defence;
  }

  /**
   * The tiles of a shortest walk from `start` to any of `goals`, by breadth-first search.
   * @param {number} start
   * @param {number[]} goals
   */
  function search(start, goals) {
    const cameFrom = new Map([[start, start]]);
    for (let tile of cameFrom.keys()) {
      if (goals.includes(tile)) {
        const walk = [tile];
        while (tile !== start) walk.unshift((tile = cameFrom.get(tile) ?? start));
        return walk;
      }
      if (cameFrom.size > SEARCH_MAX) break;
      for (const offset of offsets) {
        const next = tile + offset;
        if (!cameFrom.has(next) && map.legend[terrain[next]]?.walkable) cameFrom.set(next, tile);
      }
    }
    for (const goal of goals) outOfReach.add(goal);
    return [];
  }

  /**
   * The next step to one of `places`. A search is costly, so a route is kept while it is of use.
   * @param {Pos} from
   * @param {Pos[]} places
   */
  function stepTowards(from, places) {
    const here = tileAt(from);
    const goals = places.map(tileAt).filter((tile) => !outOfReach.has(tile));
    if (!goals.length) return undefined;
    if (!route.includes(here) || !goals.includes(route[route.length - 1])) {
      route = search(here, goals);
    }
    const dir = DIRECTIONS[offsets.indexOf(route[route.indexOf(here) + 1] - here)];
    return dir && { do: "step", dir };
  }

  /** @param {Pos} pos */
  function isWalkable({ x, y }) {
    return map.legend[map.rows[y]?.[x]]?.walkable;
  }

  return (view, note) => {
    const { you } = view;
    if (you.hp <= 0) return { do: "wait" };

    /** @param {any} item */
    const isPotion = (item) => setup.items[item.kind].type === "potion";
    /** @param {any} item */
    const isUpgrade = (item) =>
      !isPotion(item) &&
      power(item) > power(you.equipment[setup.items[item.kind].slot ?? "weapon"]);

    // First look after yourself.
    const potion = you.inventory.find(isPotion);
    if (potion && you.hp < you.max_hp / 3 && !you.effects.length) {
      return { do: "drink", item: potion.id };
    }
    const upgrade = you.inventory.find(isUpgrade);
    if (upgrade) return { do: "equip", item: upgrade.id };
    const junk = you.inventory.find((/** @type {any} */ item) => !isPotion(item));
    if (junk) return { do: "drop", item: junk.id };

    // By the shrines rules, points count only once they are banked. In classic this does nothing.
    const banking = banker.act(view);
    if (banking) {
      note.text = "banking";
      return banking;
    }

    // Then deal with what is beside you. A kill scores by the monster's level.
    /** @type {any[][]} */
    const [creatures, items] = [view.creatures, view.items];
    const monsters = creatures.filter((other) => other.kind !== "player" && other.hp > 0);
    const foe = monsters.find((monster) => distance(you, monster) <= 1);
    if (foe) return { do: "attack", target: foe.id };
    const hasRoom = you.inventory.length < setup.inventory_limit;
    const loot = items.filter((item) => hasRoom && (isPotion(item) || isUpgrade(item)));
    const find = loot.find((item) => distance(you, item) <= (setup.pick_up_range ?? 1));
    if (find) return { do: "pick_up", item: find.id };

    // Then walk to the nearest loot, pile of dropped points or weak monster.
    const weak = monsters.filter((monster) => monster.hp * 4 < you.hp);
    const goals = [...loot, ...(view.piles ?? []), ...weak];
    note.text = `${goals.length} things worth a walk`;
    const step = stepTowards(you, goals);
    if (step) return step;

    // With nothing in sight, stroll. Turning by the golden angle never repeats a heading.
    const onward = stroll && isWalkable(stroll) && stepTowards(you, [stroll]);
    if (onward) return onward;
    const angle = ++strolls * 2.4;
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)].map((part) => Math.round(25 * part));
    stroll = { x: you.x + dx, y: you.y + dy };
    return { do: "wait" };
  };
});

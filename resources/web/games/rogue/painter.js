// Draws one frame of the map: ground, shrines, items, creatures, names, loads, effects and debug marks.

/** @import { Tiles } from "../../lib/tiles.js" */
/** @import { Mark } from "../../lib/wire.js" */
/** @import { Actors } from "./actors.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Terrain } from "./terrain.js" */
/** @import { Creature, Point } from "./types.js" */
/** @import { World } from "./world.js" */
import { markColour } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { TILE } from "../../lib/tiles.js";
import { age } from "./actors.js";

/** What a player sees, in tiles. */
const SIGHT = { width: 80, height: 40 };
/** Below this scale, only players get bars and names, and are drawn larger than their tile. */
const FAR_SCALE = 14;
const ACCENT = "#ffc24b";
const INK = "#0e1220";
export const GOLD = "#ffd84a";
export const SHRINE_LIGHT = "#7ff5ff";

/** @typedef {{world: World, actors: Actors, terrain: Terrain, camera: Camera, tiles: Tiles}} Scene */

export class Painter {
  #pen;
  #scene;
  #now = 0;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Scene} scene
   */
  constructor(pen, scene) {
    this.#pen = pen;
    this.#scene = scene;
  }

  /**
   * @param {number} now
   * @param {number | undefined} selected
   * @param {Mark[]} marks
   */
  draw(now, selected, marks) {
    const [pen, { world, actors, terrain, camera, tiles }] = [this.#pen, this.#scene];
    this.#now = now;
    pen.clearRect(0, 0, camera.width, camera.height);
    terrain.draw(pen, camera);
    pen.imageSmoothingEnabled = camera.scale < FAR_SCALE;

    const { left, top, right, bottom } = camera.bounds();
    const inSight = (/** @type {Point} */ { x, y }) =>
      x > left - 3 && x < right + 2 && y > top - 3 && y < bottom + 2;
    /** The dead lie under the living, and players stand before monsters. @param {Creature} creature */
    const depth = ({ id, y, hp, name }) =>
      hp ? y + (name ? 0.3 : 0) + (id === selected ? 0.3 : 0) : -1;
    const creatures = [...world.creatures.values()]
      .filter(inSight)
      .sort((a, b) => depth(a) - depth(b));
    const [shrines, piles] = [terrain.shrines.filter(inSight), world.piles.filter(inSight)];
    const glow = Math.max(camera.scale, FAR_SCALE) * 0.95;
    for (const shrine of shrines) this.#oval(this.#centre(shrine), glow, glow, `${SHRINE_LIGHT}38`);
    for (const shrine of shrines)
      this.#sprite(tiles.find("shrine"), this.#centre(shrine), Math.max(camera.scale, FAR_SCALE));
    for (const item of [...world.items.values()].filter(inSight)) {
      const centre = this.#centre(item);
      this.#oval(centre, camera.scale * 0.5, camera.scale * 0.5, "#fff6c840");
      this.#sprite(actors.itemTile(item.kind), centre, camera.scale * 0.8);
    }
    for (const creature of creatures) this.#creature(creature, creature.id === selected);
    // A pile starts on a corpse, which would hide it.
    for (const pile of piles)
      this.#sprite(tiles.find("pile"), this.#centre(pile), Math.max(camera.scale, FAR_SCALE));
    if (world.you && !terrain.allInView) this.#dimUnseen(world.you);
    for (const mark of marks.filter(inSight)) this.#mark(mark);
    for (const pile of piles) this.#points(pile.points, this.#centre(pile), camera.scale);
    for (const creature of creatures) this.#load(creature);
    for (const creature of creatures) this.#health(creature);
    this.#names(creatures, selected);
    if (camera.scale >= FAR_SCALE) this.#effects(inSight);
  }

  /** @param {Point} tile */
  #centre({ x, y }) {
    return this.#scene.camera.toScreen(x + 0.5, y + 0.5);
  }

  /** @param {Creature} creature */
  #size({ name }) {
    return Math.max(this.#scene.camera.scale, name ? 22 : 10);
  }

  /**
   * @param {Creature} creature
   * @param {boolean} isSelected
   */
  #creature(creature, isSelected) {
    const [pen, { actors, world }] = [this.#pen, this.#scene];
    const [actor, size, tile] = [
      actors.of(creature),
      this.#size(creature),
      actors.creatureTile(creature),
    ];
    const centre = this.#centre(actor);
    const feet = { x: centre.x, y: centre.y + size * 0.42 };
    if (isSelected) this.#oval(feet, size * 0.62, size * 0.28, "#ffc24b40", ACCENT);
    if (creature.hp === 0) {
      pen.globalAlpha = creature.name ? 1 : 0.4;
      this.#sprite(tile, centre, size, 1, creature.name ? 1 : -0.7);
      pen.globalAlpha = 1;
      return;
    }
    this.#oval(feet, size * 0.38, size * 0.14, "#14102850");
    const thrust = Math.max(0, 1 - (this.#now - actor.attackedAt) / 110) * size * 0.22;
    const hop = actor.moving ? Math.abs(Math.sin(this.#now / 64)) * size * 0.07 : 0;
    const at = { x: centre.x + actor.lunge.x * thrust, y: centre.y + actor.lunge.y * thrust - hop };
    if (this.#now - actor.hurtAt < 160) this.#oval(at, size * 0.58, size * 0.58, "#ff3b3b70");
    this.#sprite(tile, at, size, actor.facing);
    if (creature.name && creature.weapon !== world.setup.unarmed) {
      const hand = { x: at.x + actor.facing * size * 0.55, y: at.y + size * 0.02 };
      this.#sprite(actors.itemTile(creature.weapon), hand, size * 0.7, actor.facing);
    }
    if (creature.protected) this.#oval(at, size * 0.66, size * 0.66, "#9fe6ff30", "#c8f1ff");
  }

  /** @param {Creature} creature */
  #health(creature) {
    const [pen, { actors, camera }] = [this.#pen, this.#scene];
    const share = creature.hp / creature.max_hp;
    if (share === 0 || (!creature.name && (share === 1 || camera.scale < FAR_SCALE))) return;
    const [size, centre] = [this.#size(creature), this.#centre(actors.of(creature))];
    const height = Math.max(3, Math.round(size / 11));
    const [left, top] = [
      Math.round(centre.x - size / 2),
      Math.round(centre.y - size / 2 - height - 2),
    ];
    pen.fillStyle = INK;
    pen.fillRect(left - 1, top - 1, size + 2, height + 2);
    pen.fillStyle = share > 0.5 ? "#62e98b" : share > 0.25 ? ACCENT : "#ff5555";
    pen.fillRect(left, top, size * share, height);
  }

  /**
   * The points that a player carries, and a ring that closes while it banks them.
   * @param {Creature} creature
   */
  #load(creature) {
    if (!creature.load && !creature.banking) return;
    const [pen, { actors, world }] = [this.#pen, this.#scene];
    const [size, centre] = [this.#size(creature), this.#centre(actors.of(creature))];
    const [top, turn] = [-Math.PI / 2, 2 * Math.PI * world.bankingShare(creature)];
    pen.beginPath();
    pen.arc(centre.x, centre.y, size * 0.66, top, top + turn);
    Object.assign(pen, { lineWidth: 6, strokeStyle: INK }).stroke();
    Object.assign(pen, { lineWidth: 3, strokeStyle: SHRINE_LIGHT }).stroke();
    if (creature.load) this.#points(creature.load, centre, size);
  }

  /**
   * Writes a number of points under something of this `size`.
   * @param {number} points
   * @param {Point} centre
   * @param {number} size
   */
  #points(points, { x, y }, size) {
    const height = Math.max(11, Math.min(16, Math.round(size * 0.36)));
    this.#text(number(points), { x, y: y + size * 0.62 + height * 0.6 }, height, GOLD);
  }

  /**
   * A name that would cover another moves up, and is left out if there is no room there either.
   * @param {Creature[]} creatures
   * @param {number | undefined} selected
   */
  #names(creatures, selected) {
    const [pen, { actors, camera }] = [this.#pen, this.#scene];
    const height = Math.max(12, Math.min(18, Math.round(camera.scale * 0.36)));
    /** @type {(Point & {width: number})[]} */
    const placed = [];
    const first = (/** @type {Creature} */ { id }) => (id === selected ? -1 : id);
    for (const player of creatures.filter(({ name }) => name).sort((a, b) => first(a) - first(b))) {
      const name = player.name ?? "";
      pen.font = font(height);
      const { width } = pen.measureText(name);
      const { x, y: middle } = this.#centre(actors.of(player));
      const lowest = middle - this.#size(player) * 0.62 - height * 0.8;
      const isFree = (/** @type {number} */ y) =>
        placed.every(
          (other) =>
            Math.abs(other.y - y) >= height || Math.abs(other.x - x) > (other.width + width) / 2,
        );
      const y = [0, 1, 2].map((line) => lowest - line * (height + 1)).find(isFree);
      if (y === undefined) continue;
      placed.push({ x, y, width });
      this.#text(name, { x, y }, height, player.id === selected ? ACCENT : "#fff");
    }
  }

  /** @param {(point: Point) => boolean} inSight */
  #effects(inSight) {
    const [pen, { actors, camera }] = [this.#pen, this.#scene];
    for (const effect of actors.effects.filter(inSight)) {
      const [life, at] = [age(effect, this.#now), this.#centre(effect)];
      if (effect.from && life < 0.2) this.#shot(this.#centre(effect.from), at, life / 0.2);
      pen.globalAlpha = Math.min(1, 2.5 * (1 - life));
      const risen = {
        x: at.x + effect.drift * life * camera.scale * 2,
        y: at.y - life * camera.scale * 1.8,
      };
      this.#text(
        effect.text,
        risen,
        Math.max(11, camera.scale * (effect.text === "miss" ? 0.3 : 0.42)),
        effect.colour,
      );
    }
    pen.globalAlpha = 1;
  }

  /**
   * @param {Point} from
   * @param {Point} to
   * @param {number} progress
   */
  #shot(from, to, progress) {
    const pen = this.#pen;
    pen.beginPath();
    for (const share of [Math.max(0, progress - 0.3), progress]) {
      pen.lineTo(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share);
    }
    pen.globalAlpha = 1;
    pen.strokeStyle = "#fff3c4";
    pen.lineWidth = 3;
    pen.stroke();
  }

  /** @param {Mark} mark */
  #mark(mark) {
    const [pen, { camera }] = [this.#pen, this.#scene];
    const { x, y } = camera.toScreen(mark.x, mark.y);
    pen.fillStyle = pen.strokeStyle = markColour(mark);
    pen.lineWidth = 2;
    pen.strokeRect(x + 1, y + 1, camera.scale - 2, camera.scale - 2);
    pen.globalAlpha = 0.25;
    pen.fillRect(x, y, camera.scale, camera.scale);
    pen.globalAlpha = 1;
    if (mark.label)
      this.#text(mark.label, { x: x + camera.scale / 2, y: y + camera.scale + 9 }, 13, "#fff");
  }

  /**
   * Darkens all that lies outside the player's window.
   * @param {Point} you
   */
  #dimUnseen(you) {
    const [pen, { camera, terrain }] = [this.#pen, this.#scene];
    const left = Math.max(0, Math.min(you.x - SIGHT.width / 2, terrain.width - SIGHT.width));
    const top = Math.max(0, Math.min(you.y - SIGHT.height / 2, terrain.height - SIGHT.height));
    const { x, y } = camera.toScreen(left, top);
    pen.beginPath();
    pen.rect(0, 0, camera.width, camera.height);
    pen.rect(x, y, SIGHT.width * camera.scale, SIGHT.height * camera.scale);
    pen.fillStyle = `${INK}a0`;
    pen.fill("evenodd");
  }

  /**
   * @param {number} tile
   * @param {Point} centre
   * @param {number} size
   * @param {number} [across] -1 mirrors it.
   * @param {number} [down] Below 0 turns it over.
   */
  #sprite(tile, centre, size, across = 1, down = 1) {
    const pen = this.#pen;
    pen.save();
    pen.translate(Math.round(centre.x), Math.round(centre.y));
    pen.scale(across, down);
    pen.drawImage(
      this.#scene.tiles.atlas,
      tile * TILE,
      0,
      TILE,
      TILE,
      -size / 2,
      -size / 2,
      size,
      size,
    );
    pen.restore();
  }

  /**
   * @param {Point} centre
   * @param {number} across
   * @param {number} down
   * @param {string} fill
   * @param {string} [edge]
   */
  #oval({ x, y }, across, down, fill, edge) {
    const pen = this.#pen;
    pen.beginPath();
    pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
    pen.fillStyle = fill;
    pen.fill();
    if (!edge) return;
    pen.strokeStyle = edge;
    pen.lineWidth = 2;
    pen.stroke();
  }

  /**
   * @param {string} text
   * @param {Point} centre
   * @param {number} height
   * @param {string} colour
   */
  #text(text, { x, y }, height, colour) {
    const pen = this.#pen;
    Object.assign(pen, {
      font: font(height),
      textAlign: "center",
      textBaseline: "middle",
      lineJoin: "round",
    });
    Object.assign(pen, { lineWidth: 3.5, strokeStyle: INK, fillStyle: colour });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}

/** @param {number} height */
function font(height) {
  return `700 ${Math.round(height)}px system-ui, sans-serif`;
}

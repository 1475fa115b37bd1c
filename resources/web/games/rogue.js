// Shows rogue: the whole world to a watcher, or its own window to a player. The parts are in `rogue/`.

/** @import { Create, Host, Renderer, Row } from "../lib/renderer.js" */
/** @import { Tiles } from "../lib/tiles.js" */
/** @import { Mark, Tick } from "../lib/wire.js" */
/** @import { Event, Point, Standing } from "./rogue/types.js" */
import { button, el } from "../lib/dom.js";
import { clock, count, number, words } from "../lib/format.js";
import { request } from "../lib/net.js";
import { loadTiles } from "../lib/tiles.js";
import { Actors } from "./rogue/actors.js";
import { Camera, steerByPointer } from "./rogue/camera.js";
import { DeathIndex } from "./rogue/deaths.js";
import { Director } from "./rogue/director.js";
import { Inspector } from "./rogue/inspector.js";
import { Minimap } from "./rogue/minimap.js";
import { Painter } from "./rogue/painter.js";
import { Terrain, canvasPen } from "./rogue/terrain.js";
import { World } from "./rogue/world.js";

const ZOOM_STEP = 1.5;
const URGENT_TICKS = 150;
/** @type {Record<string, Point | undefined>} */
const PANS = {
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
};

/** @type {{path: string, terrain: Terrain} | undefined} Classic rounds all use one map. */
let lastMap;

/** @type {Create} */
export async function create(host) {
  const { map, setup } = host.start;
  const tiles = await loadTiles();
  if (!lastMap || lastMap.path !== setup.map) {
    lastMap = {
      path: setup.map,
      terrain: new Terrain(map ?? (await (await request(setup.map)).json()), tiles),
    };
  }
  return new Rogue(host, tiles, lastMap.terrain);
}

/** @implements {Renderer} */
class Rogue {
  /** @type {"auto" | "follow" | "free"} Who steers: the director, the selected creature, or a person. */
  #mode = "auto";
  /** @type {number | undefined} The id of a creature or an item. */
  #selected;
  /** @type {Mark[]} */
  #marks = [];
  #director = new Director();
  #pen = canvasPen();
  #steer = button("", () => this.direct());
  #lastFrameAt = 0;
  #frame = 0;
  #isSized = false;
  #host;
  #world;
  #actors;
  #camera;
  #painter;
  #minimap;
  #inspector;
  #deathIndex;

  /**
   * @param {Host} host
   * @param {Tiles} tiles
   * @param {Terrain} terrain
   */
  constructor(host, tiles, terrain) {
    this.#host = host;
    const world = (this.#world = new World(host.start));
    const actors = (this.#actors = new Actors(world, tiles));
    const middle = { x: terrain.width / 2, y: terrain.height / 2 };
    const camera = (this.#camera = new Camera(terrain, world.setup.town ?? middle));
    const scene = { world, actors, terrain, camera, tiles };
    this.#painter = new Painter(this.#pen, scene);
    this.#minimap = new Minimap(scene, (at) => this.#lookAt(at));
    this.#inspector = new Inspector(world, actors, host.act);
    this.#deathIndex =
      host.recording && new DeathIndex(host.start, host.recording, ({ id }) => this.#follow(id));
    host.panel.append(this.#deathIndex?.element ?? "", this.#inspector.element);
    host.surface.append(this.#makeCanvas(), this.#minimap.element, this.#makeTools());
    this.#frame = requestAnimationFrame((now) => this.#draw(now));
  }

  /**
   * @param {Tick} tick
   * @param {boolean} seeking
   */
  apply(tick, seeking) {
    const world = this.#world;
    world.apply(tick);
    if (seeking) this.#actors.settle();
    else this.#actors.react(performance.now());
    for (const event of world.events) this.#announce(event);
    if (world.you) {
      if (!world.creature(this.#selected) && !world.items.has(this.#selected ?? -1))
        this.#selected = world.you.id;
    } else if (this.#mode === "auto") {
      const { name } = this.#host.followed;
      const followed = name && world.ranking().find((standing) => standing.name === name);
      if (followed) this.#select(followed.id);
      else if (!(seeking && world.creature(this.#selected)))
        this.#selected = this.#director.choose(world, this.#selected);
    }
  }

  /** @param {Mark[]} marks */
  paint(marks) {
    this.#marks = marks;
    this.#inspector.show(this.#selected, this.#deathIndex?.update() ?? this.#world.deaths);
    this.#steer.ariaPressed = String(this.#mode === "auto");
  }

  summary() {
    const world = this.#world;
    return {
      title: world.setup.rules === "shrines" ? "Shrines" : "Rogue",
      clock: clock(world.ticksLeft),
      urgent: world.ticksLeft < URGENT_TICKS,
      rows: world.ranking().map((standing) => this.#row(standing)),
      focus: this.#host.start.seat ?? world.standingOf(this.#selected)?.seat,
    };
  }

  /** @param {number} seat */
  focus(seat) {
    this.#follow(this.#world.standings.get(seat)?.id);
  }

  rewind() {
    this.#world.rewind();
  }

  direct() {
    this.#mode = "auto";
    this.#host.followed.name = undefined;
    this.#selected = this.#world.you?.id ?? this.#selected;
    this.#comeClose();
    this.#host.changed();
  }

  destroy() {
    cancelAnimationFrame(this.#frame);
  }

  #makeCanvas() {
    const canvas = Object.assign(this.#pen.canvas, {
      className: "map",
      tabIndex: 0,
      ariaLabel: "Map",
    });
    const pan = () => this.#lookAt(this.#camera);
    steerByPointer(canvas, this.#camera, { pan, click: (at) => this.#click(at) });
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const camera = this.#camera;
      if (event.key === "+" || event.key === "=") camera.zoom(ZOOM_STEP);
      if (event.key === "-") camera.zoom(1 / ZOOM_STEP);
      const way = PANS[event.key];
      if (!way || this.#host.act) return;
      event.preventDefault();
      this.#lookAt({
        x: camera.x + (way.x * 80) / camera.scale,
        y: camera.y + (way.y * 80) / camera.scale,
      });
    };
    return canvas;
  }

  #makeTools() {
    const camera = this.#camera;
    this.#steer.append(this.#host.start.seat === undefined ? "Follow the action" : "Follow");
    return el(
      "div",
      "tools row",
      button("−", () => camera.zoom(1 / ZOOM_STEP), { ariaLabel: "Zoom out" }),
      button("+", () => camera.zoom(ZOOM_STEP), { ariaLabel: "Zoom in" }),
      button("Whole map", () => camera.zoom(0)),
      this.#steer,
    );
  }

  /** @param {Point} at */
  #lookAt({ x, y }) {
    this.#mode = "free";
    this.#camera.moveTo(x, y);
    this.#host.changed();
  }

  #comeClose() {
    const camera = this.#camera;
    if (camera.showsAll()) camera.scale = camera.closeScale();
  }

  /** @param {number | undefined} id */
  #select(id) {
    this.#selected = id;
    if (!this.#world.you) {
      this.#mode = "follow";
      this.#host.followed.name = this.#world.standingOf(id)?.name;
    }
    this.#host.changed();
  }

  /** @param {number | undefined} id */
  #follow(id) {
    this.#select(id);
    this.#comeClose();
  }

  /** @param {Point} at */
  #click(at) {
    const gap = (/** @type {Point} */ { x, y }) => Math.hypot(x + 0.5 - at.x, y + 0.5 - at.y);
    const creatures = [...this.#world.creatures.values()].map((one) => ({
      id: one.id,
      gap: gap(this.#actors.of(one)),
    }));
    const items = [...this.#world.items.values()].map((item) => ({ id: item.id, gap: gap(item) }));
    const [nearest] = [...creatures, ...items].sort((a, b) => a.gap - b.gap);
    // Creatures are quick and may be tiny, so a near miss counts.
    if (nearest?.gap < Math.max(1.5, 20 / this.#camera.scale)) this.#select(nearest.id);
  }

  /** @param {number} now */
  #draw(now) {
    this.#frame = requestAnimationFrame((next) => this.#draw(next));
    const elapsedMs = now - this.#lastFrameAt;
    this.#lastFrameAt = now;
    if (!this.#fitCanvas()) return;
    const ticks = (elapsedMs * this.#host.speed()) / 100;
    this.#actors.advance(ticks, now);
    const star = this.#world.you ?? this.#world.creature(this.#selected);
    if (star && this.#mode !== "free") {
      const [camera, { x, y }] = [this.#camera, this.#actors.of(star)];
      const share = 1 - Math.exp(-Math.max(ticks, elapsedMs / 100) / 2.5);
      camera.moveTo(
        camera.x + (x + 0.5 - camera.x) * share,
        camera.y + (y + 0.5 - camera.y) * share,
      );
    }
    this.#painter.draw(now, this.#selected, this.#marks);
    this.#minimap.draw(this.#selected);
  }

  /** Gives the canvas a pixel for each of the screen's. Returns whether it is on screen at all. */
  #fitCanvas() {
    const [{ canvas }, camera] = [this.#pen, this.#camera];
    const { clientWidth: width, clientHeight: height } = canvas;
    if (width === 0 || height === 0) return false;
    const density = Math.min(2, Math.ceil(devicePixelRatio));
    if (canvas.width === width * density && canvas.height === height * density) return true;
    const wasClose = !this.#isSized || camera.scale === camera.closeScale();
    Object.assign(canvas, { width: width * density, height: height * density });
    Object.assign(camera, { width, height });
    this.#pen.scale(density, density);
    this.#isSized = true;
    camera.zoom(wasClose ? camera.closeScale() / camera.scale : 1);
    return true;
  }

  /**
   * @param {Standing & {rank: number}} standing
   * @returns {Row}
   */
  #row({ seat, id, name, rank, score, kills, deaths, presence = "playing" }) {
    const { hp = 0, load } = this.#world.creature(id) ?? {};
    const record = kills === undefined ? count(deaths, "death") : `${kills} K · ${deaths} D`;
    return {
      seat,
      name,
      lead: this.#world.you ? "" : String(rank),
      tile: this.#actors.creatureTile({ id, kind: "player", hp }),
      detail: presence === "playing" ? record : presence,
      value: number(score),
      pending: load && presence === "playing" ? `+${number(load)}` : "",
      faded: presence !== "playing" || hp === 0,
    };
  }

  /** @param {Event} event */
  #announce({ type, by, target, kind = "", points = 0 }) {
    const world = this.#world;
    const [doer, victim] = [world.creature(by), world.creature(target)];
    const [who, whom] = [world.nameOf(by), world.nameOf(target)];
    if (type === "kill" && victim?.name)
      return this.#host.announce(`${whom} was killed by ${who}`, "bad");
    const amount = count(points, "point");
    if (type === "bank" && points > 0) this.#host.announce(`${who} banked ${amount}`, "good");
    if (type === "drop_load") this.#host.announce(`${who} dropped ${amount}`, "bad");
    if (type === "take_load") this.#host.announce(`${who} took a pile of ${amount}`);
    // In a crowd or on a small map, the rest is too much to read, but for the one being followed.
    const isBusy = world.standings.size > 12 || world.setup.rules === "shrines";
    if (!doer?.name || (isBusy && by !== this.#selected)) return;
    if (type === "kill") this.#host.announce(`${who} killed ${whom}`);
    if (type === "equip") this.#host.announce(`${who} equipped ${words(kind)}`, "good");
    if (type === "drink") this.#host.announce(`${who} drank ${words(kind)}`, "good");
    if (type === "pick_up" && by === world.you?.id)
      this.#host.announce(`${who} picked up ${words(kind)}`);
  }
}

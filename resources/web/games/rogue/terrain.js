// Paints the ground: in chunks at full detail, and once in small for when it is seen from afar.

/** @import { Tiles } from "../../lib/tiles.js" */
/** @import { Camera } from "./camera.js" */
/** @import { MapDocument } from "./types.js" */
import { el } from "../../lib/dom.js";
import { TILE } from "../../lib/tiles.js";

/** The side of a chunk, in tiles. */
const CHUNK = 32;
/** A megabyte each, and enough to cover a large screen at the smallest scale that uses them. */
const CHUNKS_KEPT = 120;
const OVERVIEW_BELOW_SCALE = 10;
const OVERVIEW_PIXELS = 2000;

/** Things that stand on the ground of their neighbours. */
const STANDING = new Set(["tree", "rock", "fence", "grave"]);
const GROUNDS = new Set(["grass", "forest", "swamp", "sand", "ash", "cobbles", "floor"]);
/** Each frays over the edges of those before it, so that borders are not ruled lines. */
const LAYERS = [
  "lava",
  "water",
  "cobbles",
  "crops",
  "road",
  "sand",
  "ash",
  "swamp",
  "grass",
  "forest",
];
const SIDES = [
  [0, -1],
  [-1, 0],
  [1, 0],
  [0, 1],
];

export class Terrain {
  /** @type {Map<string, HTMLCanvasElement>} */
  #chunks = new Map();
  /** @type {HTMLCanvasElement | undefined} */
  #overview;
  #kinds;
  #grounds;
  #tiles;

  /**
   * @param {MapDocument} map
   * @param {Tiles} tiles
   */
  constructor({ rows, legend, all_in_view: allInView = false }, tiles) {
    this.#tiles = tiles;
    this.allInView = allInView;
    this.shrines = rows.flatMap((row, y) =>
      [...row].flatMap((symbol, x) => (legend[symbol]?.shrine ? [{ x, y }] : [])),
    );
    this.#kinds = rows.map((row) => [...row].map((symbol) => legend[symbol]?.terrain ?? "rock"));
    this.#grounds = this.#kinds.map((row, y) => row.map((_, x) => this.#groundUnder(x, y)));
    this.width = this.#kinds[0].length;
    this.height = rows.length;
  }

  /** The map at one pixel a tile, each the mean colour of its picture. It is quick to make. */
  sketch() {
    const swatch = canvasPen(1, 1);
    swatch.imageSmoothingQuality = "high";
    /** @type {Map<string, Uint8ClampedArray>} */
    const colours = new Map();
    const image = new ImageData(this.width, this.height);
    for (const [index, kind] of this.#kinds.flat().entries()) {
      if (!colours.has(kind)) {
        for (const name of ["grass", kind]) {
          swatch.drawImage(
            this.#tiles.atlas,
            this.#tiles.pick(name, 0) * TILE,
            0,
            TILE,
            TILE,
            0,
            0,
            1,
            1,
          );
        }
        colours.set(kind, swatch.getImageData(0, 0, 1, 1).data);
      }
      image.data.set(colours.get(kind) ?? [], index * 4);
    }
    const pen = canvasPen(this.width, this.height);
    pen.putImageData(image, 0, 0);
    return pen.canvas;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   */
  draw(pen, camera) {
    /** @type {(image: HTMLCanvasElement, x: number, y: number, width: number, height: number) => void} */
    const place = (image, x, y, width, height) => {
      const [from, to] = [camera.toScreen(x, y), camera.toScreen(x + width, y + height)];
      pen.drawImage(image, from.x, from.y, to.x - from.x, to.y - from.y);
    };
    pen.imageSmoothingEnabled = camera.scale < TILE;
    if (camera.scale < OVERVIEW_BELOW_SCALE)
      return place((this.#overview ??= this.#paintOverview()), 0, 0, this.width, this.height);
    const { left, top, right, bottom } = camera.bounds();
    const first = (/** @type {number} */ edge) => Math.max(0, Math.floor(edge / CHUNK) * CHUNK);
    for (let y = first(top); y < Math.min(bottom, this.height); y += CHUNK) {
      for (let x = first(left); x < Math.min(right, this.width); x += CHUNK) {
        place(this.#chunk(x, y), x, y, CHUNK, CHUNK);
      }
    }
  }

  #paintOverview() {
    const scale = Math.min(8, Math.ceil(OVERVIEW_PIXELS / Math.max(this.width, this.height)));
    const pen = canvasPen(this.width * scale, this.height * scale);
    pen.imageSmoothingQuality = "high";
    for (let y = 0; y < this.height; y += CHUNK) {
      for (let x = 0; x < this.width; x += CHUNK) {
        pen.drawImage(this.#chunk(x, y), x * scale, y * scale, CHUNK * scale, CHUNK * scale);
      }
    }
    return pen.canvas;
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  #chunk(left, top) {
    const key = `${left},${top}`;
    const chunk = this.#chunks.get(key) ?? this.#paintChunk(left, top);
    // A map keeps the order of insertion, so its first key is the one unused for longest.
    this.#chunks.delete(key);
    this.#chunks.set(key, chunk);
    if (this.#chunks.size > CHUNKS_KEPT)
      this.#chunks.delete(this.#chunks.keys().next().value ?? "");
    return chunk;
  }

  /**
   * @param {number} left
   * @param {number} top
   */
  #paintChunk(left, top) {
    const pen = canvasPen(CHUNK * TILE, CHUNK * TILE);
    pen.translate(-left * TILE, -top * TILE);
    for (let y = top; y < Math.min(top + CHUNK, this.height); y++) {
      for (let x = left; x < Math.min(left + CHUNK, this.width); x++) this.#paintTile(pen, x, y);
    }
    return pen.canvas;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} x
   * @param {number} y
   */
  #paintTile(pen, x, y) {
    const luck = scatter(x, y);
    /** @type {(name: string, left?: number, top?: number, width?: number, height?: number) => void} */
    const stamp = (name, left = 0, top = 0, width = TILE, height = TILE) => {
      const source = this.#tiles.pick(name, luck) * TILE + left;
      pen.drawImage(
        this.#tiles.atlas,
        source,
        top,
        width,
        height,
        x * TILE + left,
        y * TILE + top,
        width,
        height,
      );
    };
    const [kind, ground] = [this.#kinds[y][x], this.#grounds[y][x]];
    const isWall = (/** @type {number} */ down, right = 0) =>
      ["wall", "door"].includes(this.#kinds[y + down]?.[x + right]);
    if (kind === "wall") {
      stamp(isWall(1) ? "wall_top" : "wall");
      pen.fillStyle = "#1a1528";
      for (const [right, down] of SIDES.filter(([right, down]) => !isWall(down, right))) {
        const [left, top] = [
          x * TILE + (right > 0 ? TILE - 1 : 0),
          y * TILE + (down > 0 ? TILE - 1 : 0),
        ];
        pen.fillRect(left, top, right ? 1 : TILE, down ? 1 : TILE);
      }
      return;
    }
    stamp(kind === "flowers" ? kind : ground);
    const layer = LAYERS.indexOf(ground);
    for (const [right, down] of layer < 0 ? [] : SIDES) {
      const beside = this.#grounds[y + down]?.[x + right];
      if (LAYERS.indexOf(beside) <= layer) continue;
      for (const [left, top, width, height] of fringe(right, down, luck)) {
        pen.fillStyle = ground === "water" ? "#cfeaffaa" : "#00000018";
        pen.fillRect(x * TILE + left - right, y * TILE + top - down, width, height);
        stamp(beside, left, top, width, height);
      }
    }
    pen.fillStyle = "#14102840";
    const underBridge = kind === "water" && this.#kinds[y - 1]?.[x] === "bridge";
    if (underBridge || (isWall(-1) && !isWall(0))) pen.fillRect(x * TILE, y * TILE, TILE, 3);
    if (STANDING.has(kind)) stamp(kind);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #groundUnder(x, y) {
    const kind = this.#kinds[y][x];
    if (!STANDING.has(kind)) return kind === "flowers" ? "grass" : kind;
    // A mass of rock is a mountain, and a mass of trees a wood, whatever lies around them.
    for (let reach = 1; reach <= (kind === "rock" ? 1 : 3); reach++) {
      for (const [right, down] of SIDES) {
        const near = this.#kinds[y + down * reach]?.[x + right * reach];
        if (near === "flowers") return "grass";
        if (GROUNDS.has(near)) return near;
      }
    }
    return kind === "rock" ? "ash" : "forest";
  }
}

/**
 * Four rectangles of uneven depth along one side of a tile.
 * @param {number} right
 * @param {number} down
 * @param {number} luck
 */
function fringe(right, down, luck) {
  return [0, 4, 8, 12].map((along) => {
    const depth = 1 + ((luck >>> along) % 3);
    const across = right + down > 0 ? TILE - depth : 0;
    return right ? [across, along, depth, 4] : [along, across, 4, depth];
  });
}

/**
 * A number that looks random, and is always the same for a tile.
 * @param {number} x
 * @param {number} y
 */
function scatter(x, y) {
  const mixed = Math.imul(x, 0x9e3779b1) ^ Math.imul(y, 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d) >>> 8;
}

/**
 * A new canvas, by its drawing context.
 * @param {number} [width]
 * @param {number} [height]
 */
export function canvasPen(width = 1, height = 1) {
  return /** @type {CanvasRenderingContext2D} */ (el("canvas", { width, height }).getContext("2d"));
}

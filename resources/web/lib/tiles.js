// The tile art: one strip of square pictures, in the order of the manifest.

import { el } from "./dom.js";
import { request, siteUrl } from "./net.js";

/** The side of a tile, in pixels of the art. */
export const TILE = 16;

/**
 * @typedef {object} Tiles
 * @property {ImageBitmap} atlas
 * @property {(name: string | undefined, fallback?: string) => number} find A tile's position in the atlas.
 * @property {(name: string, choice: number) => number} pick The same, of `name`, `name_2` and so on.
 */

/** @type {Tiles | undefined} */
let loaded;

/** @returns {Promise<Tiles>} */
export async function loadTiles() {
  if (loaded) return loaded;
  const image = el("img", { src: siteUrl("resources/tiles/atlas.png").href });
  /** @type {[number, string][]} */
  const manifest = await (await request("resources/tiles/tiles.json")).json();
  await image.decode();
  const positions = new Map(manifest.map(([, name], position) => [name, position]));
  /** @type {Map<string, number[]>} */
  const variants = new Map();
  for (const [name, position] of positions) {
    const family = name.replace(/_\d+$/, "");
    variants.set(family, [...(variants.get(family) ?? []), position]);
  }
  /** @type {Tiles["find"]} */
  const find = (name, fallback = "unknown") =>
    positions.get(name ?? "") ?? positions.get(fallback) ?? 0;
  /** @type {Tiles["pick"]} */
  const pick = (name, choice) => {
    const family = variants.get(name) ?? [find("grass")];
    return family[choice % family.length];
  };
  return (loaded = { atlas: await createImageBitmap(image), find, pick });
}

/**
 * A tile as an element.
 * @param {number} position
 */
export function icon(position) {
  const element = el("i", "sprite");
  element.style.setProperty("--tile", String(position));
  return element;
}

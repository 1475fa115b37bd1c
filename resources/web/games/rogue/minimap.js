// The whole world in a corner: where the players, shrines and piles are, and where the camera is.

/** @import { Scene } from "./painter.js" */
/** @import { Point } from "./types.js" */
import { GOLD, SHRINE_LIGHT } from "./painter.js";
import { canvasPen } from "./terrain.js";

/** Its longer side, in canvas pixels. The stylesheet sets its size on screen. */
const SIDE = 300;

export class Minimap {
  #scene;
  #scale;
  #pen;
  #ground;

  /**
   * @param {Scene} scene
   * @param {(at: Point) => void} onPoint Called with the tile under a press or a drag.
   */
  constructor(scene, onPoint) {
    const { width, height } = scene.terrain;
    this.#scene = scene;
    this.#scale = SIDE / Math.max(width, height);
    this.#pen = canvasPen(width * this.#scale, height * this.#scale);
    const canvas = (this.element = this.#pen.canvas);
    this.#ground = canvasPen(canvas.width, canvas.height);
    this.#ground.imageSmoothingQuality = "high";
    this.#ground.drawImage(scene.terrain.sketch(), 0, 0, canvas.width, canvas.height);
    canvas.className = "minimap";
    canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX, offsetY }) => {
      if (buttons)
        onPoint({
          x: (offsetX / canvas.clientWidth) * width,
          y: (offsetY / canvas.clientHeight) * height,
        });
    };
  }

  /** @param {number | undefined} selected */
  draw(selected) {
    const [pen, scale, { world, terrain, camera }] = [this.#pen, this.#scale, this.#scene];
    this.element.hidden = camera.showsAll();
    pen.drawImage(this.#ground.canvas, 0, 0);
    /** @type {(at: Point, radius: number, colour: string) => void} */
    const dot = ({ x, y }, radius, colour) => {
      pen.fillStyle = colour;
      pen.fillRect((x + 0.5) * scale - radius, (y + 0.5) * scale - radius, 2 * radius, 2 * radius);
    };
    for (const shrine of terrain.shrines) dot(shrine, 6, "#0e1220");
    for (const shrine of terrain.shrines) dot(shrine, 4.5, SHRINE_LIGHT);
    for (const pile of world.piles) {
      dot(pile, 4.5, "#0e1220");
      dot(pile, 3.3, GOLD);
    }
    const living = [...world.creatures.values()].filter(({ hp }) => hp > 0);
    for (const monster of living.filter(({ name }) => !name)) dot(monster, 1.5, "#c81e32");
    for (const player of living.filter(({ name }) => name)) {
      // A load is a golden border, which is wider for a larger one.
      if (player.load) dot(player, 5 + Math.min(5, Math.sqrt(player.load) / 15), GOLD);
      dot(player, 4, "#0e1220");
      dot(player, 2.8, player.id === selected ? "#ffc24b" : "#fff");
    }
    const { left, top, right, bottom } = camera.bounds();
    pen.strokeStyle = "#fff";
    pen.lineWidth = 2;
    pen.strokeRect(left * scale, top * scale, (right - left) * scale, (bottom - top) * scale);
  }
}

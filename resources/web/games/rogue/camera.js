// Which part of the map is on screen, and how a person moves it.

/** @import { Point } from "./types.js" */

const LARGEST_SCALE = 96;
/** A pointer that moves less than this many pixels has clicked, not dragged. */
const CLICK_SLACK = 6;

export class Camera {
  /** Screen pixels per tile. */
  scale = 32;
  width = 1;
  height = 1;
  #map;

  /**
   * @param {{width: number, height: number}} map
   * @param {Point} centre
   */
  constructor(map, { x, y }) {
    this.#map = map;
    this.x = x;
    this.y = y;
  }

  /** The scale at which the whole map fits. */
  wholeScale() {
    return Math.min(this.width / this.#map.width, this.height / this.#map.height, LARGEST_SCALE);
  }

  showsAll() {
    return this.scale <= this.wholeScale() * 1.01;
  }

  /** A scale that shows a fight well: a multiple of the art's, so that its pixels are even. */
  closeScale() {
    return 16 * Math.max(2, Math.round(Math.min(this.width / 31, this.height / 21) / 16));
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  moveTo(x, y) {
    /** @type {(value: number, span: number, size: number) => number} */
    const within = (value, span, size) =>
      span >= size ? size / 2 : Math.max(span / 2, Math.min(size - span / 2, value));
    this.x = within(x, this.width / this.scale, this.#map.width);
    this.y = within(y, this.height / this.scale, this.#map.height);
  }

  /**
   * @param {number} factor
   * @param {Point} [pivot] The screen point that stays still.
   */
  zoom(factor, pivot = { x: this.width / 2, y: this.height / 2 }) {
    const before = this.toMap(pivot);
    this.scale = Math.max(this.wholeScale(), Math.min(LARGEST_SCALE, this.scale * factor));
    const after = this.toMap(pivot);
    this.moveTo(this.x + before.x - after.x, this.y + before.y - after.y);
  }

  /**
   * In whole pixels, so that neighbouring chunks leave no seam.
   * @param {number} x
   * @param {number} y
   */
  toScreen(x, y) {
    return {
      x: Math.round((x - this.x) * this.scale + this.width / 2),
      y: Math.round((y - this.y) * this.scale + this.height / 2),
    };
  }

  /** @param {Point} point */
  toMap({ x, y }) {
    return {
      x: this.x + (x - this.width / 2) / this.scale,
      y: this.y + (y - this.height / 2) / this.scale,
    };
  }

  bounds() {
    const [from, to] = [this.toMap({ x: 0, y: 0 }), this.toMap({ x: this.width, y: this.height })];
    return { left: from.x, top: from.y, right: to.x, bottom: to.y };
  }
}

/**
 * Drag to pan, wheel or pinch to zoom, and click.
 * @param {HTMLElement} element
 * @param {Camera} camera
 * @param {{pan: () => void, click: (at: Point) => void}} on
 */
export function steerByPointer(element, camera, on) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let travel = 0;
  const place = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });
  /** @type {(a: Point, b: Point) => number} */
  const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    travel = pointers.size > 0 ? Infinity : 0;
    pointers.set(event.pointerId, place(event));
  };
  element.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), place(event)];
    if (!from) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((point) => point !== to);
    if (other) return camera.zoom(gap(to, other) / Math.max(1, gap(from, other)), other);
    travel += gap(from, to);
    if (travel < CLICK_SLACK) return;
    on.pan();
    camera.moveTo(
      camera.x + (from.x - to.x) / camera.scale,
      camera.y + (from.y - to.y) / camera.scale,
    );
  };
  element.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travel < CLICK_SLACK)
      on.click(camera.toMap(place(event)));
  };
  element.onpointercancel = (event) => pointers.delete(event.pointerId);
  element.onwheel = (event) => {
    event.preventDefault();
    const pixels =
      event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * 30;
    camera.zoom(Math.exp(-pixels / 500), place(event));
  };
}

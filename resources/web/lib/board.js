// A grid of cells that works by pointer and by keyboard, for any board game.

/** @import { Mark } from "./wire.js" */
import { el, markColour, setText } from "./dom.js";

/** @typedef {{text?: string, look: string, label: string, enabled: boolean}} Cell */
/** @typedef {(row: number, col: number) => void} OnCell */

/** @type {Record<string, [number, number] | undefined>} */
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

export class Board {
  /** @type {HTMLButtonElement[][]} */
  #cells;
  /** @type {HTMLButtonElement[]} */
  #marked = [];

  /**
   * @param {string} game Its class in the stylesheet.
   * @param {number} rows
   * @param {number} cols
   * @param {{press?: OnCell, flag?: OnCell}} [on] `flag` is a right click, or the F key.
   */
  constructor(game, rows, cols, on = {}) {
    this.#cells = Array.from({ length: rows }, (_, row) =>
      Array.from({ length: cols }, (_, col) => this.#makeCell(row, col, on)),
    );
    this.#cells[0][0].tabIndex = 0;
    const properties = { className: `board ${game}`, role: "group", ariaLabel: "Board" };
    this.element = el("div", properties, ...this.#cells.flat());
    this.element.style.setProperty("--rows", String(rows));
    this.element.style.setProperty("--cols", String(cols));
  }

  /** @param {(row: number, col: number) => Cell} describe */
  show(describe) {
    for (const [row, cells] of this.#cells.entries()) {
      for (const [col, cell] of cells.entries()) {
        const { text = "", look, label, enabled } = describe(row, col);
        setText(cell, text);
        cell.className = look;
        cell.ariaLabel = `Row ${row + 1}, column ${col + 1}: ${label}`;
        // A `disabled` button would drop the keyboard's focus as soon as it was played.
        cell.ariaDisabled = String(!enabled);
      }
    }
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    for (const cell of this.#marked.splice(0)) delete cell.dataset.mark;
    for (const mark of marks) {
      const cell = this.#cells[mark.y]?.[mark.x];
      if (!cell) continue;
      cell.dataset.mark = mark.label ?? "";
      cell.style.setProperty("--mark", markColour(mark));
      this.#marked.push(cell);
    }
  }

  /**
   * @param {number} row
   * @param {number} col
   * @param {{press?: OnCell, flag?: OnCell}} on
   */
  #makeCell(row, col, { press, flag }) {
    const cell = el("button", { type: "button", tabIndex: -1 });
    /** @param {Event} event @param {OnCell | undefined} handler */
    const play = (event, handler) => {
      if (!handler) return;
      event.preventDefault();
      if (cell.ariaDisabled !== "true") handler(row, col);
    };
    cell.onclick = (event) => play(event, press);
    cell.oncontextmenu = (event) => play(event, flag);
    cell.onfocus = () => {
      for (const other of this.element.querySelectorAll("[tabindex='0']"))
        other.setAttribute("tabindex", "-1");
      cell.tabIndex = 0;
    };
    cell.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key.toLowerCase() === "f") play(event, flag);
      const move = MOVES[event.key];
      if (!move) return;
      event.preventDefault();
      nearest(nearest(this.#cells, row + move[0]), col + move[1]).focus();
    };
    return cell;
  }
}

/**
 * @template Item
 * @param {Item[]} list
 * @param {number} index
 */
function nearest(list, index) {
  return list[Math.max(0, Math.min(list.length - 1, index))];
}

/**
 * A quick test for whether a cell is among `cells`.
 * @param {(number[] | undefined)[]} cells
 * @returns {(row: number, col: number) => boolean}
 */
export function among(cells = []) {
  const keys = new Set(cells.map(String));
  return (row, col) => keys.has(`${row},${col}`);
}

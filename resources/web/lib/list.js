// Lists whose items change while a person is choosing one.

import { button, el, refill } from "./dom.js";
import { PointerHold } from "./pointer.js";

/**
 * @template Item
 * @typedef {object} RowType
 * @property {(item: Item) => string | number} key A row belongs to one key for as long as it exists.
 * @property {(item: Item) => HTMLElement} make
 * @property {(row: HTMLElement, item: Item, isGone: boolean) => void} update
 */

/**
 * Keeps a row for each item. Under the pointer no row moves: new items go last, and a row whose
 * item has gone stays until the pointer leaves.
 * @template Item
 */
export class StableList {
  /** @type {Map<string, {row: HTMLElement, item: Item}>} */
  #rows = new Map();
  /** @type {Item[]} */
  #items = [];
  #hold;
  #type;

  /**
   * @param {HTMLElement} element
   * @param {RowType<Item>} type
   */
  constructor(element, type) {
    this.element = element;
    this.#type = type;
    this.#hold = new PointerHold(element, () => this.show(this.#items));
  }

  /** @param {Item[]} items */
  show(items) {
    this.#items = items;
    /** @type {Set<string>} */
    const keys = new Set();
    for (const item of items) {
      let key = String(this.#type.key(item));
      // House bots may share a name.
      while (keys.has(key)) key += "\n";
      keys.add(key);
      const row = this.#rows.get(key)?.row ?? this.element.appendChild(this.#type.make(item));
      this.#rows.set(key, { row, item });
    }
    for (const [key, { row, item }] of this.#rows) {
      if (keys.has(key) || this.#hold.isHeld) this.#type.update(row, item, !keys.has(key));
      else {
        row.remove();
        this.#rows.delete(key);
      }
    }
    if (!this.#hold.isHeld) this.#arrange(keys);
  }

  /** Lets the rows move although the pointer is there, as after a search. */
  release() {
    this.#hold.release();
  }

  /** @param {Set<string>} keys In their order. */
  #arrange(keys) {
    const focused = document.activeElement;
    let next = this.element.firstElementChild;
    for (const key of keys) {
      const row = this.#rows.get(key)?.row;
      if (row === next) next = row.nextElementSibling;
      else if (row) this.element.insertBefore(row, next);
    }
    // A row that is moved loses the keyboard's focus.
    if (focused instanceof HTMLElement && focused !== document.activeElement)
      focused.focus({ preventScroll: true });
  }
}

/**
 * A list of buttons, of which one may be chosen.
 * @template Item
 * @param {object} type
 * @param {RowType<Item>["key"]} type.key
 * @param {(item: Item) => (Node | string)[]} type.build
 * @param {(item: Item) => void} type.choose Gets the item as it first was.
 * @param {(item: Item) => boolean} type.isChosen
 * @returns {StableList<Item>}
 */
export function choices({ key, build, choose, isChosen }) {
  return new StableList(el("div", "choices"), {
    key,
    make: (item) => button("", () => choose(item)),
    update(row, item, isGone) {
      refill(row, item, build);
      row.ariaPressed = String(isChosen(item));
      row.toggleAttribute("disabled", isGone);
    },
  });
}

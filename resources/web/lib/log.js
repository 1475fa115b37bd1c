// A bounded list that keeps its newest line in sight, unless the reader is looking further up
// or pointing at a line.

import { PointerHold } from "./pointer.js";

export class Log {
  /** @type {HTMLElement[]} */
  #fresh = [];
  /** @type {HTMLElement | undefined} */
  #current;
  #element;
  #most;
  #hold;

  /**
   * @param {HTMLElement} element
   * @param {number} most How many lines it keeps.
   */
  constructor(element, most) {
    this.#element = element;
    this.#most = most;
    this.#hold = new PointerHold(element, () => this.#flush());
  }

  /** @param {HTMLElement} line */
  add(line) {
    if (this.#fresh.length === 0) requestAnimationFrame(() => this.#flush());
    if (this.#fresh.push(line) > this.#most) this.#fresh.shift();
  }

  /**
   * Highlights a line and keeps to it; or, given none, goes back to following the newest.
   * @param {HTMLElement | undefined} line
   */
  pointAt(line) {
    const log = this.#element;
    this.#current?.removeAttribute("aria-current");
    this.#current = line;
    line?.setAttribute("aria-current", "true");
    log.scrollTop = line ? line.offsetTop - log.clientHeight * 0.7 : log.scrollHeight;
  }

  clear() {
    this.#fresh = [];
    this.#element.replaceChildren();
  }

  #flush() {
    if (this.#hold.isHeld) return;
    const log = this.#element;
    const isFollowing = !this.#current && log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(...this.#fresh.splice(0));
    while (log.children.length > this.#most) log.firstElementChild?.remove();
    if (isFollowing) log.scrollTop = log.scrollHeight;
  }
}

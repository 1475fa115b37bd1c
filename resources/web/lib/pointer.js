// Tells when a person is aiming at an element, whose contents must then stay where they are.

/** A pointer that has rested this long was left there, and is aiming at nothing. */
const REST_MS = 10_000;
/** A finger leaves between the two taps of a double tap. */
const TAP_GAP_MS = 1500;

export class PointerHold {
  isHeld = false;
  #timer = 0;
  #onRelease;

  /**
   * @param {HTMLElement} element
   * @param {() => void} onRelease
   */
  constructor(element, onRelease) {
    this.#onRelease = onRelease;
    for (const type of ["pointermove", "pointerdown", "wheel"])
      element.addEventListener(type, () => this.#holdFor(REST_MS), { passive: true });
    element.addEventListener("pointerleave", ({ pointerType }) =>
      this.#holdFor(pointerType === "mouse" ? 0 : TAP_GAP_MS),
    );
  }

  release() {
    clearTimeout(this.#timer);
    this.isHeld = false;
    this.#onRelease();
  }

  /** @param {number} ms */
  #holdFor(ms) {
    clearTimeout(this.#timer);
    this.isHeld = true;
    this.#timer = setTimeout(() => this.release(), ms);
  }
}

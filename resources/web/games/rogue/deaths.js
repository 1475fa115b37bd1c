// Every death of a recorded round, later ones included, and the menu that jumps to one.

/** @import { Recording } from "../../lib/renderer.js" */
/** @import { Start } from "../../lib/wire.js" */
/** @import { Death } from "./world.js" */
import { el, setText } from "../../lib/dom.js";
import { number } from "../../lib/format.js";
import { World } from "./world.js";

export class DeathIndex {
  #prompt = el("option", { value: "", disabled: true, selected: true });
  element = el("select", { className: "deaths", ariaLabel: "Jump to a death" }, this.#prompt);
  /** It is played straight through, wherever the viewer seeks. */
  #world;
  #recording;

  /**
   * @param {Start} start
   * @param {Recording} recording
   * @param {(death: Death) => void} onJump
   */
  constructor(start, recording, onJump) {
    this.#world = new World(start);
    this.#recording = recording;
    this.element.onchange = () => {
      const death = this.#world.deaths[Number(this.element.value)];
      // The menu goes back to its prompt, so that the same death can be chosen again.
      this.element.value = "";
      recording.pauseOn(death.tick);
      onJump(death);
    };
  }

  /** Reads the ticks that are new to the recording, and returns all deaths, oldest first. */
  update() {
    const world = this.#world;
    for (const tick of this.#recording.ticks(world.tick)) world.apply(tick);
    for (let index = this.element.length - 1; index < world.deaths.length; index++) {
      const { tick, name, killer } = world.deaths[index];
      this.element.add(new Option(`Tick ${tick}: ${name}, by ${killer}`, String(index)));
    }
    setText(this.#prompt, `Jump to a death (${number(world.deaths.length)})`);
    this.element.hidden = world.deaths.length === 0;
    return world.deaths;
  }
}

// Remembers ticks and plays them on a stage, with seek, step and speed: for a replay, and for a bot's past.

/** @import { Recording } from "./renderer.js" */
/** @import { Stage } from "./stage.js" */
/** @import { End, MatchMessage, Note, Start, Tick } from "./wire.js" */
import { button, el, isSpokenFor, setText } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
const TICK_MS = 100;
/** A turn-based game has a frame per move, however long the player thought. */
const MOVE_MS = 600;
/** A seek passes over this many frames on its way, so that the feed has recent events. */
const RUN_UP = 100;
/** A live timeline forgets its oldest frames beyond this: five minutes of rogue. */
export const LIVE_FRAMES = 3000;

/** @typedef {Map<number | undefined, Note>} Notes The newest note of each seat. */
/** @typedef {{start: Start, tick: Tick, notes: Notes, end?: End}} Frame */

export class Timeline {
  /** @type {Frame[]} */
  #frames = [];
  #position = -1;
  /** @type {"paused" | "playing" | "live"} */
  #state;
  #timer = 0;
  /** @type {Start | undefined} The newest match. */
  #start;
  /** @type {Start | undefined} The match on stage. */
  #staged;
  /** @type {Notes} Those of the newest frame, since a note follows the tick that it explains. */
  #notes = new Map();
  #stage;
  #isLive;
  #onShow;

  #toggle = button("Play", () => this.toggle(), { className: "primary" });
  #slider = el("input", { type: "range", min: "0", ariaLabel: "Position" });
  #readout = el("span", "num muted readout");
  #speed = el(
    "select",
    { ariaLabel: "Speed" },
    ...SPEEDS.map((n) => new Option(`${n}×`, `${n}`, n === 1, n === 1)),
  );
  #goLive = button("Live", () => this.goLive());

  /**
   * @param {Stage} stage
   * @param {HTMLElement} bar Receives the controls.
   * @param {object} options
   * @param {boolean} options.live Shows each frame as it is added, until paused.
   * @param {(past: Tick | undefined) => void} [options.onShow] Told which tick of the past is on stage, if any.
   */
  constructor(stage, bar, { live, onShow }) {
    this.#onShow = onShow;
    this.#stage = stage;
    this.#isLive = live;
    this.#state = live ? "live" : "paused";
    this.#slider.oninput = () => this.pauseAt(this.#slider.valueAsNumber);
    const back = button("‹", () => this.pauseAt(this.#position - 1), { ariaLabel: "Step back" });
    const forth = button("›", () => this.pauseAt(this.#position + 1), {
      ariaLabel: "Step forward",
    });
    bar.append(
      this.#toggle,
      back,
      forth,
      this.#slider,
      this.#readout,
      this.#speed,
      live ? this.#goLive : "",
    );
    addEventListener("keydown", (event) => {
      if (isSpokenFor(event)) return;
      if (event.key === ",") back.click();
      if (event.key === ".") forth.click();
      if (event.key === "k") this.toggle();
    });
    this.#showControls();
  }

  /** @param {MatchMessage} message */
  add(message) {
    if (message.type === "start") {
      this.#start = message;
      this.#notes = new Map();
      return;
    }
    if (!this.#start) return;
    if (message.type === "tick") {
      this.#notes = new Map(this.#notes);
      return this.#addFrame({ start: this.#start, tick: message, notes: this.#notes });
    }
    if (message.type === "debug") this.#notes.set(message.seat, message);
    const newest = this.#frames.at(-1);
    if (newest?.start !== this.#start) return;
    if (message.type === "end") newest.end = message;
    if (this.#position === this.#frames.length - 1) this.#stage.take(message);
  }

  /** Forgets everything. */
  clear() {
    this.#frames = [];
    this.#position = -1;
    this.#start = this.#staged = undefined;
    this.#enter(this.#isLive ? "live" : "paused");
  }

  toggle() {
    if (this.#state !== "paused") return this.#enter("paused");
    const isAtEnd = this.#position === this.#frames.length - 1;
    if (this.#position < 0 || (isAtEnd && !this.#isLive)) this.#seek(0);
    this.#enter("playing");
  }

  /**
   * Stops on a tick, if it is still remembered.
   * @param {Tick} tick
   */
  pauseOn(tick) {
    const index = this.#frames.findLastIndex((frame) => frame.tick === tick);
    if (index >= 0) this.pauseAt(index);
  }

  /** @param {number} index */
  pauseAt(index) {
    this.#seek(Math.max(0, Math.min(this.#frames.length - 1, index)));
    this.#enter("paused");
  }

  /** Goes to the newest frame, and shows each new one. */
  goLive() {
    this.#seek(this.#frames.length - 1);
    this.#enter("live");
  }

  /** @param {Frame} frame */
  #addFrame(frame) {
    this.#frames.push(frame);
    if (this.#isLive && this.#frames.length > LIVE_FRAMES) {
      this.#frames.shift();
      this.#position--;
    }
    if (this.#state === "live") this.#seek(this.#frames.length - 1);
    if (this.#isLive) this.#showControls();
  }

  /** @param {"paused" | "playing" | "live"} state */
  #enter(state) {
    this.#state = state;
    this.#stage.speed = state === "playing" ? Number(this.#speed.value) : 1;
    clearTimeout(this.#timer);
    if (state === "playing") this.#playNext();
    this.#showControls();
    this.#onShow?.(state === "live" ? undefined : this.#frames[this.#position]?.tick);
  }

  #playNext() {
    const last = this.#frames.length - 1;
    if (this.#position >= last) return this.#enter(this.#isLive ? "live" : "paused");
    const isTurnBased = this.#frames[this.#position]?.tick.to_move !== undefined;
    const frameMs = (isTurnBased ? MOVE_MS : TICK_MS) / this.#stage.speed;
    // Timers and screens are too slow for a frame every few milliseconds.
    const batch = Math.ceil(25 / frameMs);
    this.#timer = setTimeout(() => {
      for (let step = 0; step < batch; step++) this.#seek(Math.min(last, this.#position + 1));
      this.#enter("playing");
    }, frameMs * batch);
  }

  /** @param {number} index */
  #seek(index) {
    const target = this.#frames[index];
    if (!target || index === this.#position) return;
    const isNext = index === this.#position + 1 && target.start === this.#staged;
    if (target.start !== this.#staged)
      this.#stage.open((this.#staged = target.start), this.#recordingOf(target.start));
    else if (!isNext) this.#stage.rewind();
    for (const { tick } of this.#frames.slice(isNext ? index : this.#runUpTo(index), index + 1)) {
      this.#stage.take(tick, !isNext);
    }
    for (const note of target.notes.values()) this.#stage.take(note);
    if (target.end) this.#stage.take(target.end);
    this.#position = index;
  }

  /**
   * @param {Start} start
   * @returns {Recording}
   */
  #recordingOf(start) {
    /** @type {Recording["ticks"]} */
    const ticks = (after) =>
      this.#frames
        .filter((frame) => frame.start === start && frame.tick.tick > after)
        .map((frame) => frame.tick);
    return { ticks, pauseOn: (tick) => this.pauseOn(ticks(tick - 1)[0]) };
  }

  /**
   * The frame to start from: one of the same match that has a whole view.
   * @param {number} index
   */
  #runUpTo(index) {
    const frames = this.#frames;
    let from = index;
    while (
      frames[from - 1]?.start === frames[index].start &&
      (index - from < RUN_UP || !frames[from].tick.view)
    )
      from--;
    return from;
  }

  #showControls() {
    const tick = this.#frames[this.#position]?.tick.tick;
    setText(this.#toggle, this.#state === "paused" ? "Play" : "Pause");
    setText(this.#readout, tick === undefined ? "" : `tick ${tick}`);
    this.#slider.max = String(Math.max(0, this.#frames.length - 1));
    this.#slider.value = String(this.#position);
    this.#goLive.ariaPressed = String(this.#state === "live");
  }
}

// Shows a match of any game from its messages: the renderer, standings, debug note, feed and result.

/** @import { End, MatchMessage, Note, Start } from "./wire.js" */
/** @import { Recording, Renderer } from "./renderer.js" */
import { el, explain, refill, setText } from "./dom.js";
import { loadRenderer } from "./renderer.js";
import { Standings, resultTable, resultTitle } from "./standings.js";

const FEED_LINES = 40;

export class Stage {
  /** How many times faster than life the ticks are coming. */
  speed = 1;
  showsNotes = true;
  /** @type {{name?: string}} The player that a person chose, to be followed from match to match. */
  followed = {};
  standings = new Standings((seat) => this.#focus(seat));

  #arena = el("div", "arena");
  #overlay = el("div", { className: "overlay", role: "status" });
  #title = el("h1", "name");
  #clock = el("div", "clock");
  #details = el("div", "details");
  #note = el("pre", "note");
  #feed = el("ol", "feed");
  #noteSection = section("Debug", this.#note);
  #feedSection = section("Events", this.#feed);
  #panel = el("aside", { className: "panel", hidden: true });

  /** @type {Start | undefined} */
  #start;
  /** @type {Renderer | undefined} */
  #renderer;
  /** @type {(() => void)[] | undefined} Work that waits for a renderer to load. */
  #waiting;
  /** @type {Map<number | undefined, Note>} */
  #notes = new Map();
  #hasView = false;
  #paintIsDue = false;
  #act;

  /**
   * @param {HTMLElement} parent
   * @param {(action: object) => void} [act] Plays, on a page where a person does.
   */
  constructor(parent, act) {
    this.#act = act;
    const head = el("header", "row spread", this.#title, this.#clock);
    this.#panel.append(head, ...this.standings.elements, this.#details);
    this.#panel.append(this.#noteSection, this.#feedSection);
    parent.append(el("div", "scene", this.#arena, this.#overlay), this.#panel);
  }

  /**
   * @param {MatchMessage} message
   * @param {boolean} [seeking] Whether it is passed over on the way to another.
   */
  take(message, seeking = false) {
    if (message.type === "start") return void this.open(message);
    this.#whenLoaded((renderer) => {
      if (message.type === "debug") this.#notes.set(message.seat ?? this.#start?.seat, message);
      if (message.type === "end") this.#showResult(renderer, message);
      if (message.type === "tick" && (this.#hasView ||= Boolean(message.view))) {
        renderer.apply(message, seeking);
      }
    });
  }

  /** Forgets the past, so that the match can be taken up at another tick. */
  rewind() {
    this.#whenLoaded((renderer) => {
      this.#forget();
      renderer.rewind?.();
    });
  }

  /** Follows the action unattended. */
  direct() {
    this.followed.name = undefined;
    this.standings.clearSearch();
    this.#whenLoaded((renderer) => renderer.direct?.());
  }

  /**
   * Says something over the scene.
   * @param {string} title
   * @param {(Node | string)[]} rest
   */
  tell(title, ...rest) {
    this.#overlay.replaceChildren(el("div", "card", el("h2", "name", title), ...rest));
  }

  /** Says that the match on show will have no result. */
  interrupt() {
    const why = "Its room has closed, or the server has restarted.";
    this.#whenLoaded(() => this.tell("This match was interrupted", el("p", "muted", why)));
  }

  /** Empties the stage. */
  clear() {
    this.#renderer?.destroy?.();
    this.#start = this.#renderer = this.#waiting = undefined;
    this.#arena.replaceChildren();
    this.#panel.hidden = true;
    this.#forget();
  }

  #forget() {
    this.#hasView = false;
    this.#notes.clear();
    this.#feed.replaceChildren();
    this.#overlay.replaceChildren();
  }

  /**
   * Begins to show a match.
   * @param {Start} start
   * @param {Recording} [recording]
   */
  async open(start, recording) {
    // The last match stays in sight, and is replaced in one go, so that nothing flickers.
    this.#start = start;
    if (!this.#renderer) this.tell("Loading…");
    const waiting = (this.#waiting = /** @type {(() => void)[]} */ ([]));
    const [surface, panel] = [el("div", "surface"), el("div")];
    try {
      const create = await loadRenderer(start.game);
      const renderer = await create({
        start,
        surface,
        panel,
        announce: (text, tone) => this.#announce(text, tone),
        changed: () => this.#paintSoon(),
        speed: () => this.speed,
        recording,
        followed: this.followed,
        act: this.#act,
      });
      if (this.#waiting !== waiting) return renderer.destroy?.();
      this.#renderer?.destroy?.();
      this.#renderer = renderer;
    } catch (error) {
      if (this.#waiting !== waiting) return;
      this.clear();
      return this.tell("This match cannot be shown", explain(error));
    }
    this.#waiting = undefined;
    this.#forget();
    this.standings.clear();
    this.#arena.replaceChildren(surface);
    this.#details.replaceChildren(panel);
    for (const work of waiting) work();
  }

  /** @param {(renderer: Renderer) => void} work */
  #whenLoaded(work) {
    if (this.#waiting) return void this.#waiting.push(() => this.#whenLoaded(work));
    if (!this.#renderer) return;
    work(this.#renderer);
    this.#paintSoon();
  }

  /** @param {number} seat */
  #focus(seat) {
    this.#whenLoaded((renderer) => renderer.focus(seat));
  }

  /**
   * @param {string} text
   * @param {string} [tone]
   */
  #announce(text, tone = "") {
    this.#feed.prepend(el("li", `name ${tone}`, text));
    this.#feed.children[FEED_LINES]?.remove();
  }

  /**
   * @param {Renderer} renderer
   * @param {End} end
   */
  #showResult(renderer, end) {
    const title = renderer.finish?.(end) ?? resultTitle(end.standings);
    const followed = end.standings.find(({ name }) => name === this.followed.name);
    this.tell(title, resultTable(end.standings, this.#start?.seat ?? followed?.seat));
    this.#overlay.firstElementChild?.classList.add("result");
  }

  #paintSoon() {
    if (this.#paintIsDue) return;
    this.#paintIsDue = true;
    requestAnimationFrame(() => {
      this.#paintIsDue = false;
      if (this.#renderer && this.#hasView && !this.#waiting) this.#paint(this.#renderer);
    });
  }

  /** @param {Renderer} renderer */
  #paint(renderer) {
    const { title, clock, urgent, rows, focus } = renderer.summary();
    const note = this.showsNotes ? this.#notes.get(focus) : undefined;
    renderer.paint(note?.marks ?? []);
    refill(this.#title, [title, ` ${this.#start?.room}`], ([game, room]) => [
      game,
      el("small", "muted", room),
    ]);
    setText(this.#clock, clock);
    this.#clock.classList.toggle("bad", Boolean(urgent));
    this.standings.show(rows, focus);
    setText(this.#note, note?.text ?? "");
    this.#noteSection.hidden = !note?.text;
    this.#feedSection.hidden = !this.#feed.firstChild;
    this.#panel.hidden = false;
  }
}

/**
 * @param {string} title
 * @param {HTMLElement} content
 */
function section(title, content) {
  return el("section", {}, el("h2", {}, title), content);
}

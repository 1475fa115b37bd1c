// The standings beside a match, with their search, and the card that shows its result.

/** @import { Row } from "./renderer.js" */
/** @import { Placing } from "./wire.js" */
import { el } from "./dom.js";
import { matches, number } from "./format.js";
import { choices } from "./list.js";
import { icon } from "./tiles.js";

/** As many rows as can be taken in at a glance. */
export const FEW_ROWS = 8;

export class Standings {
  search = el("input", {
    type: "search",
    placeholder: "Find a player",
    ariaLabel: "Find a player",
    autocapitalize: "none",
    hidden: true,
  });
  /** Shows the search even beside few rows, since other rooms have more. */
  hasOtherRooms = false;
  #nobody = el("p", { className: "muted", hidden: true }, "No player in this room has that name.");
  /** @type {Row[]} */
  #rows = [];
  /** @type {number | undefined} */
  #focus;
  #list;

  /** @param {(seat: number) => void} choose */
  constructor(choose) {
    this.#list = choices({
      key: (/** @type {Row} */ { seat }) => seat,
      build: standingsRow,
      choose: ({ seat }) => choose(seat),
      isChosen: ({ seat }) => seat === this.#focus,
    });
    this.#list.element.classList.add("standings");
    this.elements = [this.search, this.#nobody, this.#list.element];
    this.search.addEventListener("input", () => this.#showFromTop());
    this.search.onkeydown = ({ key }) => {
      const [first] = this.#found();
      if (key === "Enter" && first) choose(first.seat);
    };
  }

  /**
   * @param {Row[]} rows
   * @param {number | undefined} focus
   */
  show(rows, focus) {
    [this.#rows, this.#focus] = [rows, focus];
    const found = this.#found();
    const isUseful = rows.length > FEW_ROWS || this.hasOtherRooms || this.search.value !== "";
    this.search.hidden = !isUseful && this.search !== document.activeElement;
    this.#nobody.hidden = found.length > 0 || rows.length === 0;
    this.#list.show(found);
  }

  /** Starts again from the leaders, for a new match. */
  clear() {
    this.#rows = [];
    this.#showFromTop();
  }

  clearSearch() {
    this.search.value = "";
    this.search.dispatchEvent(new Event("input"));
  }

  #found() {
    return this.#rows.filter(({ name }) => matches(name, this.search.value));
  }

  #showFromTop() {
    this.show(this.#rows, this.#focus);
    this.#list.release();
    this.#list.element.scrollTop = 0;
  }
}

/** @param {Row} row */
function standingsRow({ lead = "", tile, name, detail = "", value = "", pending, faded }) {
  return [
    el("span", `lead-in rank-${lead}`, lead),
    tile === undefined ? "" : icon(tile),
    el("span", faded ? "name muted" : "name", name),
    pending ? el("span", "pending num", pending) : el("small", "muted", detail),
    el("b", "num", value),
  ];
}

/** @param {Placing[]} standings */
export function resultTitle(standings) {
  const winner = standings.find((placing) => placing.won);
  return winner ? `${winner.name} wins` : standings.length > 1 ? "A draw" : "Game over";
}

/**
 * The best placings, and that of `own` wherever it is.
 * @param {Placing[]} standings
 * @param {number | undefined} own A seat.
 */
export function resultTable(standings, own) {
  const shown = standings.filter(({ seat }, index) => index < FEW_ROWS || seat === own);
  const rows = shown.map(({ rank, name, seat, score, forfeit }) =>
    el(
      "tr",
      seat === own ? "own" : "",
      el("td", `rank rank-${rank}`, String(rank)),
      el("td", "name", name),
      el("td", "num", forfeit ? `forfeit · ${number(score)}` : number(score)),
    ),
  );
  const total = `${number(standings.length)} played`;
  const caption = shown.length < standings.length ? el("caption", "muted", total) : "";
  return el("table", {}, caption, el("tbody", {}, ...rows));
}

// The admin's dialog: players, accounts, the round, exports and the link for a projector.

import { button, el, explain, refill } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { request, siteUrl } from "../../lib/net.js";

/** @typedef {{name: string, room?: string, game?: string, connected: boolean, guest: boolean, house: boolean}} Player */

/** More than anyone scrolls through. The name field narrows the list. */
const MOST_ROWS = 200;
const REFRESH_MS = 2000;

export class AdminPanel {
  /** @type {Player[]} */
  #players = [];
  #timer = 0;
  #name = el("input", {
    type: "search",
    placeholder: "Name",
    ariaLabel: "Name",
    autocapitalize: "none",
  });
  #heading = el("h3");
  #rows = el("tbody");
  #outcome = el("p", { role: "status", hidden: true });
  #dialog = el("dialog", { className: "card admin", ariaLabel: "Admin" });
  #token;

  /**
   * @param {string} token
   * @param {() => string | undefined} room The room on screen.
   */
  constructor(token, room) {
    this.#token = token;
    this.#name.oninput = () => this.#showPlayers();
    this.#dialog.onclose = () => clearInterval(this.#timer);
    const typed = () => this.#name.value.trim();
    const content = el(
      "div",
      "stack",
      el(
        "div",
        "row spread",
        el("h2", {}, "Admin"),
        button("Close", () => this.#dialog.close()),
      ),
      el(
        "div",
        "row",
        this.#command("End this round", () => this.#endRound(room())),
        this.#command("Watch-only link", () => this.#watchLink()),
        this.#command("Export CSV", () => this.#export("csv")),
        this.#command("Export JSON", () => this.#export("json")),
      ),
      this.#outcome,
      this.#heading,
      el(
        "div",
        "row",
        this.#name,
        this.#command("Reset password", () => this.#resetPassword(typed())),
        this.#command("Ban", () => this.#ban(typed()), "danger"),
        this.#command("Unban", () => this.#about(typed(), "unban", "may sign in again")),
      ),
      el("div", "scroll", el("table", {}, this.#rows)),
    );
    this.#dialog.append(content);
    document.body.append(this.#dialog);
  }

  open() {
    // A new password must not be waiting on screen for whoever opens this next.
    this.#outcome.hidden = true;
    this.#dialog.showModal();
    this.#refresh();
    this.#timer = setInterval(() => this.#refresh(), REFRESH_MS);
  }

  /**
   * A button that reports what came of it.
   * @param {string} label
   * @param {() => Promise<(Node | string)[] | undefined>} work Gives nothing if the admin thought better of it.
   * @param {string} [className]
   */
  #command(label, work, className = "") {
    const run = async () => {
      try {
        const report = await work();
        if (report) this.#report("good", report);
        await this.#refresh();
      } catch (error) {
        this.#report("bad", [explain(error)]);
      }
    };
    return button(label, run, { className });
  }

  /**
   * @param {string} tone
   * @param {(Node | string)[]} content
   */
  #report(tone, content) {
    Object.assign(this.#outcome, {
      className: `notice name ${tone}`,
      hidden: false,
    }).replaceChildren(...content);
  }

  /**
   * @param {string} route
   * @param {object} [json]
   */
  #call(route, json) {
    return request(`api/admin/${route}`, { token: this.#token, json });
  }

  async #refresh() {
    try {
      ({ players: this.#players } = await (await this.#call("players")).json());
      this.#showPlayers();
    } catch (error) {
      this.#report("bad", [explain(error)]);
    }
  }

  #showPlayers() {
    const wanted = this.#name.value.trim().toLowerCase();
    const matching = this.#players.filter(({ name }) => name.toLowerCase().includes(wanted));
    this.#heading.textContent = count(this.#players.length, "player");
    refill(this.#rows, matching.slice(0, MOST_ROWS), (players) =>
      players.map((player) => this.#row(player)),
    );
  }

  /** @param {Player} player */
  #row({ name, room, game, connected, guest, house }) {
    const kick = this.#command("Kick", () => this.#about(name, "kick", "was kicked"));
    const ban = this.#command("Ban", () => this.#ban(name), "danger");
    return el(
      "tr",
      {},
      el("td", "name", `${name} `, connected ? "" : el("span", "badge bad", "away")),
      el("td", "muted name wide-only", room ? `${game} · ${room}` : "not in a room"),
      el(
        "td",
        "num",
        house ? el("span", "badge", "house bot") : kick,
        " ",
        guest || house ? "" : ban,
      ),
    );
  }

  /**
   * @param {string} name
   * @param {string} route
   * @param {string} outcome
   */
  async #about(name, route, outcome) {
    await this.#call(route, { name: required(name) });
    return [`${name} ${outcome}.`];
  }

  /** @param {string} name */
  async #ban(name) {
    return confirm(`Ban ${required(name)}?`) ? this.#about(name, "ban", "is banned") : undefined;
  }

  /** @param {string} name */
  async #resetPassword(name) {
    if (!confirm(`Give ${required(name)} a new password? Its bots will be signed out.`))
      return undefined;
    const { password } = await (await this.#call("reset-password", { name })).json();
    return [`The new password of ${name} is `, el("code", "secret", password)];
  }

  /** @param {string | undefined} room */
  async #endRound(room) {
    if (!room) throw new Error("No room is on screen.");
    if (!confirm(`End the round in ${room} now, as it stands?`)) return undefined;
    await this.#call("end-round", { room });
    return [`The round in ${room} has ended.`];
  }

  async #watchLink() {
    const { token } = await (await this.#call("watch-token")).json();
    const link = siteUrl(`watch?projector=1#${new URLSearchParams({ token })}`).href;
    return ["This link can watch, and nothing else: ", el("code", "secret", link)];
  }

  /** @param {string} format */
  async #export(format) {
    const href = URL.createObjectURL(await (await this.#call(`export?format=${format}`)).blob());
    const download = `tenhertz-results.${format}`;
    el("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return [`Saved as ${download}.`];
  }
}

/** @param {string} name */
function required(name) {
  if (!name) throw new Error("Type an account's name first.");
  return name;
}

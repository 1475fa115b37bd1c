// The admin's dialog: players, accounts, the round, exports and the link for a projector.

import { button, el, explain, refill, setText, singleClickButton } from "../../lib/dom.js";
import { count, matches } from "../../lib/format.js";
import { StableList } from "../../lib/list.js";
import { request, siteUrl } from "../../lib/net.js";

/** @typedef {{name: string, room?: string, game?: string, connected: boolean, guest: boolean, house: boolean, round_trip_ms?: number, actions: number, late: number}} Player */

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
  #list = new StableList(el("tbody"), {
    key: (/** @type {Player} */ { name }) => name,
    make: (player) => this.#makeRow(player),
    update: updateRow,
  });
  #outcome = el("p", { role: "status", hidden: true });
  #dialog = el("dialog", { className: "card admin", ariaLabel: "Admin" });
  #token;

  /**
   * @param {string} token
   * @param {() => string | undefined} room The room on screen.
   */
  constructor(token, room) {
    this.#token = token;
    this.#name.oninput = () => {
      this.#showPlayers();
      this.#list.release();
    };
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
      this.#heading,
      el(
        "div",
        "row",
        this.#name,
        this.#command("Reset password", () => this.#resetPassword(typed())),
        this.#command("Ban", () => this.#ban(typed()), "danger"),
        this.#command("Unban", () => this.#unban(typed())),
      ),
      el("div", "scroll", el("table", {}, this.#list.element)),
      // It comes last, so that its appearing moves no button.
      this.#outcome,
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
    return singleClickButton(label, run, { className });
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

  /** A failure is told in the heading, since the last outcome may be a password not yet copied. */
  async #refresh() {
    try {
      ({ players: this.#players } = await (await this.#call("players")).json());
      this.#showPlayers();
      setText(this.#heading, count(this.#players.length, "player"));
      this.#heading.className = "";
    } catch (error) {
      setText(this.#heading, explain(error));
      this.#heading.className = "bad";
    }
  }

  #showPlayers() {
    const matching = this.#players.filter(({ name }) => matches(name, this.#name.value));
    this.#list.show(matching.slice(0, MOST_ROWS));
  }

  /** @param {Player} player */
  #makeRow({ name, guest, house }) {
    const kick = this.#command("Kick", () => this.#kick(name));
    const ban = this.#command("Ban", () => this.#ban(name), "danger");
    const tools = house ? [el("span", "badge", "house bot")] : guest ? [kick] : [ban, " ", kick];
    return el(
      "tr",
      {},
      el("td", "name"),
      el("td", "muted name wide-only"),
      el("td", "num", ...tools),
    );
  }

  /**
   * @param {string} route
   * @param {object} json
   */
  async #post(route, json) {
    return (await this.#call(route, json)).json();
  }

  /** @param {string} name */
  async #kick(name) {
    await this.#post("kick", { name });
    return [`${name} was kicked.`];
  }

  /** @param {string} player */
  async #ban(player) {
    const account = accountOf(player);
    if (!confirm(`Ban the account ${account}, with all its bots?`)) return undefined;
    const { name, changed } = await this.#post("ban", { name: account });
    return [changed ? `${name} is banned, with all its bots.` : `${name} was banned already.`];
  }

  /** @param {string} player */
  async #unban(player) {
    const { name, changed } = await this.#post("unban", { name: accountOf(player) });
    return [changed ? `${name} may sign in again.` : `${name} was not banned.`];
  }

  /** @param {string} player */
  async #resetPassword(player) {
    const account = accountOf(player);
    if (!confirm(`Give the account ${account} a new password? All its bots will be signed out.`))
      return undefined;
    const { name, password } = await this.#post("reset-password", { name: account });
    return [`The new password of ${name} is `, el("code", "secret", password)];
  }

  /** @param {string | undefined} room */
  async #endRound(room) {
    if (!room) throw new Error("No room is on screen.");
    if (!confirm(`End the round in ${room} now, as it stands?`)) return undefined;
    const { changed } = await this.#post("end-round", { room });
    return [changed ? `The round in ${room} has ended.` : `No round is in play in ${room}.`];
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

/**
 * @param {HTMLElement} row
 * @param {Player} player
 * @param {boolean} isGone
 */
function updateRow(row, player, isGone) {
  const { name, room, game, connected, round_trip_ms: ms, actions, late } = player;
  const [who, where] = row.children;
  const state = isGone ? "gone" : connected ? "" : "away";
  refill(who, state, () => [`${name} `, state && el("span", "badge bad", state)]);
  const place = room ? `${game} · ${room}` : "not in a room";
  const timing = [ms && `${ms.toFixed(1)} ms`, actions && `${late} of ${actions} late`];
  setText(where, [place, ...timing].filter(Boolean).join(" · "));
  for (const tool of row.querySelectorAll("button")) tool.disabled = isGone;
}

/** @param {string} player A name such as `ada` or `ada/v2`. */
function accountOf(player) {
  const [account] = player.split("/");
  if (!account) throw new Error("Type an account's name first.");
  return account;
}

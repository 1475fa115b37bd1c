// A person's connection as an ordinary player: signing in, asking who they are, and coming back.

/** @import { PlayerMessage, Refusal } from "./wire.js" */
import { button, el } from "./dom.js";
import { sentence } from "./format.js";
import { Link, siteUrl, socketUrl } from "./net.js";

/** @typedef {{name?: string, password?: string, bot?: string, code?: string, token?: string}} Identity */

/** Refusals that trying again would not cure, or that would have two tabs evict each other for ever. */
const FINAL = new Set(["bad_name", "bad_credentials", "banned", "kicked", "replaced"]);

/** With an account, a person plays as this bot of it, and so takes no seat from its other bots. */
const BOT_NAME = "by-hand";

export class Player {
  /** @type {Link<PlayerMessage> | undefined} */
  #link;
  #nameField = el("input", {
    name: "name",
    required: true,
    autocomplete: "username",
    autocapitalize: "none",
  });
  #passwordField = el("input", {
    name: "password",
    type: "password",
    autocomplete: "current-password",
  });
  #shownName = el("b", "name wide-only");
  #account = el("span", { className: "row", hidden: true });
  /** @type {string | undefined} The guest's name that is used without asking. */
  #defaultName;
  #problem = el("p", { className: "bad", role: "alert" });
  #dialog = el("dialog", "card");
  #key;
  #lamp;
  #onMessage;
  #onSignOut;

  /**
   * @param {string} game Each game's page is a player of its own.
   * @param {HTMLElement} lamp
   * @param {(message: PlayerMessage) => void} onMessage
   * @param {() => void} onSignOut Also called when the server puts the player out.
   */
  constructor(game, lamp, onMessage, onSignOut) {
    this.#key = `tenhertz-player-${game}`;
    this.#lamp = lamp;
    this.#onMessage = onMessage;
    this.#onSignOut = onSignOut;
    this.#account.append(
      this.#shownName,
      button("Sign out", () => this.#signOut()),
    );
    lamp.after(this.#account);
    this.#dialog.append(this.#makeForm(game));
    // Nothing on the page works without a name.
    this.#dialog.onclose = () => sessionStorage.getItem(this.#key) || this.#dialog.showModal();
    document.body.append(this.#dialog);
  }

  /**
   * Signs in as this tab did before; else as the guest `name`; else asks.
   * @param {string} [name]
   */
  signIn(name) {
    this.#defaultName = name;
    const token = sessionStorage.getItem(this.#key);
    if (token) this.#connect({ token }, () => this.signIn(name));
    else if (name) this.#connect({ name });
    else this.#ask("");
  }

  /** @param {object} message */
  send(message) {
    this.#link?.send(message);
  }

  /**
   * @param {Identity} identity
   * @param {() => void} [onStale] Called if a remembered token no longer works.
   */
  #connect(identity, onStale) {
    // What was typed is tried once: a wrong password must not be sent again and again.
    const isTyped = () => this.#dialog.open && !identity.token;
    this.#link?.close();
    this.#link = new Link({
      url: () => socketUrl("api/client"),
      lamp: this.#lamp,
      onOpen: () => this.send({ type: "hello", protocol: 1, ...identity }),
      onLost: () => isTyped() && this.#ask("The server cannot be reached."),
      onMessage: (/** @type {PlayerMessage} */ message) => {
        if (message.type === "error" && (FINAL.has(message.code) || isTyped()))
          return this.#refused(message, onStale);
        if (message.type === "welcome") {
          identity = { token: message.token };
          sessionStorage.setItem(this.#key, message.token);
          this.#passwordField.value = "";
          this.#dialog.close();
          this.#shownName.textContent = message.name;
          this.#account.hidden = message.name.replace(/-\d+$/, "") === `~${this.#defaultName}`;
        }
        this.#onMessage(message);
      },
    });
  }

  /**
   * @param {Refusal} refusal
   * @param {(() => void) | undefined} onStale
   */
  #refused({ code, message }, onStale) {
    if (code === "bad_credentials" && onStale) {
      this.#disconnect();
      return onStale();
    }
    this.#passwordField.value = "";
    this.#ask(sentence(message));
  }

  #signOut() {
    this.send({ type: "leave" });
    this.#ask("");
  }

  #disconnect() {
    this.#link?.close();
    sessionStorage.removeItem(this.#key);
  }

  /** @param {string} problem */
  #ask(problem) {
    this.#disconnect();
    this.#account.hidden = true;
    this.#onSignOut();
    this.#problem.textContent = problem;
    if (!this.#dialog.open) this.#dialog.showModal();
  }

  /** @param {string} game */
  #makeForm(game) {
    const password = this.#passwordField;
    const advice = `With an account you play as its bot “${BOT_NAME}”, and your other bots play on.`;
    const code = el("input", { name: "code", autocomplete: "off" });
    const form = el(
      "form",
      "stack",
      el("h2", {}, "Who is playing?"),
      el("label", "field", "Name", this.#nameField),
      el("label", "field", "Password (leave it empty to play as a guest)", password),
      el("small", "muted", advice),
      el("label", "field", "Join code (if the organiser gave one)", code),
      this.#problem,
      el("button", "primary", "Play"),
      el("a", { href: siteUrl(`docs/${game}`).href }, "Read the rules first"),
      el("a", { href: siteUrl("").href }, "Back to the front page"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const name = this.#nameField.value.trim();
      this.#connect({
        name,
        ...(password.value ? { password: password.value, bot: BOT_NAME } : {}),
        code: code.value.trim() || undefined,
      });
      this.#problem.textContent = "";
    };
    return form;
  }
}

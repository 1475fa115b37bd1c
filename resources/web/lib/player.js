// A person's connection as an ordinary player: signing in, asking who they are, and coming back.

/** @import { PlayerMessage, Refusal } from "./wire.js" */
import { el } from "./dom.js";
import { Link, siteUrl, socketUrl } from "./net.js";

/** @typedef {{name?: string, password?: string, code?: string, token?: string}} Identity */

/** Refusals that trying again would not cure, or that would have two tabs evict each other for ever. */
const FINAL = new Set(["bad_name", "bad_credentials", "banned", "kicked", "replaced"]);

export class Player {
  /** @type {Link<PlayerMessage> | undefined} */
  #link;
  #nameField = el("input", {
    name: "name",
    required: true,
    autocomplete: "username",
    autocapitalize: "none",
  });
  #problem = el("p", { className: "bad", role: "alert" });
  #dialog = el("dialog", "card");
  #key;
  #lamp;
  #onMessage;

  /**
   * @param {string} game Each game's page is a player of its own.
   * @param {HTMLElement} lamp
   * @param {(message: PlayerMessage) => void} onMessage
   */
  constructor(game, lamp, onMessage) {
    this.#key = `tenhertz-player-${game}`;
    this.#lamp = lamp;
    this.#onMessage = onMessage;
    this.#dialog.append(this.#makeForm());
    // Nothing on the page works without a name.
    this.#dialog.onclose = () => sessionStorage.getItem(this.#key) || this.#dialog.showModal();
    document.body.append(this.#dialog);
  }

  /**
   * Signs in as this tab did before; else as the guest `name`; else asks.
   * @param {string} [name]
   */
  signIn(name) {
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
    this.#link?.close();
    this.#link = new Link({
      url: () => socketUrl("api/client"),
      lamp: this.#lamp,
      onOpen: () => this.send({ type: "hello", protocol: 1, ...identity }),
      onMessage: (/** @type {PlayerMessage} */ message) => {
        if (message.type === "error" && FINAL.has(message.code))
          return this.#refused(message, onStale);
        if (message.type === "welcome") {
          identity = { token: message.token };
          sessionStorage.setItem(this.#key, message.token);
          this.#dialog.close();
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
    this.#link?.close();
    sessionStorage.removeItem(this.#key);
    if (code === "bad_credentials" && onStale) onStale();
    else this.#ask(message);
  }

  /** @param {string} problem */
  #ask(problem) {
    this.#problem.textContent = problem;
    if (!this.#dialog.open) this.#dialog.showModal();
  }

  #makeForm() {
    const password = el("input", {
      name: "password",
      type: "password",
      autocomplete: "current-password",
    });
    const code = el("input", { name: "code", autocomplete: "off" });
    const form = el(
      "form",
      "stack",
      el("h2", {}, "Who is playing?"),
      el("label", "field", "Name", this.#nameField),
      el("label", "field", "Password (leave it empty to play as a guest)", password),
      el("label", "field", "Join code (if the organiser gave one)", code),
      this.#problem,
      el("button", "primary", "Play"),
      el("a", { href: siteUrl("").href }, "Back to the front page"),
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      const name = this.#nameField.value.trim();
      this.#connect({
        name,
        password: password.value || undefined,
        code: code.value.trim() || undefined,
      });
      password.value = "";
    };
    return form;
  }
}

// Talks to the server that served the page, under whatever sub-path that is.

const ROOT = new URL("../../", import.meta.url);
const FIRST_RETRY_MS = 300;
const LONGEST_RETRY_MS = 4000;

/** @param {string} path A route, with or without its first slash. */
export function siteUrl(path) {
  return new URL(`./${path.replace(/^\/+/, "")}`, ROOT);
}

/** @param {string} path */
export function socketUrl(path) {
  return siteUrl(path).href.replace(/^http/, "ws");
}

/**
 * Like `fetch`, but any failure throws, in the server's own words if it gave some.
 * @param {string} path
 * @param {{token?: string, json?: unknown, file?: Blob}} [extras] With a body, it is a POST.
 */
export async function request(path, { token, json, file } = {}) {
  const headers = new Headers(token ? { authorization: `Bearer ${headerText(token)}` } : {});
  if (json) headers.set("content-type", "application/json");
  const body = json ? JSON.stringify(json) : file;
  const post = body ? { method: "POST", body } : {};
  const response = await fetch(siteUrl(path), { headers, ...post }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.message ?? `The server answered with status ${response.status}.`);
}

/**
 * Does `work` now, and again `ms` after each time that it ends, while the page is in sight.
 * @param {number} ms
 * @param {() => Promise<void>} work
 */
export async function poll(ms, work) {
  try {
    if (!document.hidden) await work();
  } finally {
    setTimeout(() => poll(ms, work), ms);
  }
}

/**
 * @template Message
 * @typedef {object} LinkOptions
 * @property {() => string | Promise<string>} url Asked before each attempt. If it throws, that attempt fails.
 * @property {() => string[]} [protocols] The subprotocols to offer.
 * @property {HTMLElement} lamp Says whether the link is up.
 * @property {() => void} [onOpen]
 * @property {() => void} [onLost] Called before each new attempt is planned.
 * @property {(message: Message) => void} onMessage
 */

/**
 * A WebSocket of JSON messages that reconnects by itself, and says so.
 * @template Message
 */
export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  #closed = false;
  #retryMs = FIRST_RETRY_MS;
  #options;

  /** @param {LinkOptions<Message>} options */
  constructor(options) {
    this.#options = options;
    this.#report("connecting", "Connecting…");
    this.#connect();
  }

  /**
   * Drops the message if the link is down.
   * @param {object} message
   */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  close() {
    this.#closed = true;
    this.#socket?.close();
    this.#report("closed", "Not connected");
  }

  async #connect() {
    if (this.#closed) return;
    let url;
    try {
      url = await this.#options.url();
    } catch {
      return this.#retry();
    }
    if (this.#closed) return;
    this.#socket = new WebSocket(url, this.#options.protocols?.());
    this.#socket.onopen = () => {
      this.#report("open", "Live");
      this.#options.onOpen?.();
    };
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type !== "error") this.#retryMs = FIRST_RETRY_MS;
      if (!this.#closed) this.#options.onMessage(message);
    };
    this.#socket.onclose = () => this.#retry();
  }

  #retry() {
    if (!this.#closed) this.#options.onLost?.();
    if (this.#closed) return;
    this.#report("lost", "Connection lost. Reconnecting…");
    // The jitter keeps a roomful of browsers from returning all at once.
    setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random() / 2));
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }

  /**
   * @param {string} state
   * @param {string} text
   */
  #report(state, text) {
    this.#options.lamp.dataset.state = state;
    this.#options.lamp.textContent = text;
  }
}

/**
 * The subprotocols that give a watcher's token to `/api/browser`. In a URL, proxies would log it.
 * @param {string} token
 */
export function tokenProtocols(token) {
  const digits = [...new TextEncoder().encode(token)].map((byte) =>
    byte.toString(16).padStart(2, "0"),
  );
  return token ? ["tenhertz.watch", `tenhertz.token.${digits.join("")}`] : [];
}

/**
 * A header holds bytes, so other text goes as UTF-8. No header may hold a control character.
 * @param {string} text
 */
function headerText(text) {
  return String.fromCharCode(...new TextEncoder().encode(text).filter((byte) => byte >= 0x20));
}

// Signs in, joins, hands your bot each tick and reconnects. You need not change this file.
// The server describes every message at /api/schema.

import { setTimeout as sleep } from "node:timers/promises";

import { Predictor } from "./prediction.js";
import { Fatal, parseOptions, readSettings } from "./settings.js";
import { BadCertificate, NotWebSocket, connect, isSupported } from "./websocket.js";

/** Errors that trying again would not mend. */
const FATAL = [
  ...["bad_name", "bad_options", "bad_protocol", "banned", "kicked"],
  ...["replaced", "room_full", "unknown_game"],
];
/** Errors after which a player without a seat starts over on a new connection. */
const PASSING = ["rate_limited", "server_full", "shutting_down", "timeout", "unavailable"];
const BACK_OFF_FIRST_MS = 100;
const BACK_OFF_MAX_MS = 5000;
/** The server refuses an answer to a tick this much older than one that it has played. */
const IN_FLIGHT_MAX = 128;

/**
 * @typedef {object} Match What stays fixed in a match: the `start` message, and the terrain.
 * @property {string} match
 * @property {number} seat
 * @property {any} setup
 * @property {any} map The document that `setup.map` names, if it names one.
 *
 * @typedef {object} Note Shown to you by `tenhertz agent`, never to opponents.
 * @property {string} text
 * @property {{x: number, y: number, color?: string, label?: string}[]} marks
 *
 * @callback Act Answers one tick's view with an action.
 * @param {any} view In rogue, it shows your actions in flight as already played.
 * @param {Note} note
 * @param {any} confirmedView The view as the server sent it. Without lag, it is `view`.
 * @returns {object}
 */

/** The connection is of no more use. A new one may be. */
class Lost extends Error {}

/**
 * Plays `game` until Ctrl-C.
 * @param {string} game
 * @param {(match: Match) => Act} newBot Called at the start of each match.
 */
export async function run(game, newBot) {
  try {
    if (!isSupported) {
      throw new Fatal(`Node.js ${process.version} is too old; install the latest 20, 22 or newer`);
    }
    await new Session(game, newBot).play();
  } catch (error) {
    if (!(error instanceof Fatal)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}

/** The server's home page, without a closing slash. */
function serverUrl(address = "127.0.0.1:29080") {
  const given = address.trim();
  const url = given.includes("://") ? given.replace(/^ws/, "http") : `http://${given}`;
  if (!/^https?:/.test(url) || !URL.canParse(url)) {
    throw new Fatal(`"${given}" is not a URL such as http://127.0.0.1:29080`);
  }
  return url.replace(/(\/api\/client)?\/*$/, "");
}

class Session {
  settings = readSettings();
  url = serverUrl(this.settings.TENHERTZ_URL);
  token = this.settings.TENHERTZ_TOKEN;
  /** Until a tenhertz server has answered, a failure may mean a wrong URL, and is not retried. */
  answered = false;
  backOff = BACK_OFF_FIRST_MS;
  seated = false;
  /** @type {{match: Match, act: Act, predictor?: Predictor} | undefined} */
  playing;
  /** The newest tick, while it wants an answer. @type {any} */
  due;
  /** The actions sent that have no result yet. @type {{tick: number, action: object}[]} */
  inFlight = [];
  lastNote = "";
  /** @type {(message: object) => void} */
  send = () => {};

  /**
   * @param {string} game
   * @param {(match: Match) => Act} newBot
   */
  constructor(game, newBot) {
    const options = parseOptions(this.settings.TENHERTZ_OPTIONS);
    this.join = { type: "join", game, room: this.settings.TENHERTZ_ROOM, options };
    this.newBot = newBot;
  }

  async play() {
    for (;;) {
      try {
        await this.playConnected();
      } catch (error) {
        if (!(error instanceof Lost)) throw error;
        if (!this.answered) {
          if (error.cause instanceof BadCertificate) throw new Fatal(error.message);
          const problem = error.cause instanceof NotWebSocket ? "no tenhertz server" : "no answer";
          const advice = "Start a server with `tenhertz`, or set TENHERTZ_URL";
          throw new Fatal(`${problem} at ${this.url}: ${error.message}. ${advice}`);
        }
        console.error(`${error.message}; reconnecting`);
        // Jitter keeps a server's bots from all coming back in the same instant.
        await sleep(this.backOff * (0.5 + Math.random() / 2));
        this.backOff = Math.min(this.backOff * 2, BACK_OFF_MAX_MS);
      }
    }
  }

  async playConnected() {
    const socket = await connect(new URL(`${this.url}/api/client`)).catch(lose);
    const batches = socket.batches[Symbol.asyncIterator]();
    this.send = (message) => socket.send(JSON.stringify(message));
    [this.seated, this.due] = [false, undefined];
    this.send({ type: "hello", protocol: 1, ...this.credentials() });
    this.send(this.join);
    try {
      for (let next; !(next = await batches.next().catch(lose)).done;) {
        // A bot that has fallen behind thinks only about the newest tick.
        for (const text of next.value) await this.take(JSON.parse(text));
        this.answer();
      }
      throw new Lost("the connection was closed");
    } finally {
      socket.close();
    }
  }

  credentials() {
    if (this.token) return { token: this.token };
    return {
      name: this.settings.TENHERTZ_NAME ?? "javascript",
      password: this.settings.TENHERTZ_PASSWORD,
      bot: this.settings.TENHERTZ_BOT,
      code: this.settings.TENHERTZ_CODE,
    };
  }

  /** @param {any} message */
  async take(message) {
    switch (message.type) {
      case "welcome":
        [this.answered, this.token] = [true, message.token];
        return console.error(`signed in to ${this.url} as ${message.name}`);
      case "notice":
        return console.error(`the organiser says: ${message.text}`);
      case "waiting":
        if ("stage" in message) {
          return console.error(`waiting for the next round of ${message.stage}`);
        }
        if ("starts_in" in message) {
          return console.error(`the next round starts in ${Math.round(message.starts_in / 10)} s`);
        }
        return console.error(`waiting for players: ${message.have} of ${message.need}`);
      case "start":
        return this.start(message);
      case "tick":
        return this.tick(message);
      case "end":
        return this.end(message);
      case "error":
        this.answered = true;
        return this.refused(message.code, `${message.message} (${message.code})`);
    }
  }

  /** @param {any} start */
  async start(start) {
    // Actions in flight may have been lost with the last connection.
    [this.due, this.inFlight] = [undefined, []];
    this.lastNote &&= "one that the server may or may not hold";
    this.backOff = BACK_OFF_FIRST_MS;
    this.seated = start.game === this.join.game;
    if (!this.seated || start.match === this.playing?.match.match) return;
    const map = start.setup.map && (await fetchJson(this.url + start.setup.map).catch(lose));
    const match = { ...start, map };
    const predictor = start.game === "rogue" ? new Predictor(match) : undefined;
    this.playing = { match, act: this.newBot(match), predictor };
    const rated = start.rated ? "rated" : "unrated";
    const why = start.unrated_reason ? `: ${start.unrated_reason}` : "";
    console.error(`playing ${start.game} in room ${start.room}, ${rated}${why}`);
  }

  /** @param {{view: any, results?: {tick: number}[], your_turn?: boolean}} message */
  tick(message) {
    if (!this.seated) return;
    // Actions are settled in order, whether played, refused or superseded. A stand-in for a server
    // that sends no `results` will never settle them.
    const settled = Math.max(...(message.results?.map(({ tick }) => tick) ?? [Infinity]));
    this.inFlight = this.inFlight.filter(({ tick }) => tick > settled).slice(-IN_FLIGHT_MAX);
    this.playing?.predictor?.observe(message.view);
    this.due = message.your_turn === false ? undefined : message;
  }

  /** @param {{match: string, standings: {seat: number, rank: number, score: number}[]}} end */
  end({ match, standings }) {
    if (match !== this.playing?.match.match) return;
    const you = standings.find(({ seat }) => seat === this.playing?.match.seat);
    console.error(`match ${match}: rank ${you?.rank} of ${standings.length}, score ${you?.score}`);
    [this.seated, this.due, this.playing] = [false, undefined, undefined];
    this.send(this.join);
  }

  answer() {
    const due = this.due;
    this.due = undefined;
    if (!due || !this.playing || due.view.ticks_left === 0) return;
    /** @type {Note} */
    const note = { text: "", marks: [] };
    const sent = this.inFlight.map(({ action }) => action);
    const view = this.playing.predictor?.predict(due.view, sent) ?? due.view;
    const action = this.playing.act(view, note, due.view);
    const noteText = note.text || note.marks.length ? JSON.stringify(note) : "";
    if (noteText !== this.lastNote) this.send({ type: "debug", ...note });
    this.lastNote = noteText;
    this.send({ type: "act", tick: due.tick, action });
    // It is copied, since a bot may reuse the object.
    if (action) this.inFlight.push({ tick: due.tick, action: { ...action } });
  }

  /**
   * @param {string} code
   * @param {string} why
   */
  refused(code, why) {
    const { TENHERTZ_PASSWORD, TENHERTZ_TOKEN } = this.settings;
    // Whoever gave only a token must not be turned into a guest unawares.
    if (code === "bad_credentials" && this.token && (TENHERTZ_PASSWORD || !TENHERTZ_TOKEN)) {
      this.token = undefined;
      throw new Lost("the token is no longer good");
    }
    if (code === "bad_credentials") {
      const names = "TENHERTZ_NAME, TENHERTZ_PASSWORD and TENHERTZ_CODE";
      throw new Fatal(`${why}. Check ${names}, in tenhertz.env or the environment`);
    }
    if (FATAL.includes(code)) throw new Fatal(why);
    if (code === "room_failed" || (PASSING.includes(code) && !this.seated)) throw new Lost(why);
    if (code === "already_playing" && !this.seated) {
      this.send({ type: "leave" });
      this.send(this.join);
    } else if (code !== "not_playing") {
      console.error(why);
    }
  }
}

/**
 * @param {Error} cause
 * @returns {never}
 */
function lose(cause) {
  throw new Lost(cause.message || "connection refused", { cause });
}

/** @param {string} url */
async function fetchJson(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(20_000) });
  if (!response.ok) throw new Error(`${url} answered HTTP ${response.status}`);
  return response.json();
}

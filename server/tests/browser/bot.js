// A player for tests to steer.

import { once } from "node:events";
import { createRequire } from "node:module";

const { WebSocket } = createRequire(new URL("../../../.ci/node/", import.meta.url))("ws");

export class Bot {
  /** Called with each tick. An action that it returns is played. */
  onTick;
  #seen = [];

  static async connect(url, hello, join, onTick = () => undefined) {
    const bot = Object.assign(new Bot(new WebSocket(url)), { onTick });
    await once(bot.socket, "open");
    bot.send({ type: "hello", protocol: 1, ...hello });
    bot.send({ type: "join", ...join });
    await bot.until("welcome");
    return bot;
  }

  constructor(socket) {
    this.socket = socket;
    socket.on("error", () => {});
    socket.on("message", (data) => {
      const message = JSON.parse(data);
      this.#seen.push(message);
      const action = message.type === "tick" && this.onTick(message);
      if (action) this.send({ type: "act", tick: message.tick, action });
    });
  }

  send(message) {
    this.socket.send(JSON.stringify(message));
  }

  /** The first message of this type that it has been sent. */
  async until(type) {
    const signal = AbortSignal.timeout(60_000);
    const find = () => this.#seen.find((message) => message.type === type);
    while (!find()) await once(this.socket, "message", { signal });
    return find();
  }

  close() {
    this.socket.terminate();
  }
}

/** Walks round a square, so that it keeps moving whatever is in its way. */
export function circling({ tick }) {
  return { do: "step", dir: ["north", "east", "south", "west"][Math.floor(tick / 3) % 4] };
}

/** Attacks the player called `name` whenever it can be hurt. */
export function hunting(name) {
  return ({ view }) => {
    const prey = view.creatures.find((one) => one.name === name && one.hp > 0 && !one.protected);
    return prey && { do: "attack", target: prey.id };
  };
}

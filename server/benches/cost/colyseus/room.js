// The least that a Colyseus room must do to stand in for rogue: 100 players and 100 monsters that
// move, and for each player a view of the 80×40 tiles around it. It has no terrain, combat or items.
// As in rogue, players start in a town at the centre and monsters all over the map. With the
// argument `anywhere`, players do too.

import { Room, Server } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const WIDTH = 176;
const HEIGHT = 192;
const TOWN = 34;
const START_AREA = process.argv[2] === "anywhere" ? [WIDTH, HEIGHT] : [TOWN, TOWN];
const MONSTERS = 100;
const STEP = 0;
const STEPS = [[0, -1], [0, 1], [1, 0], [-1, 0]];

Encoder.BUFFER_SIZE = 256 * 1024;

const Creature = schema({ x: t.uint8(), y: t.uint8(), hp: t.uint16() }, "Creature");
const State = schema({ tick: t.uint32(), creatures: t.map(Creature).view() }, "State");

/** @typedef {{x: number, y: number}} Place */

/** @param {number} below */
const roll = (below) => Math.floor(Math.random() * below);

/** @param {Place} creature @param {number} heading */
function move(creature, heading) {
  const [dx, dy] = STEPS[heading];
  creature.x = Math.min(WIDTH - 1, Math.max(0, creature.x + dx));
  creature.y = Math.min(HEIGHT - 1, Math.max(0, creature.y + dy));
}

class World extends Room {
  maxClients = 100;
  state = new State({ tick: 0 });
  /** Every creature, and by position in this list what each player can see. @type {Place[]} */
  all = [];

  onCreate() {
    for (let n = 0; n < MONSTERS; n++) this.spawn(`m${n}`, roll(WIDTH), roll(HEIGHT));
    this.onMessage(STEP, (client, heading) => (client.userData.heading = heading & 3));
    // Patches go out once a tick, straight after the step.
    this.patchRate = null;
    this.setTimestep(() => this.step(), 100);
  }

  /** @param {string} id @param {number} x @param {number} y */
  spawn(id, x, y) {
    const creature = new Creature({ x, y, hp: 100 });
    this.state.creatures.set(id, creature);
    this.all.push(creature);
    return creature;
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin(client) {
    client.view = new StateView();
    const [x, y] = [WIDTH, HEIGHT].map((side, n) => (side - START_AREA[n]) / 2 + roll(START_AREA[n]));
    client.userData = { creature: this.spawn(client.sessionId, x, y), heading: null, sees: [] };
  }

  step() {
    this.state.tick++;
    // Like rogue's, most monsters are at rest on any one tick.
    for (let n = 0; n < MONSTERS; n++) if (roll(4) === 0) move(this.all[n], roll(4));
    for (const { userData } of this.clients) {
      if (userData.heading !== null) move(userData.creature, userData.heading);
      userData.heading = null;
    }
    const places = this.all.map(({ x, y }) => ({ x, y }));
    for (const client of this.clients) this.look(client, places);
    this.broadcastPatch();
  }

  /** @param {import("@colyseus/core").Client} client @param {Place[]} places */
  look({ view, userData }, places) {
    const { x, y } = userData.creature;
    for (let n = 0; n < places.length; n++) {
      const sees = Math.abs(places[n].x - x) < 40 && Math.abs(places[n].y - y) < 20;
      if (sees && !userData.sees[n]) view.add(this.all[n]);
      else if (!sees && userData.sees[n]) view.remove(this.all[n]);
      userData.sees[n] = sees;
    }
  }
}

// An overloaded server is to be measured, not to drop its clients for late pongs.
const transport = new WebSocketTransport({ pingInterval: 0 });
const server = new Server({ transport, greet: false });
server.define("world", World);
await server.listen(0, "127.0.0.1", 4096);
console.log(`listening on http://127.0.0.1:${transport.server.address().port}`);

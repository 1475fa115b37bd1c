// The messages that pages receive, as types. Their source is `shared/src/wire`.

/**
 * @typedef {object} Start
 * @property {"start"} type
 * @property {string} room
 * @property {string} game
 * @property {string} match
 * @property {string[]} players
 * @property {any} setup The game's own.
 * @property {number} [seat] Only a player has one.
 * @property {any} [map] The document at `setup.map`, when a replay brings its own.
 */

/**
 * @typedef {object} Tick
 * @property {"tick"} type
 * @property {number} tick
 * @property {any} [view] The game's own.
 * @property {any} [delta] The game's own.
 * @property {Result[]} [results]
 * @property {number} [to_move]
 * @property {number} [deadline]
 */

/** @typedef {{tick: number, ok: boolean, reason?: string, message?: string, late?: number}} Result */
/** @typedef {{x: number, y: number, color?: string, label?: string}} Mark */
/** @typedef {{type: "debug", seat?: number, text: string, marks: Mark[]}} Note */
/** @typedef {{rank: number, name: string, seat: number, score: number, won?: boolean, forfeit?: boolean}} Placing */
/** @typedef {{type: "end", match: string, standings: Placing[]}} End */
/** @typedef {{type: "error", code: string, message: string}} Refusal */
/** @typedef {{type: "welcome", name: string, token: string}} Welcome */
/** @typedef {{type: "waiting", game: string, have: number, need: number, starts_in?: number}} Waiting */
/** @typedef {{room: string, game: string, players: string[], stage?: string}} Room */
/** @typedef {{type: "rooms", role: string, rooms: Room[], total: number}} Rooms */

/** @typedef {Start | Tick | Note | End} MatchMessage */
/** @typedef {MatchMessage | Rooms | Refusal | {type: "closed", room: string}} WatchMessage */
/** @typedef {Start | Tick | End | Welcome | Waiting | Refusal} PlayerMessage */

export {};

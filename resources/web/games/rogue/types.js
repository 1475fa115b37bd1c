// Rogue on the wire, as types. Their source is `shared/src/rogue/wire`.

/** @typedef {{x: number, y: number}} Point */

/**
 * @typedef {object} Creature
 * @property {number} id
 * @property {number} x
 * @property {number} y
 * @property {string} kind
 * @property {number} hp
 * @property {number} max_hp
 * @property {number} level
 * @property {string} weapon
 * @property {number} [defence]
 * @property {boolean} [protected]
 * @property {string} [name]
 * @property {number} [load]
 * @property {number} [banking]
 */

/** @typedef {{id: number, x: number, y: number, kind: string}} Item */
/** @typedef {{x: number, y: number, points: number}} Pile */
/** @typedef {{id: number, kind: string}} Carried */
/** @typedef {{effect: string, magnitude: number, ticks: number}} Effect */
/** @typedef {{inventory: Carried[], equipment: Record<string, Carried>, effects: Effect[]}} Pack */
/** @typedef {Creature & Pack & {score: number, deaths: number, revive_in: number}} You */
/** @typedef {{type: string, x: number, y: number, by: number, target?: number, damage?: number, kind?: string, points?: number}} Event */
/** @typedef {{seat: number, id: number, name: string, score: number, kills?: number, deaths: number, presence?: string}} Standing */

/**
 * A view or a delta, for a player or a watcher. In a delta, entries hold only what changed.
 * @typedef {object} Changes
 * @property {number} [ticks_left]
 * @property {You} [you]
 * @property {Creature[]} [creatures]
 * @property {Item[]} [items]
 * @property {Pile[]} [piles] In a delta, all of them, if any changed.
 * @property {number[]} [gone]
 * @property {Event[]} [events]
 * @property {Standing[]} [standings]
 * @property {(Pack & {seat: number})[]} [inventories]
 */

/**
 * @typedef {object} ItemKind
 * @property {string} sprite
 * @property {number} [dice]
 * @property {number} [sides]
 * @property {number} [plus]
 * @property {number} [range]
 * @property {number} [defence]
 * @property {string} [effect]
 * @property {number} [magnitude]
 * @property {number} [ticks]
 */

/**
 * @typedef {object} Setup
 * @property {number} width
 * @property {number} height
 * @property {string} map
 * @property {Point | null} town
 * @property {string} unarmed
 * @property {string} [rules]
 * @property {number} [bank_ticks]
 * @property {number} [pick_up_range]
 * @property {Record<string, {sprite: string, behaviour: string, sight: number} | undefined>} monsters
 * @property {Record<string, ItemKind | undefined>} items
 */

/**
 * @typedef {object} MapDocument
 * @property {string[]} rows
 * @property {Record<string, {terrain: string, shrine?: boolean} | undefined>} legend
 * @property {boolean} [all_in_view]
 */

export {};

// A contest's stages, as `/api/stages` gives them, and the words for them.

import { number } from "./format.js";
import { request } from "./net.js";

/**
 * @typedef {object} StageInfo
 * @property {string} stage Its name.
 * @property {string} game
 * @property {"held" | "running" | "paused" | "finished"} state
 * @property {number} rounds
 * @property {number} played
 * @property {string | null} against
 * @property {"points" | "score"} rank_by
 * @property {boolean} hosted Whether the server plays versions that were handed in.
 * @property {number | null} at_ms
 */

/**
 * @typedef {object} Standing
 * @property {number | null} rank A void entrant has none.
 * @property {string} name The account's.
 * @property {string | null} team
 * @property {number} points
 * @property {number} mean_score
 * @property {number} absent
 */

/** @typedef {StageInfo & {starts_in_ms: number | null, standings: Standing[]}} StageReport */

/**
 * @param {string} name
 * @returns {Promise<StageReport>}
 */
export async function stageReport(name) {
  return (await request(`api/stages/${name}`)).json();
}

/** @param {{name: string, team: string | null}} entrant */
export const title = ({ name, team }) => team ?? name;

/**
 * The figure that a stage ranks by.
 * @param {StageInfo} stage
 * @param {Standing} line
 */
export const figure = ({ rank_by }, { points, mean_score }) =>
  rank_by === "score" ? number(Math.round(mean_score * 10) / 10) : points.toFixed(3);

/** @param {StageInfo} stage */
export const figureName = ({ rank_by }) => (rank_by === "score" ? "mean score" : "points");

/** @param {StageInfo} stage The round is the one in play, or else the next. */
export const roundName = ({ played, rounds }) => `Round ${played + 1} of ${rounds}`;

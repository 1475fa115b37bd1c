// Where to play, and as whom: from the environment, or else from the file tenhertz.env.

import { readFileSync } from "node:fs";

const FILE = "tenhertz.env";
const NAMES = ["URL", "NAME", "PASSWORD", "CODE", "BOT", "ROOM", "OPTIONS", "TOKEN"].map(
  (name) => `TENHERTZ_${name}`,
);

/** Something that the bot's owner must change. */
export class Fatal extends Error {}

/**
 * The settings that have a value, by names such as `TENHERTZ_URL`.
 * @returns {Record<string, string | undefined>}
 */
export function readSettings() {
  const file = parse(readText());
  return Object.fromEntries(
    NAMES.map((name) => [name, process.env[name] || file.get(name) || undefined]),
  );
}

/**
 * The game's options, from the text of `TENHERTZ_OPTIONS`.
 * @param {string | undefined} text
 * @returns {object | undefined}
 */
export function parseOptions(text) {
  if (!text) return undefined;
  try {
    if (text.trim().startsWith("{")) return JSON.parse(text);
  } catch {
    // The error below says what is wanted.
  }
  throw new Fatal('TENHERTZ_OPTIONS must be a JSON object, such as {"rules":"shrines"}');
}

function readText() {
  try {
    const bytes = readFileSync(new URL(FILE, import.meta.url));
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code === "ENOENT") return "";
    throw new Fatal(`cannot read ${FILE} as UTF-8 text: ${message}`);
  }
}

/** @param {string} text */
function parse(text) {
  /** @type {Map<string, string>} */
  const values = new Map();
  for (const [index, line] of text.split("\n").entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, value] = line.trim().match(/^(\w+)\s*=\s*(.*)$/s) ?? [];
    // The line stays out of the error, since it may hold a password.
    if (!NAMES.includes(name)) {
      const names = NAMES.join(", ");
      throw new Fatal(`line ${index + 1} of ${FILE} must be NAME=value, with one of ${names}`);
    }
    values.set(name, value.replace(/^(["'])(.*)\1$/s, "$2"));
  }
  return values;
}

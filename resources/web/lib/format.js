// Numbers and names, as people read them.

const DIGITS = new Intl.NumberFormat("en");

/** @param {number} value */
export const number = (value) => DIGITS.format(value);

/**
 * @param {number} amount
 * @param {string} noun
 */
export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {string} name A key such as `short_sword`. */
export const words = (name) => name.replaceAll("_", " ");

/** @param {string} text One of the server's messages, which begin in lower case. */
export const sentence = (text) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;

/**
 * Whether a name is one that a search asks for. An empty search asks for all.
 * @param {string} name
 * @param {string} search
 */
export const matches = (name, search) => name.toLowerCase().includes(search.trim().toLowerCase());

/** @param {number} ticks */
export function clock(ticks) {
  const seconds = Math.ceil(ticks / 10);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} ms Since 1970. It is shown in the reader's time zone. */
export const localTime = (ms) =>
  new Date(ms).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

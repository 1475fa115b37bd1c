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

/** @param {number} ticks */
export function clock(ticks) {
  const seconds = Math.ceil(ticks / 10);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

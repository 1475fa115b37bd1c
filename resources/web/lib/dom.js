// Builds and updates elements. Strings always become text nodes, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] Or just a class list.
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Partial<HTMLButtonElement>} [properties]
 */
export function button(label, onclick, properties = {}) {
  return el("button", { type: "button", onclick, ...properties }, label);
}

/**
 * A button for an action that must not be done twice by a double click.
 * @type {typeof button}
 */
export function singleClickButton(label, onclick, properties = {}) {
  const element = button(label, onclick, properties);
  element.onclick = ({ detail }) => void (detail <= 1 && onclick());
  return element;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * Leaves equal text alone, so that a selection in it survives.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Refills `parent`, but only if `data` has changed.
 * @template Data
 * @param {Element} parent
 * @param {Data} data
 * @param {(data: Data) => (Node | string)[]} build
 */
export function refill(parent, data, build) {
  const signature = JSON.stringify([data]);
  if (shown.get(parent) === signature) return;
  shown.set(parent, signature);
  parent.replaceChildren(...build(data));
}

/**
 * Gives a menu these choices after an empty one. The chosen one stays, even if it is not given.
 * @param {HTMLSelectElement} select
 * @param {string} empty The label of the empty choice.
 * @param {string[]} values
 */
export function setOptions(select, empty, values) {
  const chosen = select.value;
  refill(select, [...new Set([...values, chosen])].filter(Boolean), (all) => [
    new Option(empty, ""),
    ...all.map((value) => new Option(value, value, false, value === chosen)),
  ]);
}

/**
 * A bot's choice of colour, if it is one.
 * @param {import("./wire.js").Mark} mark
 */
export function markColour({ color }) {
  return color && CSS.supports("color", color) ? color : "#ff4fd8";
}

/**
 * Whether a key press belongs to a text field, a dialog or the browser, and so is no shortcut.
 * @param {KeyboardEvent} event
 */
export function isSpokenFor({ target, ctrlKey, metaKey, altKey }) {
  const isTyped =
    target instanceof Element && target.closest("input:not([type=range]), dialog") !== null;
  return isTyped || ctrlKey || metaKey || altKey;
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Error ? error.message : String(error);
}

// Sends the admin's commands, and reports what came of each at the foot of the page.

import { button, byId, el, explain, singleClickButton } from "../../lib/dom.js";
import { request } from "../../lib/net.js";
import { takeToken } from "../../lib/token.js";

/** @typedef {(Node | string)[] | undefined} Outcome There is none if the admin changed their mind. */

export const token = takeToken();

let refresh = async () => {};

/** @param {() => Promise<void>} work */
export function afterEachCommand(work) {
  refresh = work;
}

/**
 * Asks a route under `/api/admin/`. With a body, it is a POST.
 * @param {string} route
 * @param {object | File} [body]
 */
export async function call(route, body) {
  const extras = body instanceof File ? { file: body } : { json: body };
  return (await request(`api/admin/${route}`, { token, ...extras })).json();
}

/**
 * @param {string} route
 * @param {string} name The file's.
 */
export async function download(route, name) {
  save(await (await request(`api/admin/${route}`, { token })).blob(), name);
  return [`Saved as ${name}.`];
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function save(content, name) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {() => Promise<Outcome>} work */
export async function run(work) {
  try {
    const outcome = await work();
    if (outcome) report("good", outcome);
    await refresh();
  } catch (error) {
    report("bad", [explain(error)]);
  }
}

/**
 * A button that reports what came of it.
 * @param {string} label
 * @param {() => Promise<Outcome>} work
 * @param {string} [className]
 */
export function command(label, work, className = "") {
  return singleClickButton(label, () => run(work), { className });
}

/**
 * Makes a form send a command, and only one at a time.
 * @param {string} id
 * @param {(fields: Record<string, string>, form: HTMLFormElement) => Promise<Outcome>} work
 */
export function onSubmit(id, work) {
  const form = /** @type {HTMLFormElement} */ (byId(id));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    await run(() => work(filledIn(form), form));
    form.ariaBusy = null;
  };
  return form;
}

/**
 * The text of each field that is not empty.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function filledIn(form) {
  const texts = [...new FormData(form)].flatMap(([name, value]) =>
    typeof value === "string" && value.trim() ? [[name, value.trim()]] : [],
  );
  return Object.fromEntries(texts);
}

/**
 * @param {string} tone
 * @param {(Node | string)[]} content
 */
function report(tone, content) {
  const outcome = byId("outcome");
  const close = button("Close", () => (outcome.hidden = true));
  outcome.replaceChildren(el("p", `name ${tone}`, ...content), close);
  outcome.hidden = false;
}

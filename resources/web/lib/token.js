// The admin's or a watcher's token, which a tab keeps until it is closed.

import { el } from "./dom.js";

const KEY = "tenhertz-watch-token";

/** The token that the address gives, or else the one that this tab has kept. It may be empty. */
export function takeToken() {
  // The fragment never reaches a server or its logs. It leaves the address bar too, which a
  // projector shows to the whole room.
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem(KEY, given);
    history.replaceState(null, "", location.pathname + location.search);
  }
  addEventListener("hashchange", () => location.reload());
  return sessionStorage.getItem(KEY) ?? "";
}

/**
 * Loads the page again with another token.
 * @param {string} token Or a link that ends in one.
 */
export function changeToken(token) {
  const [, fragment] = token.match(/#(token=.*)$/) ?? [];
  sessionStorage.setItem(KEY, new URLSearchParams(fragment).get("token") ?? token);
  location.reload();
}

/** @param {string} label The button's. */
export function tokenForm(label) {
  const field = el("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    ariaLabel: "Token",
  });
  const form = el("form", "row", field, el("button", "primary", label));
  form.onsubmit = (event) => {
    event.preventDefault();
    changeToken(field.value.trim());
  };
  return form;
}

// Imports a roster, saves its logins, and lists the accounts.
//
// The server gives a password only once. So the logins are saved as a file at once, and the tab
// keeps them, through a reload too, until the admin says that they have that file.

import { button, byId, el, setText } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { call, onSubmit, run, save } from "./commands.js";

/** @typedef {{name: string, csv: string, fresh: number, older: number}} LoginsFile */
/** @typedef {{account: string, password: string | null}} Login */
/** @typedef {{name: string, team: string | null, banned: boolean, people: {id: string, name: string}[]}} Account */

const LOGINS_KEY = "tenhertz-logins";

/** @type {LoginsFile[]} */
let unconfirmed = JSON.parse(sessionStorage.getItem(LOGINS_KEY) ?? "[]");

export function setUpRoster() {
  const form = onSubmit("roster-form", importRoster);
  addEventListener("beforeunload", (event) => {
    if (form.ariaBusy || unconfirmed.length > 0) event.preventDefault();
  });
  byId("accounts").ontoggle = () => run(listAccounts);
  keep(unconfirmed);
}

/**
 * @param {Record<string, string>} columns
 * @param {HTMLFormElement} form
 */
async function importRoster(columns, form) {
  const [roster, report] = [new FormData(form).get("file"), byId("roster-report")];
  if (!(roster instanceof File)) return undefined;
  setText(report, "Importing… With many teams this can take a minute. Keep this page open.");
  report.hidden = false;
  /** @type {{report: string[], logins: Login[], csv: string}} */
  const answer = await call(`roster?${new URLSearchParams(columns)}`, roster).catch((error) => {
    report.hidden = true;
    throw error;
  });
  setText(report, answer.report.join("\n"));

  const passwords = [...new Map(answer.logins.map((it) => [it.account, it.password])).values()];
  const fresh = passwords.filter(Boolean).length;
  if (fresh > 0) {
    // Each import gets a name of its own, so that it cannot replace an earlier one's passwords.
    const name = `logins-${new Date().toISOString().slice(0, 19).replace(/[T:]/g, "-")}.csv`;
    const file = { name, csv: answer.csv, fresh, older: passwords.length - fresh };
    saveLogins(file);
    keep([...unconfirmed, file]);
    scrollTo(0, 0);
  }
  await listAccounts();
  return [`The roster is imported. It made ${fresh ? count(fresh, "account") : "no account"}.`];
}

/** @param {LoginsFile} file */
function saveLogins({ csv, name }) {
  save(new Blob([csv], { type: "text/csv" }), name);
}

/** @param {LoginsFile[]} files */
function keep(files) {
  unconfirmed = files;
  byId("logins").replaceChildren(...files.map(reminder));
  sessionStorage.setItem(LOGINS_KEY, JSON.stringify(files));
}

/** @param {LoginsFile} file */
function reminder(file) {
  const { name, fresh, older } = file;
  const earlier = ` It has no password for the ${count(older, "older account")}, so keep your earlier file too.`;
  return el(
    "section",
    "card",
    el("h2", {}, "Keep these logins"),
    el(
      "p",
      {},
      "Check that your browser has saved ",
      el("code", {}, name),
      `. It has ${count(fresh, "new password")}, which the server cannot show again.`,
      older ? earlier : "",
    ),
    el(
      "div",
      "row",
      button("Save the logins again", () => saveLogins(file), { className: "primary" }),
      button("I have the file", () => keep(unconfirmed.filter((other) => other !== file))),
    ),
  );
}

/** The server logs each listing, so this asks only while the list is open. */
export async function listAccounts() {
  if (!byId("accounts").hasAttribute("open")) return undefined;
  /** @type {{accounts: Account[]}} */
  const { accounts } = await call("accounts");
  const rows = accounts.map(({ name, team, banned, people }) =>
    el(
      "tr",
      {},
      el("td", "name", `${name} `, banned ? el("span", "badge bad", "banned") : ""),
      el("td", "name", team ?? "–"),
      el("td", {}, ...people.map((it) => el("div", "name", `${it.name} (${it.id})`))),
    ),
  );
  byId("account-rows").replaceChildren(...rows);
  return undefined;
}

// Corrects what is stored, and downloads it.

import { byId } from "../../lib/dom.js";
import { call, command, download, filledIn, onSubmit, run } from "./commands.js";
import { listAccounts } from "./roster.js";

export function setUpRecords() {
  const form = onSubmit("void-form", makeVoid);
  byId("undo-void").onclick = () => run(() => undoVoid(filledIn(form)));
  onSubmit("forget-form", forget);
  byId("downloads").append(
    command("Export CSV", () => download("export?format=csv", "tenhertz-results.csv")),
    command("Export JSON", () => download("export?format=json", "tenhertz-results.json")),
    command("Backup", () => download("backup", "tenhertz-backup.db")),
  );
}

/** @param {Record<string, string>} fields */
async function makeVoid(fields) {
  const { name, changed, recomputed } = await call("void", fields);
  const outcome = changed ? `${name} is void.` : `${name} was void already, and has this reason.`;
  return [outcome, ratingsNote(recomputed)];
}

/** @param {Record<string, string>} fields */
async function undoVoid({ name: typed, kind }) {
  if (!typed) throw new Error("Type a match or an account first.");
  const { name, changed, recomputed } = await call("void", { name: typed, kind, undo: true });
  return [changed ? `${name} counts again.` : `${name} was not void.`, ratingsNote(recomputed)];
}

/** @param {{earlier_matches: number}} recomputed */
function ratingsNote({ earlier_matches: earlier }) {
  const note = " Matches of an earlier release were rated again, so any rating may have moved.";
  return earlier ? note : "";
}

/**
 * @param {Record<string, string>} fields
 * @param {HTMLFormElement} form
 */
async function forget(fields, form) {
  const question = `Erase ${fields.name} from every table, page and replay? You cannot undo this. The last person of a team takes its account with them.`;
  if (!confirm(question)) return undefined;
  const { account } = await call("forget", fields);
  form.reset();
  await listAccounts();
  const outcome = account
    ? `The account and its people are forgotten. Its results stay under the name ${account}.`
    : "The person is forgotten. The team keeps its account and results.";
  return [`${outcome} Backups, logs and files that you have downloaded are not changed.`];
}

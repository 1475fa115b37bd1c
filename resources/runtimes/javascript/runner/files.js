// The submitted files, which the bot sees as a read-only disk with bot.js at its root.

/** @type {Map<string, Uint8Array>} */
const files = new Map();

/** @param {{path: string, data: Uint8Array}[]} source */
export function addFiles(source) {
  for (const { path, data } of source) files.set(path, data);
  // It says where to connect, and as whom, and neither applies here.
  files.delete("tenhertz.env");
}

/** @param {string} path */
export const isSubmitted = (path) => files.has(path);

/** @param {string} path */
export const urlOf = (path) => `file:///${path.split("/").map(encodeURIComponent).join("/")}`;

/**
 * The path that a URL names. As on Windows and macOS, letter case need not match.
 * @param {URL} url
 */
export function pathOf(url) {
  const path = decodeURIComponent(url.pathname).replace(/^\/+/, "");
  if (files.has(path)) return path;
  return [...files.keys()].find((other) => other.toLowerCase() === path.toLowerCase()) ?? path;
}

/**
 * A file's text, without any byte order mark.
 * @param {string} path
 */
export function textOf(path) {
  const data = files.get(path);
  return data && new TextDecoder().decode(data);
}

/** As much of Node's Buffer as `JSON.parse(readFileSync(path))` needs. */
class Bytes extends Uint8Array {
  toString() {
    return new TextDecoder().decode(this);
  }
}

/** @param {string | URL} file */
function lookUp(file) {
  const url = file instanceof URL ? file : new URL(urlOf(file.replaceAll("\\", "/")));
  return files.get(pathOf(url));
}

/** @param {string | URL} file */
export const existsSync = (file) => lookUp(file) !== undefined;

/**
 * @param {string | URL} file
 * @param {string | {encoding?: string}} [options]
 */
export function readFileSync(file, options) {
  const data = lookUp(file);
  if (!data) {
    const message = `cannot open ${file}: a hosted bot can read only the files submitted with it`;
    throw Object.assign(new Error(message), { code: "ENOENT" });
  }
  const encoding = typeof options === "string" ? options : options?.encoding;
  return encoding ? new TextDecoder(encoding).decode(data) : new Bytes(data);
}

// Turns an ES module into the body of a function, since the engine cannot import from a string.
// Every line keeps its number. The body calls `$import` and reads `$meta`, which its loader gives it.

import { parse } from "es-module-lexer/js";

/**
 * @typedef {object} Request An `import` or an `export … from`.
 * @property {string} specifier
 * @property {number} line
 * @property {[string, string][]} imports Pairs of a name there, or `*`, and the name here.
 * @property {[string, string][]} exports Pairs of a name there, or `*`, and the exported name.
 * @property {boolean} exportsAll
 *
 * @typedef {object} Export
 * @property {string} name
 * @property {string} local
 * @property {boolean} isConstant
 *
 * @typedef {{body: string, requests: Request[], exports: Export[]}} Rewritten
 * @typedef {{start: number, end: number, text: string}} Edit
 */

const COMMENTS = /\/\*[^]*?\*\/|\/\/.*/g;
const GAP = String.raw`(?:\s|${COMMENTS.source})*`;
/** As much of an export statement as must go: a whole list, or the words before a declaration. */
const EXPORT = new RegExp(
  String.raw`export${GAP}(\{(?:${COMMENTS.source}|[^}])*\}|default\b)?`,
  "y",
);
/** The lexer does not report this one, which the TypeScript compiler writes. */
const EMPTY_EXPORT = /^export \{\};$/m;
const NAME = String.raw`"[^"]*"|'[^']*'|[^\s,{}*]+`;
/** In an import statement: a brace, or a name and perhaps its alias. */
const BINDING = new RegExp(String.raw`[{}]|(\*|${NAME})(?:\s*\bas\s+(${NAME}))?`, "g");

/**
 * Throws if the brackets or quotes of `source` do not match.
 * @param {string} source
 * @returns {Rewritten}
 */
export function rewrite(source) {
  // The lexer costs about 10,000 fuel a character. Parsers cost 50,000 to 90,000.
  const [imports, exports] = parse(source);
  /** By where they start. @type {Map<number, Edit>} */
  const edits = new Map();
  /** @type {(start: number, end: number, text: string) => void} */
  const edit = (start, end, text) => void edits.set(start, { start, end, text });

  /** By their index among the imports. @type {Map<number, Request>} */
  const requests = new Map();
  for (const [index, found] of imports.entries()) {
    const { importStart: start, importEnd: end } = found;
    if (found.type === "import-meta") edit(start, end, "$meta");
    else if (found.type === "dynamic") edit(start, start + "import".length, "$import");
    else {
      edit(start, end, ";");
      const head = source.slice(start, found.start - 1);
      requests.set(index, {
        specifier: found.specifier,
        line: source.slice(0, start).split("\n").length,
        imports: head.startsWith("import") ? bindingsOf(head) : [],
        exports: [],
        exportsAll: found.type === "reexport-star",
      });
    }
  }

  /** @type {Export[]} */
  const own = [];
  for (const found of exports) {
    if (found.type === "reexport-all") continue;
    const start = found.exportStart;
    EXPORT.lastIndex = start;
    const [words, tail] = /** @type {RegExpExecArray} */ (EXPORT.exec(source));
    const end = start + words.length;
    if (found.type === "reexport") {
      requests.get(found.importIndex)?.exports.push([found.importName ?? "*", found.name]);
      if (!edits.has(start)) edit(start, end, ";");
    } else {
      // Of the default exports, only a function or a class with a name declares a variable.
      const isValue =
        tail === "default" &&
        !(found.localName && /^\s*(async\s+function|function|class)\b/.test(source.slice(end)));
      edit(start, end, isValue ? ";const $default =" : ";");
      const isConstant = tail ? tail === "default" : !/^(let|var)\b/.test(source.substr(end, 4));
      const local = isValue ? "$default" : (found.localName ?? found.name);
      own.push({ name: found.name, local, isConstant });
    }
  }
  const body = apply(source, [...edits.values()]).replace(EMPTY_EXPORT, "");
  return { body, requests: [...requests.values()], exports: own };
}

/**
 * Roughly the same code as a plain script. It is only for finding a syntax error that stopped the
 * lexer, since the engine explains such errors and the lexer does not.
 * @param {string} source
 */
export function roughScript(source) {
  return source
    .replace(/^\s*(import\s|export\s*[{*])[^;"'()]*["'].*|^\s*export\s*\{[^}]*\}/gm, lineBreaksOf)
    .replace(/\bimport\.meta\b/g, "$meta")
    .replace(/\bexport +default\b/g, "$default =")
    .replace(/\b(export|await)\b/g, "");
}

/**
 * @param {string} head An import statement, up to its specifier.
 * @returns {[string, string][]}
 */
function bindingsOf(head) {
  const clause = head.replace(COMMENTS, " ").replace(/^import|\bfrom\s*$/g, "");
  /** @type {[string, string][]} */
  const bindings = [];
  let inBraces = false;
  for (const [, name, alias] of clause.matchAll(BINDING)) {
    if (!name) inBraces = !inBraces;
    else if (alias) bindings.push([name.replace(/^["']|["']$/g, ""), alias]);
    else bindings.push([inBraces ? name : "default", name]);
  }
  return bindings;
}

/**
 * @param {string} source
 * @param {Edit[]} edits
 */
function apply(source, edits) {
  let [result, done] = ["", 0];
  for (const { start, end, text } of edits.sort((a, b) => a.start - b.start)) {
    result += source.slice(done, start) + text + lineBreaksOf(source.slice(start, end));
    done = end;
  }
  return result + source.slice(done);
}

/** @param {string} text */
function lineBreaksOf(text) {
  return text.replace(/[^\n]+/g, "");
}

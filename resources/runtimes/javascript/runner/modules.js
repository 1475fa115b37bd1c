// Finds, links and runs the bot's modules: ES modules, CommonJS and JSON.

/* global SDK_SOURCES */

import { builtin } from "./builtins.js";
import { websocket } from "./connection.js";
import { isSubmitted, pathOf, textOf, urlOf } from "./files.js";
import { fail, located } from "./outcome.js";
import { rewrite, roughScript } from "./rewrite.js";

/**
 * @typedef {object} Module
 * @property {Record<string, any>} exports
 * @property {Set<string>} variables The exports that may still change.
 * @property {Promise<void>} [evaluated]
 */

/** By path. @type {Map<string, Module>} */
const modules = new Map();
/** What `require` has loaded, by path. @type {Map<string, {exports: any}>} */
const required = new Map();

/** The SDK is rewritten when the runtime is made, so an unchanged copy costs a match nothing. */
const REWRITTEN = new Map(Object.values(SDK_SOURCES).map((text) => [text, rewrite(text)]));

/**
 * What `import(specifier)` gives in the file `from`.
 * @param {string} specifier
 * @param {string} from
 */
export async function importModule(specifier, from) {
  const module = load(specifier, from, []);
  await module.evaluated;
  return module.exports;
}

/**
 * Starts to evaluate a module, unless that has been done.
 * @param {string} specifier
 * @param {string} from
 * @param {Module[]} importers The modules that wait for this one.
 * @returns {Module}
 */
function load(specifier, from, importers) {
  if (!isPath(specifier)) return { exports: builtin(specifier), variables: new Set() };
  const path = resolve(specifier, from);
  const known = modules.get(path);
  if (known) return known;
  /** @type {Module} */
  const module = { exports: Object.create(null), variables: new Set() };
  if (isSdkFile(path, "websocket.js")) {
    module.exports = websocket;
  } else {
    const source = sourceOf(path);
    if (path.endsWith(".json")) {
      module.exports.default = requireFile(path);
    } else if (isCommonJs(path, source)) {
      const exports = requireFile(path);
      Object.assign(module.exports, exports, { default: exports });
    } else {
      // It starts a moment later, so that a circle of imports finds it in `modules`.
      module.evaluated = Promise.resolve().then(() => evaluate(module, path, source, importers));
    }
  }
  modules.set(path, module);
  return module;
}

/**
 * @param {Module} module
 * @param {string} path
 * @param {string} source
 * @param {Module[]} importers
 */
async function evaluate(module, path, source, importers) {
  const { body, requests, exports } = REWRITTEN.get(source) ?? rewriteOrExplain(path, source);
  const waiting = [...importers, module];
  // A variable is read through `with` each time, which is slow. A constant is passed in once.
  const [constants, variables] = [Object.create(null), Object.create(null)];
  for (const { name, isConstant } of exports) if (!isConstant) module.variables.add(name);

  for (const request of requests) {
    const place = { file: path, line: request.line };
    let other;
    try {
      other = load(request.specifier, path, waiting);
    } catch (error) {
      throw located(error, place);
    }
    const isCircle = waiting.includes(other);
    if (!isCircle) await other.evaluated;
    const from = other.exports;
    /** @param {string} name */
    const reader = (name) => {
      if (name === "*") return () => from;
      if (isCircle || name in from) return () => from[name];
      throw located(new SyntaxError(`"${request.specifier}" does not export ${name}`), place);
    };
    for (const [name, local] of request.imports) {
      if (isCircle || other.variables.has(name)) define(variables, local, reader(name));
      else constants[local] = reader(name)();
    }
    const all = request.exportsAll ? Object.keys(from).filter((name) => name !== "default") : [];
    for (const [name, exported] of [...all.map((name) => [name, name]), ...request.exports]) {
      define(module.exports, exported, reader(name));
      if (isCircle || other.variables.has(name)) module.variables.add(exported);
    }
  }

  const scope = {
    ...constants,
    $import: (/** @type {unknown} */ specifier) => importModule(String(specifier), path),
    $meta: { url: urlOf(path), filename: `/${path}`, dirname: folderOf(path) },
    /** @param {(() => unknown)[]} readers */
    $export(...readers) {
      exports.forEach(({ name }, index) => define(module.exports, name, readers[index]));
    },
  };
  const head = `${Object.keys(variables).length ? "with (this)" : ""} return async function`;
  const readers = exports.map(({ local }) => `() => ${local}`);
  const code = `${head} (${Object.keys(scope)}) { "use strict"; $export(${readers}); ${body}\n}`;
  await compile(path, "", code).call(variables)(...Object.values(scope));
  if (isSdkFile(path, "tenhertz.js")) reportErrorsOfRun(module.exports);
}

/**
 * A bot seldom awaits `run`, and the engine tells no one of a promise that fails unheard.
 * @param {Record<string, any>} sdk
 */
function reportErrorsOfRun(sdk) {
  const { run } = sdk;
  /** @param {unknown[]} args */
  const reporting = (...args) => Promise.resolve(run(...args)).catch(fail);
  if (run) define(sdk, "run", () => reporting);
}

/**
 * What `require` gives for a file.
 * @param {string} path
 */
function requireFile(path) {
  const known = required.get(path);
  if (known) return known.exports;
  const source = sourceOf(path);
  const module = { exports: path.endsWith(".json") ? parseJson(path, source) : {} };
  required.set(path, module);
  if (path.endsWith(".json")) return module.exports;

  const { body, requests, exports } = rewriteOrExplain(path, source);
  if (requests.length || exports.length) {
    throw new Error(`${path} is an ES module, so load it with import instead of require`);
  }
  const scope = {
    module,
    exports: module.exports,
    /** @param {string} specifier */
    require(specifier) {
      if (!isPath(specifier)) return builtin(specifier);
      const base = resolve(specifier, path);
      const tried = [".js", ".json", "/index.js"].map((ending) => base + ending);
      return requireFile([base, ...tried].find(isSubmitted) ?? base);
    },
    __filename: `/${path}`,
    __dirname: folderOf(path),
    $import: (/** @type {unknown} */ specifier) => importModule(String(specifier), path),
  };
  compile(path, Object.keys(scope).join(), body).apply(module.exports, Object.values(scope));
  return module.exports;
}

/**
 * Makes a function whose stack frames name the file `path`.
 * @param {string} path
 * @param {string} parameters
 * @param {string} body
 * @returns {Function}
 */
function compile(path, parameters, body) {
  return evaluateScript(path, `(function (${parameters}) { ${body}\n})`);
}

/**
 * @param {string} path
 * @param {string} script
 */
function evaluateScript(path, script) {
  try {
    return (0, eval)(`${script}\n//# sourceURL=${urlOf(path)}`);
  } catch (error) {
    // An error at the end of the file is found in the lines that were added after it.
    const lastLine = sourceOf(path).trimEnd().split("\n").length;
    const line = Math.min(/** @type {any} */ (error)?.lineNumber, lastLine);
    throw located(error, { file: path, line });
  }
}

/**
 * @param {string} path
 * @param {string} source
 */
function rewriteOrExplain(path, source) {
  try {
    return rewrite(source);
  } catch (error) {
    try {
      // The engine reads the whole script before it runs the first statement.
      evaluateScript(path, `throw null; ${roughScript(source)}`);
    } catch (explained) {
      // For a brace too many, the engine gives the line of the statement before.
      if (explained !== null && !String(explained).endsWith("got '}'")) throw explained;
    }
    const line = source.slice(0, /** @type {any} */ (error).idx).split("\n").length;
    throw located(new SyntaxError("a bracket or a quote has no partner"), { file: path, line });
  }
}

/**
 * @param {string} path
 * @param {string} text
 */
function parseJson(path, text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    const [, line = 1] = String(error).match(/at line (\d+)/) ?? [];
    throw located(error, { file: path, line: Number(line) });
  }
}

/**
 * A file's text. A bot that was submitted without the starter's SDK gets the runtime's copy.
 * @param {string} path
 */
function sourceOf(path) {
  const text = textOf(path) ?? (Object.hasOwn(SDK_SOURCES, path) ? SDK_SOURCES[path] : undefined);
  if (text === undefined) throw new Error(`there is no ${path} among the submitted files`);
  return text.replaceAll("\r\n", "\n").replace(/^#!/, "//");
}

/**
 * Whether `path` is the SDK's file of that `name`. The author may have moved the SDK to a folder.
 * @param {string} path
 * @param {string} name
 */
function isSdkFile(path, name) {
  if (path === name) return true;
  return path.endsWith(`/${name}`) && isSubmitted(`${path.slice(0, -name.length)}tenhertz.js`);
}

/**
 * @param {string} path
 * @param {string} source
 */
function isCommonJs(path, source) {
  if (/\.[cm]js$/.test(path)) return path.endsWith(".cjs");
  if (/^\s*(import\s*[\w{*"']|export\b)/m.test(source)) return false;
  return /\brequire\(|\bmodule\.exports\b|\bexports\./.test(source);
}

/** @param {string} specifier */
function isPath(specifier) {
  return /^(\.{0,2}\/|file:)/.test(specifier);
}

/**
 * @param {string} specifier
 * @param {string} from
 */
function resolve(specifier, from) {
  return pathOf(new URL(specifier, urlOf(from)));
}

/** @param {string} path */
function folderOf(path) {
  return `/${path.replace(/\/?[^/]*$/, "")}`;
}

/**
 * @param {object} object
 * @param {string} name
 * @param {() => unknown} get
 */
function define(object, name, get) {
  Object.defineProperty(object, name, { get, enumerable: true, configurable: true });
}

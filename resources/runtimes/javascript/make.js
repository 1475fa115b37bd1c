// Joins the runner and SpiderMonkey into javascript.wasm. It runs in a copy of this folder that also
// holds bot.wit, and the JavaScript starter in starter/.

import { readFileSync, writeFileSync } from "node:fs";

import { componentize } from "@bytecodealliance/componentize-js";
import { build } from "rolldown";

import { tuneCollector } from "./collector.js";

const ENGINE = "node_modules/@bytecodealliance/componentize-js/lib/starlingmonkey_embedding.wasm";

const sdk = ["tenhertz.js", "prediction.js", "settings.js", "shrines.js"].map((name) => [
  name,
  readFileSync(`starter/${name}`, "utf8"),
]);

await build({
  input: "runner/main.js",
  external: ["tenhertz:bot/host"],
  platform: "browser",
  transform: { define: { SDK_SOURCES: JSON.stringify(Object.fromEntries(sdk)) } },
  output: { file: "bundle/runner.js" },
});

const engine = readFileSync(ENGINE);
tuneCollector(engine);
writeFileSync("engine.wasm", engine);

const { component } = await componentize({
  engine: "engine.wasm",
  sourcePath: "bundle/runner.js",
  witWorld: readFileSync("bot.wit", "utf8"),
  worldName: "bot",
  disableFeatures: ["stdio", "random", "clocks", "http", "fetch-event"],
});
writeFileSync("javascript.wasm", component);

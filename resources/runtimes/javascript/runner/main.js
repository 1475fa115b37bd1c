// The world `bot` for JavaScript: runs the submitted bot.js for one match.
//
// The starter's own tenhertz.js does the playing. Only its websocket.js is replaced.

import { isConnected } from "./connection.js";
import { addFiles } from "./files.js";
import { installGlobals } from "./globals.js";
import { importModule } from "./modules.js";
import { fail, outcome } from "./outcome.js";
import { runNextTimer } from "./timers.js";

/** @param {{path: string, data: Uint8Array}[]} source */
export async function run(source) {
  addFiles(source);
  installGlobals();
  importModule("./bot.js", "").catch(fail);
  do await promisesSettled();
  while (!outcome() && runNextTimer());
  if (!outcome()) {
    fail(
      isConnected()
        ? "bot.js stopped playing before the match was over"
        : "bot.js ended without playing. It must call `run` from tenhertz.js. If an async " +
            "function does that, await the function, so that its errors can be reported",
    );
  }
  return outcome();
}

/**
 * Waits until no promise can make progress. Reading a Blob's stream is the only task that the
 * engine's event loop can run without a system, and a task waits for all the promises' callbacks.
 */
function promisesSettled() {
  return new Blob(["."]).stream().getReader().read();
}

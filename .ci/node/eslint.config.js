// For every script in the repository. `.ci/suites/web-lint` runs it from the root.

import js from "@eslint/js";
import globals from "globals";

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc"];

export default [
  { ignores: ["**/target/", "**/.venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { ignores: ["resources/web/**"], languageOptions: { globals: globals.node } },
  // Browser tests hand functions to the page to run.
  { files: ["server/tests/browser/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["resources/web/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names, notes and output are written by strangers.
      "no-restricted-syntax": [
        "error",
        ...MARKUP_SINKS.map((name) => ({
          selector: `Identifier[name="${name}"]`,
          message: "Build elements with `el`, so that text stays text.",
        })),
      ],
    },
  },
];

// scripts/lint-web runs ESLint from the top of the project, so paths start there.
import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "write"];

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["web/src/**"], languageOptions: { globals: globals.node } },
  { files: ["web/src/**", "web/tests/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["web/src/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...markupSinks.map((property) => ({
          property,
          message: "Names must stay text: use dom.js.",
        })),
      ],
    },
  },
];

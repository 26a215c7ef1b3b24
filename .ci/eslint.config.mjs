import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { ignores: ["src/**"], languageOptions: { globals: globals.node } },
  // Tests hand functions to a browser to run.
  { files: ["src/**", "tests/**"], languageOptions: { globals: globals.browser } },
];

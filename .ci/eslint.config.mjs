import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { ignores: ["src/**"], languageOptions: { globals: globals.node } },
  // Tests hand functions to a browser to run.
  { files: ["src/**", "tests/**"], languageOptions: { globals: globals.browser } },
  // A page's scripts are joined into one, since browsers load no module from a file:// address.
  { files: ["src/**/*.js"], languageOptions: { sourceType: "script" } },
];

import javascript from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target", "editors/vscode/out"] },
  javascript.configs.recommended,
  ...typescript.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  // The report's files are joined into one script, whose names the type checker resolves.
  { files: ["src/cli/report/page/*.js"], rules: { "no-undef": "off", "@typescript-eslint/no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }] }, languageOptions: { sourceType: "script" } },
];

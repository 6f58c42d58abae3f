import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({
  files: ["**/*.ts"],
  extends: [js.configs.recommended, typescript.configs.strictTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    // Playwright reads a fixture's needs from its first parameter, so one that needs nothing writes `{}`.
    "no-empty-pattern": ["error", { allowObjectPatternsAsParameters: true }],
  },
});

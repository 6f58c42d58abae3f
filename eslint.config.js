import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  // end2end/ has rules of its own. The snippets are templates that partners copy, and the interop tests run them.
  globalIgnores(["target", "dist", "app/snippets", "end2end"]),
  js.configs.recommended,
  typescript.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    // tsc reports unknown names, and knows which globals exist.
    rules: { "no-undef": "off" },
  },
);

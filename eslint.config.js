import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["**/target", "dist", "js/pkg"] },
  js.configs.recommended,
  typescript.configs.strict,
  { files: ["tests/**", "web/host/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
);

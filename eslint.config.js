import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    { files: ["tests/**", "examples/web/check/**"], languageOptions: { globals: globals.nodeBuiltin } },
    { files: ["examples/web/page/**", "examples/web/check/in_page.js"], languageOptions: { globals: globals.browser } },
];

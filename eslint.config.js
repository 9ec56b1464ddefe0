import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    { files: ["tests/**", "examples/web/check/**"], languageOptions: { globals: globals.nodeBuiltin } },
    { files: ["bindings/js/src/**", "examples/web/**"], languageOptions: { globals: globals.browser } },
];

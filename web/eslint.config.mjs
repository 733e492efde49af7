import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    // An unknown name is reported by tsc, which knows the browser's globals, or fails its test.
    rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["flame.js"], languageOptions: { sourceType: "script" } },
];

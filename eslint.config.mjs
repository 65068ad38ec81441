import js from "@eslint/js";

export default [
  js.configs.recommended,
  { rules: { "no-undef": "off", "no-var": "error", "prefer-const": "error", eqeqeq: ["error", "smart"] } },
  {
    // These files share one scope, so only tsc can tell which of their top-level names are used or set.
    files: ["jslinks/browser/js/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }], "prefer-const": "off" },
  },
];

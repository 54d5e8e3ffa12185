import js from "@eslint/js";

export default [
  js.configs.recommended,
  // The scripts share one scope, in which the type checker finds any name that is not defined.
  { files: ["*.js"], languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
];

import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  {
    rules: {
      "no-undef": "off", // The type checker finds those.
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Names from the profiled program must stay text.",
        },
      ],
    },
  },
  { files: ["*.js"], rules: { "@typescript-eslint/no-require-imports": "off" } },
];

import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "test-results"] },
  js.configs.recommended,
  { files: ["web/**"], languageOptions: { globals: globals.browser } },
  { files: ["public/worker.js"], languageOptions: { globals: { ...globals.worker, wasm_bindgen: "readonly" } } },
  { files: ["web/app/service-worker.js"], languageOptions: { globals: { VERSION: "readonly", FILES: "readonly" } } },
  { files: ["public/capture.js", "tests/support/room/worklet.js"], languageOptions: { globals: globals.audioWorklet } },
  // Tests hand functions to the page, so both worlds meet in them.
  { files: ["*.js", "tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

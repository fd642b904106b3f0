// Starts the worker binary that this worker is named after. A failure reaches the page as an error event.
importScripts(`./${self.name}.js`);
wasm_bindgen({ module_or_path: `./${self.name}_bg.wasm` }).catch((error) => reportError(error));

// Starts the worker binary that the first word of this worker's name is. A failure reaches the page as an error event.
const [binary] = self.name.split(" ");
importScripts(`./${binary}.js`);
wasm_bindgen({ module_or_path: `./${binary}_bg.wasm` }).catch((error) => reportError(error));

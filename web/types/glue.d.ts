/** What the glue of a worker binary defines. */
declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

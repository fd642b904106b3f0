/** What the glue of a worker binary defines. */
declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

/** What the build puts before the service worker. */
declare const VERSION: string;
declare const FILES: Record<string, string>;

// Handwave in any page. This file only finds the others beside it, and turns their news into events.
import init, { Sensor } from "./embed.js";

/**
 * @typedef {object} Gesture
 * @property {string} label
 * @property {number} confidence From 0 to 1.
 * @property {number} start Seconds since listening began.
 * @property {number} end
 */

/** @typedef {{ gesture: CustomEvent<Gesture>, probabilities: CustomEvent<number[]>, stop: CustomEvent<{ message: string }> }} Events */

// Each is spelt out, so that bundlers find it.
const GLUE = new URL("./engine.js", import.meta.url).href;
const ENGINE = new URL("./engine_bg.wasm", import.meta.url).href;
const WORKLET = new URL("./capture.js", import.meta.url).href;

/** From a blob, since a worker's own script may not come from another origin. */
function startWorker() {
  const load = `wasm_bindgen({ module_or_path: ${JSON.stringify(ENGINE)} }).catch((error) => reportError(error));`;
  const script = new Blob([`importScripts(${JSON.stringify(GLUE)});${load}`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(script));
}

/** @param {string | URL | Blob} model */
async function bytesOf(model) {
  const file = model instanceof Blob ? model : await fetch(model);
  if (file instanceof Response && !file.ok) throw new Error(`${model}: the server answered ${file.status}`);
  return new Uint8Array(await file.arrayBuffer());
}

/** @type {Promise<unknown> | undefined} */
let loading;

/** Listens with one model. Esc, a hidden tab or a change of audio device stops it, with a `stop` event. */
export class Handwave extends EventTarget {
  /** @type {Promise<Sensor>} */
  #sensor;

  /**
   * The model's labels, once it has loaded.
   * @type {Promise<string[]>}
   */
  labels;

  /** @param {string | URL | Blob} model A model file, or its address. */
  constructor(model) {
    super();
    const emit = (/** @type {string} */ type, /** @type {unknown} */ detail) =>
      queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { detail })));
    this.#sensor = (loading ??= init()).then(() => new Sensor(startWorker(), WORKLET, emit));
    this.labels = Promise.all([this.#sensor, bytesOf(model)]).then(([sensor, bytes]) => sensor.load(bytes));
    // `start` reports it.
    this.labels.catch(() => {});
  }

  /**
   * Call this from a click or a key press. It resolves once the sound check has passed, or else rejects with an
   * error that tells the user what to do.
   * @param {{ sensitivity?: number }} [options] From 0 to 1.
   * @returns {Promise<void>}
   */
  async start({ sensitivity } = {}) {
    await this.labels;
    await (await this.#sensor).start(sensitivity);
  }

  /**
   * Silences the tone and releases the microphone.
   * @returns {Promise<void>}
   */
  async stop() {
    await this.labels.catch(() => {});
    (await this.#sensor).stop();
  }

  /**
   * @template {keyof Events} Type
   * @overload
   * @param {Type} type
   * @param {(event: Events[Type]) => void} listener
   * @param {boolean | AddEventListenerOptions} [options]
   * @returns {void}
   */
  /**
   * @overload
   * @param {string} type
   * @param {EventListenerOrEventListenerObject | null} listener
   * @param {boolean | AddEventListenerOptions} [options]
   * @returns {void}
   */
  /**
   * @param {string} type
   * @param {any} listener
   * @param {boolean | AddEventListenerOptions} [options]
   */
  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
  }
}

// The audio worklet. It posts [position, first channel, second channel] straight to a worker; the
// position, in samples on the context's clock, is how that worker sees a gap.
const LONGEST_BLOCK = 2048;

class Capture extends AudioWorkletProcessor {
  /** @type {MessagePort | undefined} */
  #worker;
  #channels = [new Float32Array(LONGEST_BLOCK), new Float32Array(LONGEST_BLOCK)];
  #filled = 0;
  #block = 512;

  /** It is sent the worker's port, and at any time the length of a block. */
  constructor() {
    super();
    this.port.onmessage = ({ data }) => (typeof data === "number" ? (this.#block = data) : (this.#worker = data));
  }

  /** @param {Float32Array[][]} inputs */
  process([input]) {
    if (!this.#worker || input.length === 0) return true;
    input.forEach((samples, channel) => this.#channels[channel].set(samples, this.#filled));
    this.#filled += input[0].length;
    if (this.#filled >= this.#block) {
      const channels = this.#channels.map((samples) => samples.slice(0, this.#filled));
      this.#worker.postMessage([currentFrame + input[0].length - this.#filled, ...channels]);
      this.#filled = 0;
    }
    return true;
  }
}

registerProcessor("capture", Capture);

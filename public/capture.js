// The audio worklet. It posts [position, first channel, second channel] straight to a worker; the
// position, in samples on the context's clock, is how that worker sees a gap.
const BLOCK = 512;

class Capture extends AudioWorkletProcessor {
  /** @type {MessagePort | undefined} */
  #worker;
  #channels = [new Float32Array(BLOCK), new Float32Array(BLOCK)];
  #filled = 0;

  constructor() {
    super();
    this.port.onmessage = (event) => (this.#worker = event.data);
  }

  /** @param {Float32Array[][]} inputs */
  process([input]) {
    if (!this.#worker || input.length === 0) return true;
    input.forEach((samples, channel) => this.#channels[channel].set(samples, this.#filled));
    this.#filled += input[0].length;
    if (this.#filled === BLOCK) {
      this.#worker.postMessage([currentFrame + input[0].length - BLOCK, ...this.#channels]);
      this.#filled = 0;
    }
    return true;
  }
}

registerProcessor("capture", Capture);

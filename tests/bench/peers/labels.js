// In the page: from samples to a label with fft.js and ONNX Runtime Web, and with Handwave.
import * as ort from "../node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs";
import { start_secs as startSecs } from "../stopwatch/stopwatch.js";
import { bytesOf, largestDifference, loadClip, loadModel } from "./model.js";

// fft.js is a CommonJS module.
const exported = {};
new Function("module", await (await fetch("node_modules/fft.js/lib/fft.js")).text())(exported);
const FFT = exported.exports;

/** Windows longer than the transform are folded onto it. Returns the spectrum, as pairs. */
function transformer(window, size) {
  const [fft, folded, spectrum] = [new FFT(size), new Float64Array(size), new Float64Array(2 * size)];
  return (samples, start) => {
    folded.fill(0);
    const end = Math.min(window.length, samples.length - start);
    for (let n = Math.max(0, -start); n < end; n++) folded[n & (size - 1)] += window[n] * samples[start + n];
    fft.realTransform(spectrum, folded);
    return spectrum;
  };
}

/** Cheon and Choi's magnitude and phase. */
function stft(front, [frames, bins], rateHz, carrierHz) {
  const { window: length, hop } = front;
  const hamming = Float64Array.from({ length }, (_, n) => 0.54 - 0.46 * Math.cos((2 * Math.PI * n) / (length - 1)));
  const [transform, first] = [transformer(hamming, 2048), Math.round((2048 * carrierHz) / rateHz) - (bins >> 1)];
  return ({ samples, start }) => {
    const [inputs, count] = [new Float32Array(2 * frames * bins), frames * bins];
    let [sum, squares] = [0, 0];
    for (let frame = 0, at = 0; frame < frames; frame++) {
      const spectrum = transform(samples, start + frame * hop);
      for (let bin = first; bin < first + bins; bin++, at++) {
        const [re, im] = [spectrum[2 * bin], spectrum[2 * bin + 1]];
        const level = 10 * Math.log10(re * re + im * im + 1e-20);
        inputs[at] = level;
        inputs[count + at] = Math.atan2(im, re) / Math.PI;
        sum += level;
        squares += level * level;
      }
    }
    const [mean, deviation] = [sum / count, Math.sqrt(squares / count - (sum / count) ** 2)];
    for (let at = 0; at < count; at++) inputs[at] = (inputs[at] - mean) / deviation;
    return inputs;
  };
}

/** Bhargava and others' Mel spectrogram, with its filters worked out once and kept sparse. */
function mel(front, [frames, bands], rateHz) {
  // At 48 kHz the window is a little over 2048, and folding it spares the peer a transform of 4096.
  const [length, size] = [Math.floor(front.window_secs * rateHz), 2048];
  const transform = transformer(
    Float64Array.from({ length }, (_, n) => Math.sin((Math.PI * (n + 0.5)) / length) ** 2),
    size,
  );
  const top = 15 + (27 * Math.log(front.high_hz / 1000)) / Math.log(6.4);
  const hz = (mel) => (mel < 15 ? (200 * mel) / 3 : 1000 * 6.4 ** ((mel - 15) / 27));
  const filters = Array.from({ length: bands }, (_, band) => {
    const [low, centre, high] = [0, 1, 2].map((edge) => (hz((top * (band + edge)) / (bands + 1)) * size) / rateHz);
    const [rise, fall] = [Math.max(1, centre - low), Math.max(1, high - centre)];
    const [first, end] = [Math.max(0, Math.ceil(centre - rise)), Math.min(size / 2 + 1, Math.ceil(centre + fall))];
    const weights = Float64Array.from({ length: end - first }, (_, at) => first + at - centre).map(
      (off) => 1 - Math.abs(off) / (off < 0 ? rise : fall),
    );
    const sum = weights.reduce((sum, weight) => sum + weight);
    return { first, weights: weights.map((weight) => weight / sum) };
  });
  const power = new Float64Array(size / 2 + 1);
  return ({ samples, start }) => {
    const input = new Float32Array(frames * bands);
    let peak = -Infinity;
    for (let frame = 0; frame < frames; frame++) {
      const spectrum = transform(samples, start - (length >> 1) + Math.floor((frame * rateHz) / front.frame_rate_hz));
      for (let bin = 0; bin < power.length; bin++) power[bin] = spectrum[2 * bin] ** 2 + spectrum[2 * bin + 1] ** 2;
      for (let band = 0; band < bands; band++) {
        const { first, weights } = filters[band];
        let sum = 1e-20;
        for (let at = 0; at < weights.length; at++) sum += weights[at] * power[first + at];
        peak = Math.max(peak, (input[frame * bands + band] = 10 * Math.log10(sum)));
      }
    }
    for (let at = 0; at < input.length; at++) input[at] = Math.max(0, 1 + (input[at] - peak) / 80);
    return input;
  };
}

function correlation(a, b) {
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const covariance = (a, b) => mean(a.map((value, at) => value * b[at])) - mean(a) * mean(b);
  return covariance(a, b) / Math.sqrt(covariance(a, a) * covariance(b, b));
}

let clips, jobs;

/** Loads so many clips, and says how alike the two sides' results are. The peer is told where each gesture starts. */
export async function prepare(count, carrierHz) {
  const { steps, recipe, shape } = await loadModel();
  const { front, members } = recipe;
  const spanSecs = front.span_secs ?? front.frames / front.frame_rate_hz;
  clips = [];
  for (let number = 0; number < count; number++) {
    const { rateHz, samples: whole } = await loadClip(`${number}.wav`);
    const startOf = (samples) => Math.round(rateHz * startSecs(samples, rateHz, carrierHz, spanSecs));
    // Both get a tenth more than they look at.
    const from = Math.max(0, startOf(whole) - Math.round(0.05 * spanSecs * rateHz));
    const samples = whole.slice(from, from + 1.1 * spanSecs * rateHz);
    // The baseband's first sample lies 285 samples into its audio.
    const start = startOf(samples) + (carrierHz ? 285 : 0);
    clips.push({ samples, rateHz, start, inputs: steps.inputs(samples, rateHz, carrierHz) });
  }
  const features = (carrierHz ? stft : mel)(front, shape, clips[0].rateHz, carrierHz);
  // Static hosts cannot enable the shared memory that its threads need.
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(await bytesOf("model.onnx"), { graphOptimizationLevel: "all" });
  const networks = async (inputs) =>
    (await session.run({ inputs: new ort.Tensor(inputs, [members.length, 1, shape[0], shape[1]]) })).shares.data;
  jobs = {
    label: [({ samples, rateHz }) => steps.label(samples, rateHz, carrierHz), (clip) => networks(features(clip))],
    networks: [({ inputs }) => steps.networks(inputs), ({ inputs }) => networks(inputs)],
  };

  const both = async (job, clip) => [await jobs[job][0](clip), await jobs[job][1](clip)];
  const first = (values) => values.subarray(0, values.length / members.length);
  const best = (shares) => first(shares).indexOf(Math.max(...first(shares)));
  const same = { correlations: [], difference: 0, labels: 0 };
  for (const clip of clips) {
    same.correlations.push(correlation(first(clip.inputs), first(features(clip))));
    same.difference = Math.max(same.difference, largestDifference(...(await both("networks", clip))));
    same.labels += (new Set((await both("label", clip)).map(best)).size === 1) / clips.length;
  }
  return same;
}

/** The milliseconds for one clip. */
export async function time(job, side) {
  const began = performance.now();
  for (const clip of clips) await jobs[job][side](clip);
  return (performance.now() - began) / clips.length;
}

// Parts of the real data sets, for benchmarks that need a split of their own.
import fs from "node:fs";
import path from "node:path";

import { wavHeader } from "../support/api.js";
import { handwave, RECORDINGS, regionsOf, scratch, simulatedStream } from "../support/handwave.js";

if (!RECORDINGS) throw new Error("the benchmarks need the real recordings in ../shared");

export const real = (name) => path.join(RECORDINGS, name);
export const TAPS = "../shared/recordings/taps";
export const NOISE = "../shared/recordings/noise";

/** The rows of a folder's table, each with the full path of its file. */
export function rowsIn(folder) {
  const [, ...lines] = fs.readFileSync(path.join(folder, "metadata.csv"), "utf8").trim().split(/\r?\n/);
  return lines
    .map((line) => line.split(","))
    .map(([name, label, person]) => ({ file: path.join(folder, name), label, person }));
}

export const rowsOf = (set) => rowsIn(real(set));

/** A new data set of these rows. A row may have a `start` and an `end`. */
export function datasetOf(rows, place = fs.symlinkSync) {
  const [folder, names] = [scratch(), new Map()];
  const lines = rows.map(({ file, label, person = "", start = "", end = "" }) => {
    if (!names.has(file)) {
      names.set(file, `${names.size}${path.extname(file)}`);
      place(path.resolve(file), path.join(folder, names.get(file)));
    }
    return [names.get(file), label, person, start, end].join();
  });
  fs.writeFileSync(path.join(folder, "metadata.csv"), ["file_name,label,participant,start,end", ...lines].join("\n"));
  return folder;
}

/** Every real tap as a row, with its number within its recording. */
export function tapRows() {
  const files = fs.readdirSync(TAPS).filter((name) => name.endsWith(".m4a"));
  return files.flatMap((name) => {
    const file = path.join(TAPS, name);
    return regionsOf(file).map(({ start, end }, number) => ({
      file,
      label: path.parse(name).name,
      start,
      end,
      number,
    }));
  });
}

/** A data set of so many WAV files, each this long, around the real taps and placed a little differently each time round. */
export function tapClips(count, secs) {
  const [taps, folder] = [tapRows(), path.join(scratch(), "taps")];
  const rows = Array.from({ length: count }, (_, at) => {
    const tap = taps[at % taps.length];
    // An export adds a tenth of a second at each end.
    const start = Math.max(0.1, tap.start - 0.25) + 0.005 * Math.floor(at / taps.length);
    return { ...tap, start, end: start + secs - 0.2 };
  });
  handwave("convert", datasetOf(rows), folder);
  return datasetOf(rowsIn(folder), fs.renameSync);
}

/** Simulated gestures at 48 kHz, over and over for this long. */
export function longRecording(secs) {
  const [piece, file] = [
    fs.readFileSync(simulatedStream("gestures", "--takes", 10, "--clean").file),
    path.join(scratch(), "long.wav"),
  ];
  if (piece.readUInt32LE(24) !== 48_000) throw new Error("the simulated stream is not at 48 kHz");
  const bytes = 2 * 48_000 * secs;
  fs.writeFileSync(file, Buffer.concat([wavHeader(bytes, 48_000, 16), Buffer.alloc(bytes, piece.subarray(44))]));
  return file;
}

/**
 * Writes a 16-bit sonar WAV again at another rate and carrier. The baseband is replayed in proportion to
 * the carrier, which scales every shift exactly as that carrier would; the gesture's length changes with it.
 */
export function retune(from, to, { carrierHz, newCarrierHz, newRateHz }) {
  const [WINDOW, HOP] = [32, 4];
  const wav = fs.readFileSync(from);
  const [rateHz, samples] = [wav.readUInt32LE(24), new Int16Array(new Uint8Array(wav.subarray(44)).buffer)];
  const hann = new Float64Array(WINDOW).map((_, n) => (4 / WINDOW) * Math.sin((Math.PI * (n + 0.5)) / WINDOW) ** 2);
  const [re, im] = [0, Math.PI / 2].map((phase) => {
    const mixed = new Float64Array(samples).map(
      (sample, n) => sample * Math.cos((2 * Math.PI * carrierHz * n) / rateHz + phase),
    );
    return new Float64Array(Math.floor((samples.length - WINDOW) / HOP)).map((_, at) => {
      let sum = 0;
      for (let n = 0; n < WINDOW; n++) sum += hann[n] * mixed[at * HOP + n];
      return sum;
    });
  });
  const step = (rateHz / HOP / newRateHz) * (newCarrierHz / carrierHz);
  const between = (part, at) => part[Math.floor(at)] * (1 - (at % 1)) + part[Math.floor(at) + 1] * (at % 1);
  const out = new Int16Array(Math.floor((re.length - 1) / step)).map((_, n) => {
    const angle = (2 * Math.PI * newCarrierHz * n) / newRateHz;
    return Math.round(between(re, n * step) * Math.cos(angle) - between(im, n * step) * Math.sin(angle));
  });
  const header = Buffer.from(wav.subarray(0, 44));
  header.writeUInt32LE(36 + out.byteLength, 4);
  header.writeUInt32LE(newRateHz, 24);
  header.writeUInt32LE(2 * newRateHz, 28);
  header.writeUInt32LE(out.byteLength, 40);
  fs.writeFileSync(to, Buffer.concat([header, Buffer.from(out.buffer)]));
}

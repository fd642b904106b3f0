// The command line and the native crates, beside Python's tools.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { BINARY, handwave, scratch } from "../../support/handwave.js";
import { FMKIT, trajectory } from "../../support/writing.js";
import { datasetOf, real, rowsOf, tapClips } from "../datasets.js";
import { figure, median, timed } from "../figures.js";
import { agree, python, race } from "./race.js";

const timings = (...args) =>
  JSON.parse(execFileSync(path.join(path.dirname(BINARY), "examples/timings"), args, { maxBuffer: 1 << 28 }));

/** One person is left out, to show that both sides learn the same. It takes minutes, so one round is enough. */
export async function train() {
  const [known, unknown] = [false, true].map((isNew) =>
    datasetOf(rowsOf("digits").filter((row) => (row.person === "p8") === isNew)),
  );
  const [model, accuracies] = [path.join(scratch(), "digits.safetensors"), []];
  const sides = {
    Handwave: () => timed(() => handwave("train", known, "--out", model)),
    "SciPy and PyTorch"() {
      const { ms, accuracy } = python("train.py", model, known, unknown);
      accuracies.push(100 * accuracy);
      return ms;
    },
  };
  await race("train on digits", sides, { rounds: 1, atLeast: 2 });
  const own = 100 * handwave("evaluate", unknown, "--model", model)[0].accuracy;
  figure("train on digits: Handwave's accuracy on the person left out, %", own);
  agree("train on digits: PyTorch's, %", median(accuracies), { atLeast: own - 5, atMost: own + 5 });
}

export async function features() {
  for (const [kind, peer, folder, atLeast] of [
    ["stft", "SciPy", real("digits"), 10],
    ["mel", "librosa", tapClips(1200, 0.75), 3],
  ]) {
    const [ours, theirs] = [path.join(scratch(), "ours"), scratch()];
    const sides = {
      Handwave() {
        fs.rmSync(ours, { recursive: true, force: true });
        return timed(() => handwave("convert", folder, ours, "--features", "--no-audio"));
      },
      [peer]: () => python("features.py", kind, folder, theirs, "one").ms,
      [`${peer} in a process for each core`]: () => python("features.py", kind, folder, theirs, "pool").ms,
    };
    await race(`${kind} features`, sides, { rounds: 3, atLeast });
    agree(`${kind} features: median correlation`, python("features.py", kind, ours, theirs, "compare").correlation, {
      atLeast: 0.95,
    });
    for (const made of [ours, theirs]) fs.rmSync(made, { recursive: true });
  }
}

export async function warping() {
  const folder = path.join(scratch(), "signals");
  handwave("convert", trajectory("signatures"), folder, "--to", "fmkit", "--z-score");
  const [files, distances] = [fs.readdirSync(folder).slice(0, 150), []];
  const side = (number, run) => () => {
    const result = run(...files.map((name) => path.join(folder, name)));
    distances[number] = result.distances;
    return result.ms;
  };
  const sides = {
    Handwave: side(0, (...files) => timings("dtw", ...files)),
    dtaidistance: side(1, (...files) => python("dtw.py", ...files)),
  };
  await race("DTW of all pairs of 150 signatures", sides, { atLeast: 2 });
  const worst = distances[0].reduce((most, own, at) => Math.max(most, Math.abs(own / distances[1][at] - 1) || 0), 0);
  agree("DTW: largest difference, parts per million", 1e6 * worst, { atMost: 100 });

  const clips = rowsOf("digits").filter((_, at) => at % 16 === 0);
  const ms = median(Array.from({ length: 5 }, () => timings("dsw", ...clips.map((row) => row.file)).ms));
  figure("DSW of 2 s clips on one core, pairs a second", (1000 * clips.length ** 2) / ms, { atLeast: 5000 });
  figure("preprocessing a Leap signal, ms", timings("preprocess", `${FMKIT}/leap/raw/user0_jisuanji_0.npy`).ms, {
    atMost: 0.4,
  });
}

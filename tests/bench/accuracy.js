// The figures of docs/accuracy.md. Name parts to run only those, as in `./dev bench accuracy teach taps`.
import fs from "node:fs";
import path from "node:path";

import { handwave, hits, launch, regionsOf, scratch, serve } from "../support/handwave.js";
import { datasetOf, NOISE, real, retune, rowsOf, tapRows } from "./datasets.js";
import { figure, median, run } from "./figures.js";

/** The people of `digits` whom the parts that need one fixed model leave out of its training. */
const NEW_PEOPLE = ["p8", "p10"];
const REAL_GESTURES = { push: "push", pull: "pull", dtap: "double-tap", erase: "wave" };
const SENSITIVITIES = Array.from({ length: 21 }, (_, step) => step / 20);

const percent = (items, test) => (100 * items.filter(test).length) / items.length;
const isNew = (row) => NEW_PEOPLE.includes(row.person);
const accuracyOf = (model, dataset) => 100 * handwave("evaluate", dataset, "--model", model)[0].accuracy;
const detect = (model, file, sensitivity = 0.5) => handwave("detect", model, file, "--sensitivity", sensitivity);
const filesIn = (folder, ending = "") =>
  fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(ending))
    .map((name) => path.join(folder, name));
const asRecipes = (...names) => names.flatMap((name) => ["--recipe", name]);
const realGestures = () =>
  rowsOf("hands8").flatMap((row) => (row.label in REAL_GESTURES ? [{ ...row, label: REAL_GESTURES[row.label] }] : []));

/** The first so many rows of each label. */
const someOfEach = (rows, count) =>
  rows.filter((row, at) => rows.slice(0, at).filter((it) => it.label === row.label).length < count);

function trained(...args) {
  const model = path.join(scratch(), "model.safetensors");
  return { model, ...handwave("train", ...args, "--out", model)[0] };
}

function simulated(...args) {
  const folder = path.join(scratch(), "simulated");
  handwave("simulate", folder, ...args);
  return folder;
}

let digitsModel;
const withoutNewPeople = () =>
  (digitsModel ??= trained(datasetOf(rowsOf("digits").filter((row) => !isNew(row)))).model);

function newPeople() {
  for (const [set, atLeast, folds] of [
    ["digits", 96, 7],
    ["hands8", 87, 5],
    ["hands21", 70, 5],
  ]) {
    const [result] = handwave("evaluate", real(set), "--recipe", "ensemble", "--folds", folds);
    figure(`ensemble, new people, ${set}, %`, 100 * result.accuracy, { atLeast });
    figure(`the lower end of its 95% interval, ${set}, %`, 100 * result.interval[0]);
    for (const [name, accuracy] of Object.entries(result.members)) {
      figure(
        `its ${name} model alone, ${set}, %`,
        100 * accuracy,
        set === "digits" && name === "Phase" ? { atLeast: 90 } : {},
      );
    }
    figure(
      `the vote over the better model, ${set}, points`,
      100 * (result.accuracy - Math.max(...Object.values(result.members))),
      { atLeast: 0 },
    );
    figure(`calibration error, ${set}, points`, 100 * result.calibration_error);
  }
}

function published() {
  for (const set of ["hands8", "digits", "hands21"]) {
    const recipes = asRecipes("ensemble", "ensemble-paper", "dsw", "dtw", "svm", "lenet");
    for (const result of handwave("evaluate", real(set), ...recipes, "--folds", 2, "--max-folds", 1)) {
      figure(`${result.recipe}, trained on half the people, ${set}, %`, 100 * result.accuracy);
      if (result.recipe !== "ensemble-paper") continue;
      for (const [name, accuracy] of Object.entries(result.members))
        figure(`its ${name} model alone, ${set}, %`, 100 * accuracy);
    }
  }
}

function teach() {
  for (const [shots, atLeast] of [
    [1, 75],
    [3, 87],
  ]) {
    for (const result of handwave("evaluate", real("digits"), ...asRecipes("teach", "dsw", "dtw"), "--shots", shots)) {
      figure(
        `${result.recipe}, ${shots} own examples, digits, %`,
        100 * result.accuracy,
        result.recipe === "teach" ? { atLeast } : {},
      );
      if (result.recipe === "teach")
        figure(`its calibration error with ${shots}, points`, 100 * result.calibration_error);
    }
  }
}

/** Three digits are taught from the start of each stream, and the rest of it is listened to. */
function rejection() {
  const [taught, others] = [[], []];
  for (const file of filesIn(real("digit-streams"), ".wav")) {
    const regions = regionsOf(file).map((region) => ({ ...region, file }));
    const examples = someOfEach(
      regions.filter((region) => "147".includes(region.label)),
      3,
    );
    const events = detect(trained(datasetOf(examples), "--recipe", "teach").model, file);
    for (const region of regions.filter((region) => !examples.includes(region))) {
      const own = events.filter((event) => event.start < region.end && event.end > region.start);
      if ("147".includes(region.label)) taught.push(own.some((event) => event.label === region.label));
      else others.push(own.length === 0);
    }
  }
  figure("teach on streams: taught digits that are named, %", percent(taught, Boolean));
  figure("teach on streams: other digits that are rejected, %", percent(others, Boolean));
}

function streams() {
  const files = filesIn(real("digit-streams"), ".wav").filter((file) =>
    NEW_PEOPLE.includes(path.basename(file).split("_")[0]),
  );
  const results = files.map((file) => [regionsOf(file), detect(withoutNewPeople(), file)]);
  const right = results.flatMap(([regions, events]) => hits(regions, events));
  figure("detect on new people's digit streams, F1, %", (200 * right.length) / results.flat(2).length, { atLeast: 92 });
  figure("its recall, %", (100 * right.length) / results.flatMap(([regions]) => regions).length);
  figure(
    "closing pause of the shipped digits, s",
    handwave("inspect", "--model", "digits")[0].timing.segmenter.pause_secs,
  );
  figure(
    "from the end of a digit's motion to its event, median, s",
    median(right.map(({ event }) => event.reported - event.end)),
  );
}

function calibration() {
  for (const [name, model, rows, people] of [
    ["new people of digits", withoutNewPeople(), rowsOf("digits"), NEW_PEOPLE],
    [
      "shipped gestures on five real people",
      "gestures",
      realGestures(),
      ["adult1", "adult3", "adult4", "adult6", "adult7"],
    ],
  ]) {
    let [before, after] = [0, 0];
    for (const person of people) {
      const own = rows.filter((row) => row.person === person);
      const [takes, calibrated] = [someOfEach(own, 3), path.join(scratch(), "model")];
      const rest = datasetOf(own.filter((row) => !takes.includes(row)));
      handwave("calibrate", model, datasetOf(takes), "--out", calibrated);
      before += accuracyOf(model, rest) / people.length;
      after += accuracyOf(calibrated, rest) / people.length;
    }
    figure(`${name}, before calibration, %`, before);
    figure(`${name}, after calibration on three takes of each label, %`, after);
  }
}

function carriers() {
  const [model, rows] = [withoutNewPeople(), rowsOf("digits").filter(isNew)];
  const usual = accuracyOf(model, datasetOf(rows));
  for (const [newCarrierHz, newRateHz] of [
    [19_000, 96_000],
    [18_000, 48_000],
    [20_000, 48_000],
  ]) {
    const changed = datasetOf(rows, (from, to) => retune(from, to, { carrierHz: 19_000, newCarrierHz, newRateHz }));
    figure(
      `accuracy lost at ${newCarrierHz} Hz and a rate of ${newRateHz} Hz, points`,
      usual - accuracyOf(model, changed),
      { atMost: 2 },
    );
  }
}

/**
 * The lowest sensitivity at which `found` reaches 90% of the items for choosing, or else the highest. Every figure
 * is of the items for testing, which have no part in that choice.
 */
function sensitivityFor(what, found, { choosing, testing }) {
  const sensitivity = SENSITIVITIES.find((sensitivity) => found(choosing, sensitivity) >= 90) ?? 1;
  figure(`${what} at the usual sensitivity, %`, found(testing, 0.5));
  figure("the sensitivity that was chosen on others", sensitivity);
  figure(`${what} at it, %`, found(testing, sensitivity), { atLeast: 90 });
  return sensitivity;
}

function gestures() {
  const rows = realGestures();
  const answers = handwave("predict", "gestures", ...rows.map((row) => row.file)).map((answer, at) => ({
    ...answer,
    truth: rows[at].label,
    person: rows[at].person,
  }));
  const thrusts = answers.filter(({ truth }) => truth === "push" || truth === "pull");
  const better = ({ probabilities }) => (probabilities.push > probabilities.pull ? "push" : "pull");
  figure(
    "shipped gestures, real push against pull, %",
    percent(thrusts, (it) => better(it) === it.truth),
    { atLeast: 85 },
  );
  figure(
    "shipped gestures, real push, pull, dtap and erase, %",
    percent(answers, (it) => it.label === it.truth),
    { atLeast: 75 },
  );

  const files = filesIn(simulated("--streams", "--people", 12, "--takes", 3, "--seed", 501), ".wav");
  const results = files.map((file) => [regionsOf(file), detect("gestures", file)]);
  const right = results.flatMap(([regions, events]) => hits(regions, events));
  figure("detect on simulated streams of gestures, F1, %", (200 * right.length) / results.flat(2).length);
  figure(
    "from the true end of a simulated gesture to its event, median, s",
    median(right.map(({ region, event }) => event.reported - region.end)),
    { atMost: 0.5 },
  );

  const seated = filesIn(simulated("--seated", 300, "--people", 12, "--seed", 502));
  const perTenMinutes = (sensitivity) => seated.flatMap((file) => detect("gestures", file, sensitivity)).length / 6;
  // Every other person, by name.
  const people = [...new Set(thrusts.map((it) => it.person))].sort();
  const [choosing, testing] = [0, 1].map((half) => thrusts.filter((it) => people.indexOf(it.person) % 2 === half));
  figure("real pushes and pulls of the people who are kept for testing", testing.length);
  for (const [what, counts] of [
    ["detected", () => true],
    ["detected and rightly named", (event, truth) => event.label === truth],
  ]) {
    const found = (clips, sensitivity) =>
      percent(clips, (it) => detect("gestures", it.file, sensitivity).some((event) => counts(event, it.truth)));
    const sensitivity = sensitivityFor(`their pushes and pulls ${what}`, found, { choosing, testing });
    figure("false events at it in ten minutes of simulated seated typists", perTenMinutes(sensitivity), { atMost: 1 });
  }
  figure("false events in ten minutes at the usual sensitivity", perTenMinutes(0.5));
}

function taps() {
  const rows = tapRows();
  const [earlier, later] = [rows.filter((row) => row.number < 15), rows.filter((row) => row.number >= 15)].map((rows) =>
    datasetOf(rows),
  );
  for (const recipe of ["mel-cnn", "teach", "mel-cnn-paper", "mlp-time", "mlp-frequency"]) {
    const accuracy = accuracyOf(trained(earlier, "--recipe", recipe).model, later);
    figure(
      `${recipe}, trained on the first half of each tap recording and tested on the second, %`,
      accuracy,
      recipe === "mel-cnn" ? { atLeast: 84 } : {},
    );
  }
}

/** The shipped `taps` learnt from every real tap. This is made as it was, from the first third of each recording. */
function tapStreams() {
  const [training, choosing, testing] = [0, 1, 2].map((third) =>
    tapRows().filter((row) => Math.floor(row.number / 10) === third),
  );
  const { model } = trained(
    datasetOf(training),
    simulated("--set", "taps", "--people", 60, "--takes", 1, "--background", 10),
  );
  const found = (rows, sensitivity) => {
    const named = (file) =>
      hits(
        rows.filter((row) => row.file === file),
        detect(model, file, sensitivity),
      );
    return (100 * [...new Set(rows.map((row) => row.file))].flatMap(named).length) / rows.length;
  };
  const sensitivity = sensitivityFor("the last third of the real taps, detected and rightly named", found, {
    choosing,
    testing,
  });
  const inNoise = (model, sensitivity) => filesIn(NOISE).flatMap((file) => detect(model, file, sensitivity)).length;
  figure("events in the noise at it", inNoise(model, sensitivity), { atMost: 2 });
  figure("events of the shipped taps in the noise at the usual sensitivity", inNoise("taps", 0.5));
}

async function browser() {
  const known = rowsOf("digits").filter((row) => !isNew(row));
  const clips = datasetOf(
    Array.from({ length: 500 }, (_, at) => known[Math.floor((at * known.length) / 500)]),
    fs.copyFileSync,
  );
  const [server, chromium] = [await serve(), await launch()];
  try {
    const page = await chromium.newPage();
    page.setDefaultTimeout(900_000);
    await page.goto(`${server.url}#label`);
    await page.getByLabel("Import a folder").setInputFiles(clips);
    await page.getByText("0 left of 500 clips").waitFor();
    await page.getByRole("link", { name: "Train" }).click();
    await page.getByText("500 clips picked").waitFor();
    await page.evaluate(() => {
      window.long = [];
      new PerformanceObserver((list) => window.long.push(...list.getEntries().map((task) => task.duration))).observe({
        type: "longtask",
      });
    });
    const started = performance.now();
    await page.getByRole("button", { name: "Train", exact: true }).click();
    await page.getByRole("button", { name: "Export" }).waitFor();
    figure("ensemble on 500 clips in Chromium, CPU, s", (performance.now() - started) / 1000, { atMost: 120 });
    figure(
      "the longest task over 50 ms on the page meanwhile, ms",
      Math.max(0, ...(await page.evaluate(() => window.long))),
      { atMost: 100 },
    );
    const [file] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Export" }).click(),
    ]);
    const test = datasetOf(rowsOf("digits").filter(isNew));
    figure(
      "its accuracy under the command line's, points",
      accuracyOf(trained(clips).model, test) - accuracyOf(await file.path(), test),
      { atMost: 2 },
    );
  } finally {
    await chromium.close();
    server.stop();
  }
}

await run({
  "new-people": newPeople,
  published,
  teach,
  rejection,
  streams,
  calibration,
  carriers,
  gestures,
  taps,
  "tap-streams": tapStreams,
  browser,
});

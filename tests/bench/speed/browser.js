// The pages and their WebAssembly, beside JavaScript's tools.
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

import { handwave, launch, scratch, serve } from "../../support/handwave.js";
import { importFolder } from "../../support/labeling.js";
import { startLoop } from "../../support/loop.js";
import { go, press } from "../../support/page.js";
import { serveFiles } from "../../support/static.js";
import { watchStream } from "../../support/stream.js";
import { tickOnly } from "../../support/training.js";
import { longRecording, real, retune, rowsIn, rowsOf, tapClips } from "../datasets.js";
import { figure, median, timed } from "../figures.js";
import { timeFirstPicture } from "../label-timings.js";
import { agree, PEERS, python, race } from "./race.js";

const VIEWPORT = { width: 1440, height: 900 };

/** Gives `use` a folder, and a function that calls into a module of ../peers, in a page that is served from there. */
async function withPeers(use) {
  const folder = scratch();
  const links = {
    node_modules: path.join(PEERS, "node_modules"),
    stopwatch: process.env.HANDWAVE_STOPWATCH,
    peers: path.join(import.meta.dirname, "../peers"),
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(folder, name));
  fs.writeFileSync(path.join(folder, "index.html"), "<!doctype html><input type=file><main></main>");
  const [server, browser] = [await serveFiles(folder), await launch()];
  try {
    const page = await browser.newPage({ viewport: VIEWPORT });
    await page.goto(server.url);
    const call = (module, name, ...args) =>
      page.evaluate(
        async ([url, name, args]) => (await import(url))[name](...args),
        [`./peers/${module}.js`, name, args],
      );
    await use({ folder, page, call });
  } finally {
    await browser.close();
    server.stop();
  }
}

/** Gives `use` a page of Handwave's own, in a new browser whose storage is on disk. */
async function withSite(address, use, { before, ...options } = {}) {
  const [server, context] = [await serve(), await launch({ profile: scratch(), viewport: VIEWPORT, ...options })];
  try {
    const page = await context.newPage();
    page.setDefaultTimeout(900_000);
    await before?.(page);
    await page.goto(server.url + address);
    return await use(page);
  } finally {
    await context.close();
    await server.stop();
  }
}

/** Trains a recipe into `folder`, as a model file and as the peers need it. */
function trainFor(folder, recipe, dataset, ...options) {
  const model = path.join(folder, "model.safetensors");
  handwave("train", dataset, "--recipe", recipe, "--out", model, ...options);
  python("nets.py", model, folder);
}

export async function labels() {
  const digits = rowsOf("digits");
  // The peer reads whole bins of its FFT, so the tone is moved onto one.
  const carrierHz = (882 * 44_100) / 2048;
  const onBin = (from, to) => retune(from, to, { carrierHz: 19_000, newCarrierHz: carrierHz, newRateHz: 44_100 });
  const taps = tapClips(120, 0.85);
  for (const [recipe, dataset, rows, place, carrier] of [
    ["ensemble-paper", real("digits"), digits.filter((_, at) => at % 32 === 1), onBin, carrierHz],
    ["mel-cnn-paper", taps, rowsIn(taps), fs.copyFileSync],
  ])
    await withPeers(async ({ folder, call }) => {
      trainFor(folder, recipe, dataset, "--set", "training.epochs=20");
      rows.forEach((row, at) => place(row.file, path.join(folder, `${at}.wav`)));
      const same = await call("labels", "prepare", rows.length, carrier);
      agree(`${recipe}: median correlation of the magnitudes`, median(same.correlations), { atLeast: 0.95 });
      agree(`${recipe}: largest difference of a probability on one input, ‰`, 1000 * same.difference, { atMost: 1 });
      agree(`${recipe}: the same label from the magnitudes, %`, 100 * same.labels, { atLeast: 75 });
      const sides = (job, peer) => ({
        Handwave: () => call("labels", "time", job, 0),
        [peer]: () => call("labels", "time", job, 1),
      });
      await race(`${recipe}, samples to label`, sides("label", "fft.js and ONNX Runtime Web"), {
        rounds: 15,
        atLeast: 2,
      });
      await race(`${recipe}, networks alone`, sides("networks", "ONNX Runtime Web"), { rounds: 15 });
    });
}

/** Handwave's time includes reading the clips and making their features; the peer's is its steps alone. */
export async function learning() {
  const taps = tapClips(240, 0.85);
  await withPeers(({ folder, call }) =>
    withSite("#label", async (page) => {
      trainFor(folder, "mel-cnn-paper", taps);
      fs.copyFileSync(rowsIn(taps)[0].file, path.join(folder, "0.wav"));
      const { difference, steps } = await call("learning", "prepare", 240);
      agree("training: largest difference of a probability, ‰", 1000 * difference, { atMost: 1 });
      await importFolder(page, taps);
      await go(page, "Train");
      await tickOnly(page, ["mel-cnn-paper"]);
      let models = 0;
      const train = async () => {
        await press(page, "Train");
        await page.getByRole("button", { name: "Export" }).nth(models++).waitFor();
      };
      const sides = {
        Handwave: async () => (await timed(train)) / steps,
        "TensorFlow.js on software WebGL": () => call("learning", "time"),
      };
      await race("a training step of mel-cnn-paper", sides, { rounds: 3, atLeast: 50 });
    }),
  );
}

export async function picture() {
  const file = longRecording(600);
  await withPeers(async ({ page, call }) => {
    const peer = async () => {
      await page.reload();
      await page.locator("input").setInputFiles(file);
      return call("picture", "time");
    };
    const own = async (page) => {
      await page.getByText("No clips yet").waitFor();
      // As long as it takes to find a file.
      await setTimeout(2000);
      return (await timeFirstPicture(page, file)).ms;
    };
    const sides = {
      Handwave: () => withSite("#label", own),
      "wavesurfer.js, windowed": peer,
    };
    await race("first spectrogram of ten minutes", sides, { atLeast: 10 });
  });
}

/** The seconds that each thread of the browser's pages has run so far, by its name. */
function threadSecs(processes) {
  const secs = {};
  for (const task of processes.flatMap((id) => fs.readdirSync(`/proc/${id}/task`).map((it) => `${id}/task/${it}`))) {
    const [name, ran] = ["comm", "schedstat"].map((file) => fs.readFileSync(`/proc/${task}/${file}`, "utf8").trim());
    secs[name] = (secs[name] ?? 0) + parseInt(ran) / 1e9;
  }
  return secs;
}

/** The hand hardly rests. What the pauses save is added again, as if every tenth of a second had its answer. */
export async function listening() {
  const SECS = 14;
  for (const [name, address] of [
    ["listening without pictures", "example.html"],
    ["the Live page, drawn without a GPU", ""],
  ]) {
    const loop = await startLoop();
    const wave = async (secs) => {
      for (let second = 0; second < secs; second += 2) await Promise.all([loop.perform("wave"), setTimeout(2000)]);
      await setTimeout(500);
    };
    const measure = async (page) => {
      await press(page, "Start");
      await page.evaluate(() => document.querySelectorAll("#sure, #said").forEach((it) => (it.style.display = "none")));
      await setTimeout(6000);
      // The browser optimises code once it has run for a while.
      await wave(20);
      const session = await page.context().browser().newBrowserCDPSession();
      const { processInfo } = await session.send("SystemInfo.getProcessInfo");
      const pages = processInfo.filter((it) => it.type === "renderer").map((it) => it.id);
      const over = async (act) => {
        const state = async () => [threadSecs(pages), await page.evaluate(() => window.answers.length)];
        const [before, answers] = await state();
        const secs = (await timed(act)) / 1000;
        const [after, more] = await state();
        const share = (isCounted) =>
          Object.keys(before).reduce(
            (sum, it) => sum + (isCounted(it) ? (after[it] ?? before[it]) - before[it] : 0),
            0,
          ) / secs;
        return { all: share(() => true), worker: share((it) => it.includes("Worker")), rate: (more - answers) / secs };
      };
      const rest = await over(() => setTimeout(1000 * SECS));
      const busy = await over(() => wave(SECS));
      if (busy.rate < 3) throw new Error(`there were only ${busy.rate} answers a second`);
      const atTen = (part) =>
        100 * (rest[part] + ((busy[part] - rest[part]) * (10 - rest.rate)) / (busy.rate - rest.rate));
      figure(`${name}: answers a second while waving`, busy.rate);
      figure(`${name}: the listening worker at ten answers a second, % of a core`, atTen("worker"), { atMost: 4 });
      figure(`${name}: the page's whole process, with the browser's audio, at ten, %`, atTen("all"));
      figure(`${name}: the same at rest, %`, 100 * rest.all);
    };
    const options = { args: ["--use-fake-ui-for-media-stream"], env: loop.env, serviceWorkers: "block" };
    await withSite(address, measure, { before: watchStream, ...options }).finally(loop.stop);
  }
}

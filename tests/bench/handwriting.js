// The figures of docs/handwriting.md. The part `published` is slow.
import fs from "node:fs";
import path from "node:path";

import { handwave, launch, scratch, serve } from "../support/handwave.js";
import { importFolder } from "../support/labeling.js";
import { go, press } from "../support/page.js";
import { FMKIT, someOf, trajectory } from "../support/writing.js";
import { figure, median, quantile, run } from "./figures.js";

const writersOf = (set) => [...new Set(fs.readdirSync(trajectory(set)).map((name) => name.split("_")[0]))].sort();
const eer = (lines, recipe, against) =>
  100 * lines.find((it) => it.recipe === recipe && it.against.includes(against)).eer;
const verify = (folder, ...options) =>
  handwave("evaluate", folder, "--task", "verify", "--recipe", "handwriting", "--recipe", "dtw", ...options);

/** The values of a float32 .npy file. */
function floats(file) {
  const bytes = fs.readFileSync(file);
  return new Float32Array(new Uint8Array(bytes.subarray(10 + bytes.readUInt16LE(8))).buffer);
}

/** The largest difference, in percent of its column's range. */
function off(own, reference, columns) {
  const [a, b] = [own, reference].map(floats);
  const ranges = Array.from({ length: columns }, (_, column) => b.filter((_, at) => at % columns === column)).map(
    (it) => Math.max(...it) - Math.min(...it),
  );
  return a.length === b.length
    ? Math.max(...a.map((value, at) => (100 * Math.abs(value - b[at])) / ranges[at % columns]))
    : Infinity;
}

await run({
  fmkit() {
    for (const [device, ...options] of [["leap"], ["glove", "--unfiltered"]]) {
      const [folder, template] = [path.join(scratch(), "signals"), path.join(scratch(), "template.npy")];
      handwave("convert", `${FMKIT}/${device}/raw`, folder, "--to", "fmkit", ...options);
      handwave("convert", `${FMKIT}/${device}/raw`, template, "--to", "fmkit-template", ...options);
      const signals = fs
        .readdirSync(folder)
        .map((name) => off(path.join(folder, name), `${FMKIT}/${device}/preprocessed/${name}`, 19));
      figure(
        `${device}: signals and template against FMKit's, % of an axis's range`,
        Math.max(...signals, off(template, `${FMKIT}/${device}/template.npy`, 37)),
        { atMost: 0.1 },
      );
    }
  },

  words() {
    const [own, plain] = handwave(
      "evaluate",
      trajectory("words"),
      "--folds",
      12,
      "--recipe",
      "handwriting",
      "--recipe",
      "dtw",
    );
    figure("words, each writer left out: top-1, %", 100 * own.accuracy, { atLeast: 99.5 });
    figure("top-5, %", 100 * own.top5);
    const unseen = writersOf("words")
      .slice(6)
      .map((writer) => 100 * own.people[writer]);
    figure(
      "top-1 for the six writers on whom no setting was chosen, %",
      unseen.reduce((sum, it) => sum + it) / unseen.length,
    );
    figure("plain DTW, %", 100 * plain.accuracy);
  },

  signatures() {
    const lines = verify(trajectory("signatures"), "--tested-from", 10);
    figure("signatures, skilled forgeries: EER, %", eer(lines, "handwriting", "forgers"), { atMost: 8 });
    figure("plain DTW, %", eer(lines, "dtw", "forgers"));
    figure("signatures, other accounts: EER, %", eer(lines, "handwriting", "other"), { atMost: 0.5 });
    const unseen = verify(
      someOf("signatures", (_, content) => content.slice(4) > 10),
      "--tested-from",
      10,
    );
    figure(
      "skilled forgeries of the ten signers on whom no setting was chosen: EER, %",
      eer(unseen, "handwriting", "forgers"),
      { atMost: 8 },
    );
    figure("plain DTW, %", eer(unseen, "dtw", "forgers"));
    const [found] = handwave("evaluate", trajectory("signatures"), "--task", "identify", "--tested-from", 10);
    figure("identifying signers: top-1, %", 100 * found.accuracy);
    figure("in the open set, %", 100 * found.open_top1);
  },

  strokes() {
    const unseen = writersOf("strokes").slice(4);
    const sets = {
      "at one speed": (_, seq) => seq >= 10 && seq < 20,
      "at one speed, by the three people on whom no setting was chosen": (user, seq) =>
        unseen.includes(user) && seq >= 10 && seq < 20,
      "enrolled slowly and tested at all speeds": (_, seq) => seq < 5 || seq % 4 === 1,
    };
    for (const [name, passes] of Object.entries(sets)) {
      const lines = verify(someOf("strokes", (user, _, seq) => passes(user, seq)));
      const plain = eer(lines, "dtw", "know");
      figure(`strokes ${name}, same shape by another hand: EER, %`, eer(lines, "handwriting", "know"), {
        atMost: Number((plain / 2).toFixed(2)),
      });
      figure("plain DTW, %", plain);
    }
  },

  /** Each person's slow, medium and fast strokes of a shape count as three accounts, and signatures and words add 24. */
  async browser() {
    const folder = scratch();
    const add = (set, name, own) => fs.linkSync(trajectory(`${set}/${name}`), path.join(folder, own));
    for (const name of fs.readdirSync(someOf("strokes", (_, __, seq) => seq % 10 < 5)))
      add(
        "strokes",
        name,
        name.replace(/^\w+?(?=_)/, (user) => user + (name.match(/_(\d)\d\.csv/)?.[1] ?? 0)),
      );
    for (const name of fs.readdirSync(someOf("signatures", (user, _, seq) => user !== "spoof" && seq < 5)))
      add("signatures", name, name);
    for (const name of fs.readdirSync(trajectory("words")).slice(0, 4)) add("words", name, name);
    const [server, browser] = [await serve(), await launch()];
    const page = await browser.newPage();
    await page.goto(`${server.url}#label`);
    await importFolder(page, folder, 300_000);
    await go(page, "Write");
    await page.getByRole("link", { name: "Writers" }).click();
    await press(page, "Enrol its writers");
    await page.getByText("360 accounts enrolled").waitFor({ timeout: 120_000 });
    await page.evaluate(() => {
      window.times = [];
      addEventListener("change", () => (window.began = performance.now()), true);
      new MutationObserver(() => window.times.push(performance.now() - window.began)).observe(
        document.querySelector(".ranking"),
        { subtree: true, childList: true, characterData: true },
      );
    });
    for (let signer = 1; signer <= 20; signer++) {
      await page
        .getByLabel("File", { exact: true })
        .setInputFiles(trajectory(`signatures/user${signer}_sign${signer}_15.csv`));
      await page.locator(".ranking li:first-child", { hasText: `sign${signer} by` }).waitFor();
    }
    const times = await page.evaluate(() => window.times);
    figure("identifying among 360 accounts, from the file to the page, median, ms", median(times), { atMost: 50 });
    figure("95th percentile, ms", quantile(times, 0.95));
    await browser.close();
    await server.stop();
  },

  published() {
    const paper = ["--recipe", "handwriting-paper"];
    const lines = handwave("evaluate", trajectory("signatures"), "--task", "verify", "--tested-from", 10, ...paper);
    figure("FMKit's SVMs on signatures, skilled forgeries: EER, %", eer(lines, "handwriting-paper", "forgers"));
    figure("other accounts, %", eer(lines, "handwriting-paper", "other"));
    const [found] = handwave("evaluate", trajectory("signatures"), "--task", "identify", "--tested-from", 10, ...paper);
    figure("its CNN, identifying signers: top-1, %", 100 * found.accuracy);
    figure("in the open set, %", 100 * found.open_top1);
    figure(
      "its CNN on words, the first two writers left out in turn: top-1, %",
      100 * handwave("evaluate", trajectory("words"), "--folds", 12, "--max-folds", 2, ...paper)[0].accuracy,
    );
  },
});

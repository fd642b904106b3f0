// The labeling studio's figures, for docs/labeling.md.
import fs from "node:fs";
import path from "node:path";

import { wavHeader } from "../support/api.js";
import { launch, pageMemory, scratch, seeded, serve } from "../support/handwave.js";
import {
  addLabels,
  cells,
  choose,
  importFolder,
  keys,
  killWhileLabelling,
  saved,
  settled,
} from "../support/labeling.js";
import { expect, exported, press } from "../support/page.js";
import { datasetOf, longRecording, rowsOf } from "./datasets.js";
import { figure, inRust, quantile, run } from "./figures.js";
import { timeFirstPicture, timeKeys } from "./label-timings.js";

const DIGITS = [..."0123456789"];
const PATIENCE_MS = 900_000;
const server = await serve();

/** The Label page of a new browser whose storage is on disk. */
async function withPage(use) {
  const context = await launch({ profile: scratch(), viewport: { width: 1440, height: 900 } });
  try {
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${server.url}#label`);
    await page.getByText("No clips yet").waitFor();
    await use(page, await pageMemory(context.browser()));
  } finally {
    await context.close();
  }
}

/** So many different files: 1.5 s from the middle of each real digit, starting a little later each time round. */
function manyClips(count) {
  const [rows, folder, bytes] = [rowsOf("digits"), scratch(), 2 * 66_150];
  for (let clip = 0; clip < count; clip++) {
    const start = 44 + 2 * (50_000 + 1500 * Math.floor(clip / rows.length));
    const samples = fs.readFileSync(rows[clip % rows.length].file).subarray(start, start + bytes);
    fs.writeFileSync(path.join(folder, `${clip}.wav`), Buffer.concat([wavHeader(bytes, 44_100, 16), samples]));
  }
  return folder;
}

function shuffled(rows, random) {
  return rows
    .map((row) => [random(), row])
    .sort((a, b) => a[0] - b[0])
    .map(([, row]) => row);
}

const fileShown = async (page) => Number((await page.getByTestId("clip").textContent()).match(/^\d+/)[0]);

await run({
  keys: () =>
    withPage(async (page, memory) => {
      const [folder, began] = [manyClips(10_000), performance.now()];
      await importFolder(page, folder, PATIENCE_MS);
      figure("importing 10,000 files, s", (performance.now() - began) / 1000);
      await addLabels(
        page,
        ["a", "b", "c"].map((name) => `label ${name}`),
      );
      figure(
        "key to next clip of 10,000 while the machine looks through them, 95th percentile, ms",
        quantile(await timeKeys(page, 200), 0.95),
        { atMost: 50 },
      );
      await settled(page, PATIENCE_MS);
      const [times, least] = [[], []];
      for (let part = 0; part < 40; part++) {
        times.push(...(await timeKeys(page, 50, 60)));
        least.push(memory());
      }
      // The least of each quarter, since garbage comes and goes.
      const [first, last] = [least.slice(0, 10), least.slice(30)].map((quarter) => Math.min(...quarter));
      figure("key to next clip of 10,000, over 2,000 clips, 95th percentile, ms", quantile(times, 0.95), {
        atMost: 50,
      });
      figure("the page's memory in the first 500 of them, MB", first);
      figure("its growth by the last 500, MB", last - first, { atMost: 0.05 * first });
    }),

  hour: () =>
    withPage(async (page, memory) => {
      const file = longRecording(3600);
      let most = 0;
      const watch = setInterval(() => (most = Math.max(most, memory())), 100);
      const { ms, isImporting } = await timeFirstPicture(page, file);
      figure("an hour at 48 kHz: first picture, ms", ms, { atMost: 1000 });
      figure("the import was still under way then", Number(isImporting), { atLeast: 1 });
      await expect(page.getByRole("button", { name: "Cut into regions" })).toBeEnabled({ timeout: PATIENCE_MS });
      const pan = (pixels) =>
        page.getByRole("application").evaluate(async (surface, deltaY) => {
          const times = [];
          for (let frame = 0; frame < 600; frame++) {
            surface.dispatchEvent(new WheelEvent("wheel", { deltaY, bubbles: true }));
            times.push(await new Promise(requestAnimationFrame));
          }
          return times.slice(1).map((time, frame) => time - times[frame]);
        }, pixels);
      const frames = await pan(17);
      await keys(page, "-", "-", "-", "-");
      frames.push(...(await pan(17)));
      figure(
        "panning a screen a second, over 20 s and over 5 minutes: frame time, 95th percentile, ms",
        quantile(frames, 0.95),
        { atMost: 34 },
      );
      await press(page, "Cut into regions");
      await page.getByText(/^Proposed \d+ regions/).waitFor();
      clearInterval(watch);
      figure("the page's memory at its most, import and cutting included, MB", most, { atMost: 400 });
    }),

  /** The annotator gives the true label of whichever clip the queue shows, and never looks at the rest. */
  digits: () =>
    withPage(async (page) => {
      const rows = shuffled(rowsOf("digits"), seeded(0));
      await importFolder(
        page,
        datasetOf(
          rows.map(({ file }) => ({ file, label: "" })),
          fs.copyFileSync,
        ),
        PATIENCE_MS,
      );
      await addLabels(page, DIGITS);
      await choose(page, "Order", "Least sure first");
      // Choosing the order, selecting all and accepting are an action each.
      let [actions, inTurn] = [3, 0];
      for (; actions < Math.floor(rows.length / 5); actions++) {
        const sorts = inTurn === 20;
        await keys(page, sorts ? "Shift+S" : rows[await fileShown(page)].label);
        inTurn = sorts ? 0 : inTurn + 1;
        if (sorts) await settled(page);
      }
      await saved(page);
      // The suggestions follow the last labels within a second or so.
      await page.waitForTimeout(3000);
      await keys(page, "Control+a", "Enter");
      await saved(page);
      const labels = (await exported(page, "Data set", () => page.getByLabel("With the audio").uncheck())).table(
        "metadata.csv",
      );
      const right = (all) =>
        (100 * all.filter((row) => row.label === rows[parseInt(row.original_name)].label).length) / all.length;
      figure("digits from nothing: actions for each clip", actions / rows.length, { atMost: 0.2 });
      figure("right at the end, %", right(labels), { atLeast: 98 });
      figure(
        "right among p2, p7 and p8, on whom no setting was chosen, %",
        right(labels.filter((row) => /^p[278]$/.test(rows[parseInt(row.original_name)].person))),
      );
    }),

  flips: () =>
    withPage(async (page) => {
      const [random, rows] = [seeded(1), shuffled(rowsOf("digits"), seeded(2))];
      const flipped = new Set(shuffled([...rows.keys()], random).slice(0, Math.round(0.05 * rows.length)));
      const given = rows.map((row, at) =>
        flipped.has(at) ? { ...row, label: (Number(row.label) + 1 + Math.floor(9 * random())) % 10 } : row,
      );
      await importFolder(page, datasetOf(given, fs.copyFileSync), PATIENCE_MS);
      await choose(page, "Order", "Probably wrong first");
      await expect(cells(page).first()).toBeVisible();
      let found = 0;
      for (let place = 0; place < Math.floor(rows.length / 10); place++) {
        found += flipped.has(await fileShown(page));
        await keys(page, "ArrowRight");
      }
      figure("flipped labels in the top tenth of the probably-wrong list, %", (100 * found) / flipped.size, {
        atLeast: 90,
      });
    }),

  model() {
    const { steps, changing } = inRust(["-p", "handwave-formats", "--test", "model"], "at_length");
    figure("random steps of several people after which every promise held", steps, { atLeast: 100_000 });
    figure("of them, steps that changed a study", changing);
  },

  async kills() {
    const { shown, missing } = await killWhileLabelling(server.url, manyClips(1500), 50);
    figure("labels shown as saved, over 50 kills of the browser", shown);
    figure("of them missing", missing, { atMost: 0 });
  },
}).finally(server.stop);

// From a gesture on the Live page to a model trained on the command line.
import fs from "node:fs";
import path from "node:path";

import { strFromU8, unzipSync } from "fflate";

import { handwave, scratch, simulatedStream } from "./support/handwave.js";
import { download, drop, expect, fileWith, logItems, press, startSimulated, test } from "./support/page.js";

async function label(clip, text) {
  await clip.getByLabel("Label").fill(text);
  await clip.getByLabel("Label").press("Enter");
  await expect(clip).toContainText(`Saved as ${text} `);
}

test("clips are kept, heard, labelled, found after a reload, exported and trained on", async ({ visit }) => {
  const labels = { push: "=1+1", wave: "<b>../밀기, 2" };
  const page = await visit();
  await startSimulated(page);
  const clip = page.getByRole("article");

  await press(page, "push");
  await expect(logItems(page)).toHaveCount(1);
  await press(page, "Keep what just happened");
  await label(clip, labels.push);
  await clip.getByRole("button", { name: "Play" }).click();
  await expect.poll(() => clip.locator("audio").evaluate((audio) => audio.currentTime)).toBeGreaterThan(0.2);

  // Stop in the middle of a take loses nothing.
  await press(page, "Record a take");
  await press(page, "wave");
  await expect(logItems(page)).toHaveCount(2);
  await press(page, "Stop");
  await expect(clip).toContainText("Saved · ");
  await label(clip, labels.wave);

  await page.getByRole("link", { name: "Clips" }).click();
  await page.reload();
  await expect(clip).toHaveCount(2);
  await expect(clip.first().getByLabel("Label")).toHaveValue(labels.wave);
  await expect(clip.last()).toContainText("simulated");
  await expect
    .poll(() =>
      clip
        .first()
        .getByRole("img")
        .evaluate((canvas) => canvas.height),
    )
    .toBe(69);

  const zip = await download(page, "Export ZIP");
  const files = unzipSync(fs.readFileSync(zip));
  expect(strFromU8(files["metadata.csv"])).toContain(",'=1+1,");
  const [trained] = handwave(
    "train",
    zip,
    "--out",
    path.join(scratch(), "model"),
    "--recipe",
    "ensemble",
    "--set",
    "training.min_steps=10",
  );
  expect(trained).toMatchObject({ clips: 2, labels: [labels.wave, labels.push] });
  const takes = Object.keys(files)
    .filter((name) => name.endsWith(".wav"))
    .map((name) => fileWith(path.basename(name), files[name]));
  expect(handwave("predict", "gestures", ...takes).map((answer) => answer.label)).toEqual(["push", "wave"]);
});

test("imported files stay as they are, and a bad one among them is named", async ({ visit }) => {
  const { file } = simulatedStream("taps", "--takes", 1);
  const page = await visit("#clips");
  await drop(page, file, fileWith("broken.wav", "RIFF"));
  await expect(page.getByRole("alert")).toContainText("broken.wav");
  await expect(page.getByRole("article")).toContainText("simulated-1.wav");
  const files = unzipSync(fs.readFileSync(await download(page, "Export ZIP")));
  expect(Buffer.from(files["unlabelled/00001.wav"]).equals(fs.readFileSync(file))).toBe(true);
});

test("a label track cuts a recording into clips, and a second tab follows every change", async ({ visit }) => {
  const { file, regions } = simulatedStream("gestures", "--takes", 1);
  const page = await visit("#clips");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await expect(other.getByText("No clips yet")).toBeVisible();
  await drop(page, file, file.replace(".wav", ".txt"));
  await expect(other.getByRole("article")).toContainText(regions.map((region) => `Saved as ${region.label}`).reverse());

  for (let left = regions.length - 1; left >= 0; left--) {
    await other.getByRole("button", { name: "Delete" }).first().click();
    await press(other, "Delete for good");
    await expect(page.getByRole("article")).toHaveCount(left);
  }
  const stored = await page.evaluate(async () => {
    const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const database = await result(indexedDB.open("handwave-study-local"));
    return result(database.transaction("recordings").objectStore("recordings").count());
  });
  expect(stored).toBe(0);
});

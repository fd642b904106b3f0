// Clips in and out: from a gesture on the Live page or a file, to a model trained on the command line.
import fs from "node:fs";
import path from "node:path";

import { handwave, scratch, simulatedClips, simulatedStream } from "./support/handwave.js";
import { cells, counts, keys, saved, tags } from "./support/labeling.js";
import {
  confirm,
  drop,
  expect,
  exported,
  fileWith,
  go,
  logItems,
  press,
  real,
  startSimulated,
  test,
  told,
} from "./support/page.js";
import { storedIn } from "./support/studies.js";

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

  await go(page, "Label");
  await page.reload();
  await expect(tags(page)).toHaveText([labels.push, labels.wave]);
  await expect(page.getByTestId("clip")).toContainText("simulated");
  await expect(page.locator(".cell canvas[data-drawn]")).toHaveCount(2);

  const { file: zip, files, table } = await exported(page);
  expect(table("metadata.csv").map((row) => row.label)).toEqual(["'=1+1", labels.wave]);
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

test("dropped files stay as they are, and a bad one or a lossy one among them is named", async ({ visit }) => {
  real("");
  const { file } = simulatedStream("taps", "--takes", 1);
  const page = await visit("#label");
  await drop(
    page,
    fileWith("밀기 #1, 50%.wav", fs.readFileSync(file)),
    fileWith("broken.wav", "RIFF"),
    "../shared/recordings/noise/coffee-shop.ogg",
  );
  await expect(page.getByRole("alert")).toHaveCount(2);
  await told(page, /coffee-shop.ogg: .* cannot hold sonar/);
  await told(page, "broken.wav");
  await told(page, "Read 2 of 3 files.");
  const { files } = await exported(page);
  expect(Buffer.from(files["unlabelled/밀기 #1, 50%.wav"]).equals(fs.readFileSync(file))).toBe(true);
});

test("a file that is let go just as it comes over another element is taken", async ({ visit }) => {
  const page = await visit("#label");
  await expect(page.getByText("No clips yet")).toBeVisible();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [simulatedStream("taps", "--takes", 1).file], dragOperationsMask: 1 };
  await session.send("Input.dispatchDragEvent", { type: "dragEnter", x: 30, y: 30, data });
  await session.send("Input.dispatchDragEvent", { type: "drop", x: 150, y: 300, data });
  await expect(cells(page)).toHaveCount(1);
});

test("a label track finds its recording later, a second tab follows, the bin erases audio, and a backup returns it", async ({
  visit,
}) => {
  const { file, regions } = simulatedStream("gestures", "--takes", 1);
  const page = await visit("#label");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await expect(other.getByText("No clips yet")).toBeVisible();
  await drop(page, file);
  await expect(tags(other)).toHaveText(["unlabelled"]);
  await drop(page, file.replace(".wav", ".txt"));
  await expect(tags(other)).toHaveText(regions.map((region) => region.label));

  await other.getByRole("listbox").focus();
  await keys(other, "Control+a", "Delete");
  await expect(counts(page)).toContainText("of 0 clips");
  await press(page, "Undo");
  await expect(counts(other)).toContainText("of 4 clips");
  const backup = await exported(page, "Whole study");
  await press(page, "Recordings");
  await press(page, "Delete simulated-1.wav");
  await confirm(page, "Empty the bin", "Erase it for good");
  await expect(other.getByText("No clips yet")).toBeVisible();
  expect((await storedIn(page)).recordings).toBe(0);
  await drop(page, backup.file);
  await told(page, "Brought back 1 erased recording.");
  await expect(other.locator(".cell canvas[data-drawn]")).toHaveCount(4);
});

test("an archive restores a study exactly, and merges a colleague's labels without the audio", async ({ visit }) => {
  const [page, colleague] = [await visit("#label"), await visit("#label")];
  await drop(page, simulatedClips("--people", 1, "--takes", 1));
  await expect(tags(page)).toHaveText(["push", "pull", "double-tap", "wave"]);
  const whole = await exported(page, "Whole study");
  await drop(colleague, whole.file);
  await expect(cells(colleague)).toHaveCount(4);
  expect((await exported(colleague, "Whole study")).files).toEqual(whole.files);

  await colleague.getByRole("listbox").focus();
  await keys(colleague, "4");
  await saved(colleague);
  const labels = await exported(colleague, "Whole study", () => colleague.getByLabel("With the audio").uncheck());
  expect(Object.keys(labels.files)).toHaveLength(2);
  for (const merged of ["1 new change", "0 new changes"]) {
    await drop(page, labels.file);
    await told(page, `Merged ${merged}`);
  }
  await expect(tags(page).first()).toHaveText("labelled by another");
  await page.getByLabel("Others' labels").check();
  await expect(tags(page).first()).toHaveText("wave");

  // The colleague goes on in the first browser.
  await Promise.all([page.waitForEvent("load"), press(page, "I made those labels")]);
  await expect(tags(page).first()).toHaveText("wave");
  await expect(page.getByText("Who is continuing?")).toBeHidden();
  await cells(page).first().click();
  await keys(page, "2");
  await saved(page);
  expect((await exported(page)).table("metadata.csv")[0]).toMatchObject({ label: "pull", state: "labelled" });
});

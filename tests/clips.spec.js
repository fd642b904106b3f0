// Clips in and out: from a gesture on the Live page or a file, to a model trained on the command line.
import fs from "node:fs";
import path from "node:path";

import { handwave, scratch, simulatedClips, simulatedStream } from "./support/handwave.js";
import { cells, counts, keys, saved, tags } from "./support/labeling.js";
import {
  download,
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
  await expect(page.getByRole("alert")).toContainText([/coffee-shop.ogg: .* cannot hold sonar/, /broken.wav/]);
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

test("a label track finds its recording later, a second tab follows, and the bin erases audio", async ({ visit }) => {
  const { file, regions } = simulatedStream("gestures", "--takes", 1);
  const page = await visit("#label");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await expect(other.getByText("No clips yet")).toBeVisible();
  await drop(page, file);
  await expect(tags(other)).toHaveText(["unlabelled"]);
  await drop(page, file.replace(".wav", ".txt"));
  await expect(tags(other)).toHaveText([/unlabelled|\?/, ...regions.map((region) => region.label)]);

  await other.getByRole("listbox").focus();
  await keys(other, "Control+a", "Delete");
  await expect(counts(page)).toContainText("of 0 clips");
  await press(page, "Undo");
  await expect(counts(other)).toContainText("of 5 clips");
  await press(page, "Redo");
  await press(page, "Recordings");
  await press(page, "Empty the bin");
  await press(page, "Erase it for good");
  await expect(other.getByText("No clips yet")).toBeVisible();
  expect((await storedIn(page)).recordings).toBe(0);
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
    await expect(page.getByText(`Merged ${merged}`)).toBeVisible();
  }
  await expect(tags(page).first()).toHaveText("labelled by another");
  await page.getByLabel("Others' labels").check();
  await expect(tags(page).first()).toHaveText("wave");
});

test("full storage is named, nothing is shown as saved that is not, and the study can still be exported", async ({
  visit,
  site,
}) => {
  // Before the first write, since the browser remembers how much room there was.
  const limit = { origin: new URL(site).origin, quotaSize: 20 << 20 };
  const before = async (page) =>
    (await page.context().newCDPSession(page)).send("Storage.overrideQuotaForOrigin", limit);
  const page = await visit("#label", { profile: scratch(), before });
  await drop(page, simulatedClips("--people", 1, "--takes", 1));
  await expect(cells(page)).toHaveCount(4);
  await drop(
    page,
    fileWith(
      "long.wav",
      Buffer.concat([fs.readFileSync(simulatedStream("taps", "--takes", 2).file), Buffer.alloc(40 << 20)]),
    ),
  );
  await expect(page.getByRole("alert").first()).toContainText("storage is full");
  await expect(page.getByTestId("saved")).toHaveText("Not saved");
  expect(handwave("convert", await download(page, "Export the study"), path.join(scratch(), "out"))[0].clips).toBe(4);
});

// Importing, cutting and erasing a second time keep what was done in between.
import fs from "node:fs";
import path from "node:path";

import { scratch, simulatedClips, simulatedStream } from "./support/handwave.js";
import { addLabels, cells, counts, importFolder, keys, saved, tags, trackOf } from "./support/labeling.js";
import { confirm, drop, expect, exported, fileWith, press, test, told } from "./support/page.js";

const DESK = { viewport: { width: 1440, height: 900 } };
const fourClips = () => simulatedClips("--people", 1, "--takes", 1);
const fourGestures = () => simulatedStream("gestures", "--takes", 1, "--clean");

async function openEditor(page) {
  await cells(page).first().click();
  await keys(page, "Shift+E");
  await expect(page.getByRole("application")).toBeVisible();
}

test("a label track or the study's own export doubles no region, and a moved edge moves one", async ({ visit }) => {
  const [page, { file, regions }] = [await visit("#label", DESK), fourGestures()];
  const track = file.replace(".wav", ".txt");
  await drop(page, file, track);
  await expect(cells(page)).toHaveCount(4);
  await openEditor(page);
  await keys(page, ...".".repeat(10));
  const corrected = await trackOf(page);
  expect(corrected[0].start).toBeCloseTo(regions[0].start + 0.1, 2);

  await drop(page, track);
  await told(page, "4 clips here already. Read 1 of 1 file");
  await drop(page, (await exported(page, "Audacity")).file);
  await told(page, "4 clips here already. Read 3 of 3 files");
  expect(await trackOf(page)).toEqual(corrected);

  regions[3].end += 0.25;
  fs.writeFileSync(track, regions.map((it) => `${it.start}\t${it.end}\t${it.label}\n`).join(""));
  await drop(page, track);
  await told(page, "Moved 1 region");
  const moved = await trackOf(page);
  expect(moved).toEqual(corrected.with(3, { ...corrected[3], end: expect.closeTo(regions[3].end, 3) }));

  const dataSet = await exported(page);
  await drop(page, dataSet.file);
  await told(page, `of ${Object.keys(dataSet.files).length} files`);
  expect((await exported(page)).table("metadata.csv")).toEqual(dataSet.table("metadata.csv"));
});

test("a folder that is imported again keeps a rename and a deletion, and a label in another case is one", async ({
  visit,
}) => {
  const [page, folder] = [await visit("#label", DESK), fourClips()];
  await importFolder(page, folder);
  await keys(page, "Delete");
  await press(page, "Labels");
  await page.getByLabel("Name of pull").fill("tug");
  await keys(page, "Enter");
  await press(page, "Queue");
  await page.getByLabel("Import a folder").setInputFiles(folder);
  await told(page, "Left 1 deleted clip deleted");
  await expect(tags(page)).toHaveText(["deleted", "tug", "double-tap", "wave"]);

  const later = scratch();
  fs.renameSync(path.join(simulatedClips("--people", 1, "--takes", 1, "--seed", 7), "wave"), path.join(later, "Wave"));
  await page.getByLabel("Import a folder").setInputFiles(later);
  await expect(cells(page)).toHaveCount(5);
  await expect(tags(page).last()).toHaveText("wave");
});

for (const [length, takes] of [
  ["short", 1],
  ["long", 6],
]) {
  test(`a ${length} recording outlives an undone cut, and cutting again leaves a deleted region deleted`, async ({
    visit,
  }) => {
    const page = await visit("#label", DESK);
    await addLabels(page, ["one"]);
    await drop(page, simulatedStream("gestures", "--takes", takes, "--clean").file);
    // A long one opens there by itself.
    if (length === "short") await openEditor(page);
    await press(page, "Cut into regions");
    await expect(page.locator(".region").nth(3)).toBeVisible();
    await keys(page, "Control+z");
    await expect(page.locator(".region")).toHaveCount(length === "short" ? 1 : 0);
    expect(Object.keys((await exported(page, "Audacity")).files)).toContain("simulated-1.wav");

    await press(page, "Cut into regions");
    await expect(page.locator(".region").nth(3)).toBeVisible();
    await saved(page);
    await keys(page, "1", "Delete");
    const left = await trackOf(page);
    expect(left.map((region) => region.label)).toEqual(["one", ...Array(left.length - 1).fill("")]);
    expect(Math.max(...left.map((region) => region.end - region.start))).toBeLessThan(5);
    await press(page, "Cut into regions");
    await told(page, "Proposed 0 regions");
    expect(await trackOf(page)).toEqual(left);
  });
}

test("merging two regions keeps the later one's label", async ({ visit }) => {
  const [page, { file }] = [await visit("#label", DESK), fourGestures()];
  await drop(page, file, fileWith("simulated-1.txt", "1\t2\t\n3\t4\tlater\n"));
  await openEditor(page);
  await keys(page, "Shift+M");
  expect(await trackOf(page)).toEqual([{ start: 1, end: 4, label: "later" }]);
});

test("undo takes back a long recording and no label, and goes on after the bin is emptied", async ({ visit }) => {
  const page = await visit("#label", DESK);
  await importFolder(page, fourClips());
  await keys(page, "2", "1");
  await saved(page);
  await drop(page, simulatedStream("gestures", "--takes", 6, "--clean").file);
  await expect(page.getByRole("button", { name: "Cut into regions" })).toBeEnabled();
  await press(page, "Undo");
  await told(page, "Undid a change");
  await press(page, "Queue");
  await expect(tags(page)).toHaveText(["pull", "push", "double-tap", "wave"]);

  await cells(page).last().click();
  await keys(page, "Delete");
  await press(page, "Recordings");
  await confirm(page, "Empty the bin", "Erase it for good");
  await press(page, "Queue");
  await expect(cells(page)).toHaveCount(3);
  await keys(page, "Control+z", "Control+z");
  await expect(tags(page)).toHaveText(["push", "pull", "double-tap"]);
});

test("a colleague's archive does not erase a clip that was labelled here", async ({ visit }) => {
  const [page, colleague] = [await visit("#label", DESK), await visit("#label", DESK)];
  await importFolder(page, fourClips());
  await drop(colleague, (await exported(page, "Whole study")).file);
  for (const [who, key] of [
    [page, "4"],
    [colleague, "Delete"],
  ]) {
    await cells(who).first().click();
    await keys(who, key);
  }
  await press(colleague, "Recordings");
  await confirm(colleague, "Empty the bin", "Erase it for good");
  await press(colleague, "Queue");
  await expect(cells(colleague)).toHaveCount(3);
  await drop(page, (await exported(colleague, "Whole study")).file);
  await told(page, /Merged \d+ new change/);
  await expect(counts(page)).toContainText("of 4 clips");
  expect((await exported(page)).table("metadata.csv").map((row) => row.label)).toEqual([
    "wave",
    "pull",
    "double-tap",
    "wave",
  ]);
});

// The queue, the machine's help, and several annotators.
import fs from "node:fs";
import path from "node:path";

import { simulatedClips } from "./support/handwave.js";
import {
  addLabels,
  cells,
  choose,
  counts,
  importFolder,
  keys,
  killWhileLabelling,
  saved,
  settled,
  tags,
} from "./support/labeling.js";
import { expect, exported, press, test, told } from "./support/page.js";

const GESTURES = ["push", "pull", "double-tap", "wave"];

/** Simulated clips in one folder with no labels. Clip `n` of the queue is gesture `n % 4`. */
function unlabelled(takes) {
  const folder = simulatedClips("--people", 1, "--takes", takes);
  fs.rmSync(path.join(folder, "metadata.csv"));
  GESTURES.forEach((gesture, number) => {
    fs.readdirSync(path.join(folder, gesture)).forEach((name, take) => {
      fs.renameSync(
        path.join(folder, gesture, name),
        path.join(folder, `${String(4 * take + number).padStart(3, "0")}.wav`),
      );
    });
  });
  return folder;
}

async function opened(visit, folder, options) {
  const page = await visit("#label", { viewport: { width: 1440, height: 900 }, ...options });
  await importFolder(page, folder);
  await addLabels(page, GESTURES);
  return page;
}

test("keys label and move on, the queue holds still, and place and undo outlive a reload", async ({ visit }) => {
  const page = await opened(visit, unlabelled(2));
  await page.getByLabel("Suggestions").uncheck();
  await choose(page, "State", "unlabelled");
  await keys(page, "1", "2", "Shift+N", "Shift+U", "Shift+R", "/");
  await page.keyboard.type("a, new\n");
  await keys(page, "Shift+C");
  await page.keyboard.type("odd <b>1</b>");
  await keys(page, "Escape");
  const labelled = ["push", "pull", "nothing here", "unusable", "needs review", "a, new", "unlabelled", "unlabelled"];
  await expect(tags(page)).toHaveText(labelled);
  await expect(counts(page)).toHaveText("2 left of 8 clips");
  await choose(page, "State", "Any state");
  await keys(page, "End", "Shift+ArrowLeft", "5");
  await expect(tags(page)).toHaveText([...labelled.slice(0, 6), "a, new", "a, new"]);

  await press(page, "Labels");
  await page.getByLabel("Name of a, new").fill("pull");
  await keys(page, "Enter");
  await expect(page.getByLabel("Name of")).toHaveCount(4);
  await saved(page);
  await page.reload();
  await expect(page.getByTestId("clip")).toContainText("007.wav");
  await expect(tags(page).last()).toHaveText("pull");
  await keys(page, "Control+z", "Control+z");
  await expect(tags(page)).toHaveText(labelled);
  await page.reload();
  await expect(tags(page)).toHaveText(labelled);
  await keys(page, "Control+Shift+Z");
  await expect(tags(page).last()).toHaveText("a, new");

  await page.getByLabel("Search").fill("ODD");
  await expect(cells(page)).toHaveCount(1);
  await expect(page.getByLabel("Note", { exact: true })).toHaveValue("odd <b>1</b>");
  await keys(page, "Escape", "Space");
  await expect.poll(() => page.locator("audio").evaluate((audio) => audio.currentTime)).toBeGreaterThan(0.2);
  await keys(page, "?");
  await expect(page.getByRole("dialog")).toContainText("Accept the suggestion");
  await keys(page, "Escape");
  const hows = (await exported(page)).table("labels.csv").map((row) => row.how);
  expect(hows).toEqual([...Array(5).fill("unaided"), "bulk", "bulk"]);
});

test("a few labels give suggestions that stay the model's until accepted, and mistakes and faults are found", async ({
  visit,
}) => {
  const folder = unlabelled(10);
  const wav = fs.readFileSync(path.join(folder, "000.wav"));
  fs.writeFileSync(path.join(folder, "copy.wav"), Buffer.concat([wav, Buffer.from("junk")]));
  fs.writeFileSync(path.join(folder, "gap.wav"), fs.readFileSync(path.join(folder, "001.wav")).fill(0, 20_000, 24_000));
  const page = await opened(visit, folder);
  for (const [flag, names] of [
    ["duplicate", ["000.wav", "copy.wav"]],
    ["dropout", ["gap.wav"]],
  ]) {
    await choose(page, "Flag", flag);
    await expect(page.getByTestId("clip")).toContainText(names[0]);
    expect(await cells(page).count()).toBeGreaterThanOrEqual(names.length);
    expect(await cells(page).count()).toBeLessThanOrEqual(2 * names.length);
  }
  await choose(page, "Flag", "Any flag");
  await keys(page, ..."12341234");
  await expect(tags(page).nth(9)).toHaveText(/^pull\? \d+%/);
  const suggested = (await exported(page)).table("metadata.csv").slice(8, 40);
  expect(suggested.map((row) => [row.label, row.suggested_by])).toEqual(Array(32).fill(["", "teach"]));
  expect(suggested.filter((row, at) => row.suggestion === GESTURES[at % 4]).length).toBeGreaterThanOrEqual(24);

  await page.getByRole("listbox").focus();
  await keys(page, "Enter", "1", "Control+a", "Enter");
  await expect(counts(page)).toContainText("0 left");
  expect(
    (await exported(page))
      .table("labels.csv")
      .slice(8, 11)
      .map((row) => row.how),
  ).toEqual(["accepted", "corrected", "accepted in bulk"]);
  await choose(page, "Order", "Probably wrong first");
  await expect(page.getByTestId("clip")).toContainText("009.wav");
  await keys(page, "Shift+L");
  await expect(tags(page).nth(1)).toHaveText("pull");

  await press(page, "Map");
  const map = await page.getByRole("img", { name: "Map of the clips" }).boundingBox();
  await page.mouse.move(map.x + 2, map.y + 2);
  await page.mouse.down();
  for (const [x, y] of [
    [0.5, 0],
    [0.5, 1],
    [0, 1],
  ])
    await page.mouse.move(map.x + x * map.width, map.y + y * map.height);
  await page.mouse.up();
  await expect(counts(page)).toHaveText(/ [1-3]?\d in the queue · [1-3]?\d selected$/);
  await press(page, "Map");
  await page.getByRole("button", { name: "Cluster 2" }).click();
  await keys(page, "Shift+U");
  await expect(tags(page).filter({ hasText: "unusable" }).first()).toBeVisible();
  await expect(tags(page).first()).toHaveText(new RegExp(GESTURES.join("|")));
});

test("a shipped model's suggestions are stored as its own, and end with their label", async ({ visit }) => {
  const page = await opened(visit, unlabelled(1));
  await page.getByLabel("Suggest with a model").selectOption("gestures");
  await expect(tags(page)).toHaveText(GESTURES.map((gesture) => new RegExp(`^${gesture}\\? `)));
  await page.reload();
  const rows = (await exported(page)).table("labels.csv");
  expect(rows.map((row) => [row.layer, row.name, row.label])).toEqual(
    GESTURES.map((gesture) => ["model", "gestures", gesture]),
  );
  await press(page, "Labels");
  await page.getByRole("button", { name: "Remove" }).first().click();
  await press(page, "Queue");
  await expect(tags(page).first()).toHaveText("unlabelled");
});

test("an export has the suggestions on screen, where the labels so far would suggest others", async ({ visit }) => {
  const page = await opened(visit, unlabelled(2));
  await keys(page, ..."1234");
  await expect(tags(page).last()).toHaveText(/^wave\? /);
  await page.getByLabel("Suggest with a model").selectOption("digits");
  await expect(tags(page).last()).toHaveText(/^\d\? /);
  const shown = (await tags(page).allInnerTexts()).slice(4).map((text) => [text[0], "digits"]);
  const rows = (await exported(page)).table("metadata.csv").slice(4);
  expect(rows.map((row) => [row.suggestion, row.suggested_by])).toEqual(shown);
});

test("two annotators label blind, and a review settles where they differ", async ({ visit }) => {
  const page = await opened(visit, unlabelled(2));
  await press(page, "Review");
  await page.getByLabel("Overlap").selectOption({ label: "Everyone labels 100% unaided" });
  for (const [name, typed] of [
    ["Ann", "12341234"],
    ["Bob", "12341211"],
  ]) {
    await page.getByLabel("Your name").fill(name);
    await keys(page, "Enter");
    await press(page, "Queue");
    await expect(tags(page)).toHaveText(Array(8).fill("unlabelled"));
    await keys(page, ...typed);
    await expect(counts(page)).toContainText("0 left");
    await press(page, "Review");
    if (name === "Ann") {
      await Promise.all([
        page.waitForEvent("load"),
        page.getByLabel("Annotator", { exact: true }).selectOption("A new annotator"),
      ]);
      await press(page, "Review");
    }
  }
  // 6 of 8 agree, and 2 would by chance.
  await expect(page.getByRole("row", { name: /Ann and Bob|Bob and Ann/ }).getByRole("cell")).toHaveText([
    "8",
    "75%",
    "0.67",
    "–",
  ]);
  await expect(cells(page)).toHaveCount(2);
  await expect(page.getByRole("region", { name: "Labels and notes" })).toContainText("double-tap (unaided)");
  await keys(page, "3");
  await expect(tags(page).first()).toHaveClass(/accepted/);
  await settled(page);
  const { table, files } = await exported(page);
  expect(
    table("metadata.csv")
      .slice(5)
      .map((row) => [row.label, row.label_source, row.state]),
  ).toEqual([
    ["pull", "annotators", "labelled"],
    ["double-tap", "review", "accepted"],
    ["", "", "needs review"],
  ]);
  expect(Buffer.from(files["README.md"]).toString()).toContain("The labels are the review's");

  await press(page, "Queue");
  await expect(tags(page).nth(6)).toHaveClass(/accepted/);
  await cells(page).nth(6).click();
  await keys(page, "2");
  await told(page, "The review has settled this clip");
});

test("no label that was shown as saved is lost when the browser is killed", async ({ site }) => {
  const { shown, missing } = await killWhileLabelling(site, unlabelled(25), 2);
  expect([shown >= 2, missing]).toEqual([true, 0]);
});

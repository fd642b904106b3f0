// Nothing is lost without a word: on a reload, in a second tab, at the end of a queue, or with storage full.
import fs from "node:fs";

import { handwave, scratch, simulatedClips, simulatedStream } from "./support/handwave.js";
import { cells, counts, importFolder, keys, saved, tags } from "./support/labeling.js";
import {
  confirm,
  download,
  drop,
  expect,
  exported,
  fileWith,
  go,
  perform,
  press,
  startSimulated,
  test,
  told,
} from "./support/page.js";
import { models, tickOnly, withClips } from "./support/training.js";

const DESK = { viewport: { width: 1440, height: 900 } };
const IMPORTED = ["push", "pull", "double-tap", "wave"];
const fourClips = () => simulatedClips("--people", 1, "--takes", 1);

/** From now on, the page's every write is refused. */
const fillStorage = (page) =>
  page.evaluate(() => {
    IDBObjectStore.prototype.put = IDBObjectStore.prototype.add = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });

test("keys that can do nothing say why, and a list that was used lets go of them", async ({ visit }) => {
  const [page, folder] = [await visit("#label", DESK), fourClips()];
  await importFolder(page, folder);
  await keys(page, "Backspace");
  await expect(tags(page).first()).not.toHaveClass(/\blabelled/);
  await keys(page, "Backspace");
  await told(page, "You have given this no label to take off");
  await keys(page, "End", "1", "2");
  await told(page, "That was the last clip");
  await expect(tags(page).last()).toHaveText("push");

  const state = page.getByRole("combobox", { name: "State" });
  await cells(page).first().click();
  await state.focus();
  await keys(page, "d");
  await expect(state.locator("option:checked")).toHaveText("Any state");
  await state.focus();
  await keys(page, "3");
  await expect(tags(page).first()).toHaveText("double-tap");

  await page.getByRole("combobox", { name: "Label", exact: true }).selectOption({ label: "pull" });
  await press(page, "Labels");
  await page.getByLabel("Name of pull").fill("push");
  await keys(page, "Enter");
  await press(page, "Queue");
  await expect(page.getByRole("combobox", { name: "Label", exact: true }).locator("option:checked")).toHaveText("push");
  await expect(tags(page)).toHaveText(["push", "push"]);
  await page.getByLabel("Import a folder").setInputFiles(folder);
  await told(page, "Imported 0 clips. 4 clips here already.");
  await expect(tags(page)).toHaveText(["push", "push"]);
});

test("a note outlives a reload that follows its last letter, and deleted clips can be restored", async ({ visit }) => {
  const page = await visit("#label", DESK);
  await importFolder(page, fourClips());
  await page.getByLabel("Note", { exact: true }).evaluate((field) => {
    field.value = "just typed";
    field.dispatchEvent(new Event("input", { bubbles: true }));
    location.reload();
  });
  await page.waitForEvent("load");
  await expect(page.getByLabel("Note", { exact: true })).toHaveValue("just typed");

  await cells(page).first().click();
  await keys(page, "Delete", "Home", "Shift+ArrowRight", "Delete");
  await expect(tags(page)).toHaveText(["deleted", "deleted", ...IMPORTED.slice(2)]);
  const audioIn = async (choose) =>
    Object.keys((await exported(page, "Whole study", choose)).files).filter((name) => name.endsWith(".wav")).length;
  expect(await audioIn()).toBe(2);
  expect(await audioIn(() => page.getByLabel("With the audio of deleted recordings").check())).toBe(4);
  await page.getByRole("combobox", { name: "State" }).selectOption("deleted");
  await cells(page).first().click();
  await keys(page, "Control+a", "Shift+B");
  await expect(tags(page)).toHaveText(IMPORTED.slice(0, 2));
});

test("full storage is named, nothing is shown as saved that is not, and erasing makes room", async ({
  visit,
  site,
}) => {
  const [origin, profile] = [new URL(site).origin, scratch()];
  // In a new browser, since one remembers how much room there was at its first write.
  const withRoomFor = (quotaSize) => {
    const before = async (page) =>
      (await page.context().newCDPSession(page)).send("Storage.overrideQuotaForOrigin", { origin, quotaSize });
    return visit("#label", { profile, before });
  };
  let page = await withRoomFor(20 << 20);
  await drop(page, fourClips());
  await expect(cells(page)).toHaveCount(4);
  const tooLong = [fs.readFileSync(simulatedStream("taps", "--takes", 2).file), Buffer.alloc(40 << 20)];
  await drop(page, fileWith("long.wav", Buffer.concat(tooLong)));
  await expect(page.getByRole("alert").first()).toContainText("storage is full");
  await expect(page.getByTestId("saved")).toHaveText("Not saved");
  expect(handwave("convert", await download(page, "Export the study"), `${scratch()}/out`)[0].clips).toBe(4);

  // From here on there is no room for a single label, until one clip's audio has gone.
  const { usage } = await page.evaluate(() => navigator.storage.estimate());
  await page.context().close();
  page = await withRoomFor(usage - 40_000);
  await cells(page).first().click();
  await keys(page, "2");
  await expect(page.getByTestId("saved")).toHaveText("Not saved");
  await expect(cells(page).first()).toHaveClass(/current/);
  await expect(tags(page)).toHaveText(IMPORTED);
  await keys(page, "Delete");
  await confirm(page, "Erase what I deleted", "Erase it for good");
  await expect(counts(page)).toContainText("of 3 clips");
  await cells(page).first().click();
  await keys(page, "4");
  await expect(tags(page).first()).toHaveText("wave");
  await saved(page);
});

test("full storage offers no erasing of a clip whose deletion was undone", async ({ visit }) => {
  const page = await visit("#label", DESK);
  await importFolder(page, fourClips());
  await keys(page, "Delete", "Control+z");
  await told(page, "Undid a change to 1 clip");
  await expect(tags(page)).toHaveText(IMPORTED);
  await saved(page);
  await fillStorage(page);
  await keys(page, "2");
  await expect(page.getByRole("button", { name: "Export the study" })).toBeVisible();
  await expect(page.getByRole("button", { name: "Erase what I deleted" })).toBeHidden();
});

test("Teach keeps each take at once, goes on after a reload, and stops when one cannot be kept", async ({ visit }) => {
  const page = await visit("#teach");
  const answer = async (take) => (await told(page, `Now show “one”, ${take} of 3`), perform(page, "push"));
  await startSimulated(page);
  for (const [at, label] of ["one", "two"].entries()) await page.getByLabel(`Gesture ${at + 1}`).fill(label);
  await press(page, "Show them");
  await answer(1);
  await told(page, "Now show “one”, 2 of 3");
  await go(page, "Label");
  await expect(tags(page)).toHaveText(["one"]);
  await go(page, "Teach");
  await page.reload();
  await startSimulated(page);
  await fillStorage(page);
  await answer(2);
  await told(page, "That take was not kept, so teaching has stopped");
  await expect(page.getByText("among your clips")).toBeHidden();
});

test("Train keeps its picks, takes its run up again after a reload, and no double click deletes", async ({ visit }) => {
  const page = await withClips(visit, simulatedClips("--people", 2, "--takes", 1));
  await page.getByRole("checkbox", { name: "simulated-2" }).uncheck();
  await tickOnly(page, ["teach"]);
  // The worker gets nothing to do before the reload.
  await page.evaluate(() => (Worker.prototype.postMessage = () => {}));
  await press(page, "Train");
  await expect(page.getByRole("button", { name: "Train", exact: true })).toBeDisabled();
  await page.reload();
  await expect(models(page)).toHaveText([/^teach.*4 clips/]);
  await told(page, "4 clips picked");

  await models(page).getByRole("button", { name: "Delete" }).dblclick();
  await press(page, "Cancel");
  await page.reload();
  await expect(models(page)).toHaveCount(1);
});

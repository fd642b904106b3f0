// The Label page, as tests and benchmarks work it.
import { spawnSync } from "node:child_process";

import { launch, regionsIn, scratch, seeded } from "./handwave.js";
import { expect, exported, press, told } from "./page.js";

export const cells = (page) => page.getByRole("listbox", { name: "Clips" }).getByRole("option");
export const tags = (page) => cells(page).locator(".tag");
export const counts = (page) => page.getByTestId("counts");
export const saved = (page) => expect(page.getByTestId("saved")).toHaveText(/^Saved (in this browser|on the server)/);

/** Waits until the machine has looked through the clips, and any new order is there. */
export async function settled(page, timeout = 240_000) {
  await expect(counts(page)).toBeVisible({ timeout });
  await expect(page.getByTestId("assistant")).toBeEmpty({ timeout });
}

export async function importFolder(page, folder, timeout = 240_000) {
  await page.getByLabel("Import a folder").setInputFiles(folder, { timeout });
  await told(page, /Imported \d+ clip/, timeout);
  await expect(cells(page).first()).toBeVisible();
}

export async function addLabels(page, labels) {
  await press(page, "Labels");
  await page.getByLabel("New labels").fill(labels.join("\n"));
  await press(page, "Add");
  await expect(page.getByLabel(`Name of ${labels.at(-1)}`)).toBeVisible();
  await press(page, "Queue");
}

/** Picks from one of the queue's lists, and gives the keys back to the grid. */
export async function choose(page, name, label) {
  await page.getByRole("combobox", { name, exact: true }).selectOption({ label });
  await page.getByRole("listbox", { name: "Clips" }).focus();
  await settled(page);
}

export async function keys(page, ...names) {
  for (const name of names) await page.keyboard.press(name);
}

/** The regions of the simulated recording in the editor, as they are exported. */
export async function trackOf(page) {
  await saved(page);
  const { files } = await exported(page, "Audacity");
  await page.getByRole("application").focus();
  return regionsIn(Buffer.from(files["simulated-1.txt"]).toString());
}

/** Kills the browser again and again while it labels. Returns how many labels were shown as saved, and how many of those are missing. */
export async function killWhileLabelling(url, folder, kills) {
  const [profile, random, shown, missing] = [scratch(), seeded(3), new Map(), new Set()];
  for (let round = 0; round <= kills; round++) {
    const context = await launch({ profile });
    const page = await context.newPage();
    await page.goto(`${url}#label`);
    if (round === 0) {
      await importFolder(page, folder);
      await addLabels(page, [..."123456789"]);
    } else {
      const { table } = await exported(page, "Data set", () => page.getByLabel("With the audio").uncheck());
      const stored = new Map(
        table("labels.csv")
          .filter((row) => row.layer === "annotator")
          .map((row) => [row.clip, row.label]),
      );
      shown.forEach((label, clip) => stored.get(clip) === label || missing.add(clip));
    }
    if (round === kills) return (await context.close(), { shown: shown.size, missing: missing.size });

    await page.getByRole("combobox", { name: "State" }).selectOption("unlabelled");
    await expect(tags(page).first()).not.toHaveClass(/\blabelled/);
    await page.getByRole("listbox").focus();
    page.on(
      "console",
      (message) => message.text().startsWith("saved ") && shown.set(...message.text().split(" ").slice(1)),
    );
    await page.evaluate(() => {
      const tell = (tag) =>
        (tag.dataset.told ??= console.log(`saved ${tag.parentElement.id.slice(5)} ${tag.textContent}`) ?? "");
      new MutationObserver(() => document.querySelectorAll(".cell .tag.labelled").forEach(tell)).observe(
        document.body,
        { subtree: true, attributeFilter: ["class"] },
      );
    });
    const before = shown.size;
    const typing = (async () => {
      for (let typed = 0; ; typed++) {
        // Further ahead of the disk, the clips that it is saving would have scrolled out of sight.
        while (typed - (shown.size - before) > 8) await page.evaluate(() => {});
        await page.keyboard.press(`${1 + Math.floor(9 * random())}`, { delay: 40 * random() });
      }
    })().catch(() => {});
    await expect
      .poll(() => shown.size, { intervals: [20], timeout: 240_000 })
      .toBeGreaterThan(before + Math.floor(15 * random()));
    spawnSync("pkill", ["-KILL", "-f", profile]);
    await typing;
    await context.close().catch(() => {});
  }
}

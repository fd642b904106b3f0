// Training, evaluating and keeping models in the page.
import fs from "node:fs";

import { handwave, simulatedClips } from "./support/handwave.js";
import { download, expect, fileWith, logItems, press, startSimulated, test } from "./support/page.js";
import { models, tickOnly, withClips } from "./support/training.js";

const report = (page) => page.frameLocator("iframe[title=Report]");

test("a network trains with live losses, can be cancelled, and is exported, imported, compared and used", async ({
  visit,
}) => {
  const page = await withClips(visit, simulatedClips("--set", "taps", "--people", 3, "--takes", 2));
  await expect(page.getByRole("checkbox", { name: /^mel-cnn A/ })).toBeChecked();
  await press(page, "Train");
  await expect(page.getByRole("region", { name: "Progress" })).toContainText(/\d:\d\d left.*Loss \d/);
  const workers = page.workers().length;
  await press(page, "Cancel");
  await expect.poll(() => page.workers().length).toBe(workers - 1);
  await expect(models(page)).toHaveCount(0);

  await page.getByRole("checkbox", { name: "simulated-3" }).uncheck();
  await expect(page.getByText("16 clips picked")).toBeVisible();
  await tickOnly(page, ["teach", "mlp-frequency"]);
  await press(page, "Train");
  await expect(models(page)).toHaveText([/^mlp-frequency.*16 clips/, /^teach/]);

  await models(page).last().getByRole("button", { name: "Delete" }).click();
  await press(page, "Delete for good");
  await expect(models(page)).toHaveCount(1);
  const file = await download(page, "Export");
  expect(handwave("inspect", "--model", file)[0].recipe.name).toBe("mlp-frequency");
  await page.getByLabel("Import", { exact: true }).setInputFiles([file, fileWith("bent.safetensors", "bent")]);
  await expect(page.getByRole("alert")).toContainText("bent.safetensors: this is not a model file");
  await press(page, "Dismiss");
  await expect(models(page)).toHaveText([/^mlp-frequency/, /^mlp-frequency 2/]);

  await press(page, "Compare on the picked clips");
  await expect(report(page).getByText("A recording is on both sides: mlp-frequency learnt from 16")).toBeVisible();
  await expect(report(page).getByRole("heading", { level: 2 })).toHaveText(["1. mlp-frequency", "2. mlp-frequency 2"]);

  await models(page).first().getByRole("link", { name: "Use on Live" }).click();
  await expect(page.getByRole("columnheader")).toHaveText(["MLP"]);
  await page.getByLabel("Sensitivity").fill("1");
  await startSimulated(page);
  await press(page, "Nail tap");
  await expect(logItems(page)).toHaveCount(1);
});

test("the page's report has the command line's figures, and its cells open their clips", async ({ visit }) => {
  const folder = simulatedClips("--people", 3, "--takes", 2);
  const page = await withClips(visit, folder);
  await tickOnly(page, ["teach", "dsw"]);
  await press(page, "Evaluate");
  const native = handwave("evaluate", folder, "--recipe", "teach", "--recipe", "dsw");
  for (const { recipe, accuracy } of native) {
    await expect(report(page).getByRole("row", { name: recipe })).toContainText(`${(100 * accuracy).toFixed(1)}%`);
  }
  await expect(report(page).getByText("24 of the 24 clips are simulated.")).toBeVisible();
  await report(page)
    .getByRole("link", { name: /of push answered as push/ })
    .first()
    .click();
  await expect(report(page).getByRole("heading", { name: "push, answered as push" })).toBeVisible();
  await expect(report(page).getByRole("img", { name: "Picture of the clip" }).first()).toBeVisible();

  const [table] = await Promise.all([
    page.waitForEvent("download"),
    report(page)
      .getByRole("link", { name: /as CSV/ })
      .click(),
  ]);
  expect(
    fs
      .readFileSync(await table.path(), "utf8")
      .trim()
      .split("\n"),
  ).toHaveLength(49);
  expect(fs.readFileSync(await download(page, "Save as HTML"), "utf8")).not.toMatch(/(src|href)="(?!data:|#)/);
});

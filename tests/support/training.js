// The Train page.
import { told } from "./page.js";

export const models = (page) => page.getByRole("region", { name: "Your models" }).getByRole("listitem");

/** Imports a folder, and opens the Train page. */
export async function withClips(visit, folder, options) {
  const page = await visit("#label", options);
  await page.getByLabel("Import a folder").setInputFiles(folder);
  await told(page, /Imported \d+ clips/);
  await page.getByRole("link", { name: "Train" }).click();
  return page;
}

/** Chooses these recipes. */
export async function tickOnly(page, names) {
  const recipes = page.getByRole("region", { name: "Recipes" });
  for (const box of await recipes.getByRole("checkbox").all()) {
    await box.setChecked(names.includes(await box.evaluate((input) => input.nextElementSibling.textContent)));
  }
}

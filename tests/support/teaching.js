// The Teach page, as its user works it.
import { expect, perform, press } from "./page.js";

/** Answers every prompt with the gesture that `acts` gives for its label: by the room's hand, or else the page's own. */
export async function show(page, acts) {
  const takes = page.getByRole("region", { name: "Takes" });
  for (const [label, act] of Object.entries(acts)) {
    for (const take of [1, 2, 3]) {
      await page.waitForFunction(
        (text) => document.body.textContent.includes(text),
        `Now show “${label}”, ${take} of 3`,
      );
      await ((page.room ?? page.loop)?.perform(act) ?? perform(page, act));
    }
  }
  await expect(takes).toBeHidden();
}

export async function teach(page, acts) {
  for (const [at, label] of Object.keys(acts).entries()) await page.getByLabel(`Gesture ${at + 1}`).fill(label);
  await press(page, "Show them");
  await show(page, acts);
}

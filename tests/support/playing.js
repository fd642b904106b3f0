// The game, as tests and benchmarks work it.
import { expect, press } from "./page.js";
import { heardUntil } from "./stream.js";

/** From 0 at the roof to 100 at the floor. */
export const depth = (page) => page.locator(".bat").evaluate((bat) => bat.transform.baseVal[0].matrix.f);

export async function startGame(page) {
  await press(page, "Simulated hand");
  await press(page, "Start");
  await expect(page.locator(".pad")).toBeVisible();
  await heardUntil(page, 1.5);
}

// The game, as tests and benchmarks work it.
import { expect, press } from "./page.js";

/** From 0 at the roof to 100 at the floor. */
export const depth = (page) => page.locator(".bat").evaluate((bat) => bat.transform.baseVal[0].matrix.f);

export async function startGame(page) {
  await press(page, "Simulated hand");
  await press(page, "Start");
  await expect(page.locator(".pad")).toBeVisible();
  await page.waitForTimeout(1500);
}

/** For each of some moves of the simulated hand: the milliseconds from its start until the bat is drawn elsewhere. */
export function responsesMs(page, moves) {
  return page.evaluate(async (moves) => {
    const [bat, times] = [document.querySelector(".bat"), []];
    const depth = () => bat.transform.baseVal[0].matrix.f;
    for (let move = 0; move < moves; move++) {
      await new Promise((done) => setTimeout(done, 600 + ((move * 7) % 17)));
      const [before, began] = [depth(), performance.now()];
      dispatchEvent(new KeyboardEvent("keydown", { key: move % 2 ? "ArrowDown" : "ArrowUp" }));
      await new Promise((done) => {
        const watch = new MutationObserver(
          () => (before - depth()) * (move % 2 ? -1 : 1) > 0.5 && done(watch.disconnect()),
        );
        watch.observe(bat, { attributes: true });
      });
      times.push(performance.now() - began);
    }
    return times;
  }, moves);
}

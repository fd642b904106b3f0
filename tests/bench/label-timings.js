// How quickly the Label page answers.
import { setTimeout } from "node:timers/promises";

import { drop } from "../support/page.js";

/** Presses keys at a quick annotator's pace, and returns for each how many ms later the next clip was on screen. */
export async function timeKeys(page, count, pauseMs = 120) {
  await page.evaluate(() => {
    window.drawn = () => document.querySelector(".detail canvas").dataset.drawn;
    window.timing ??= !addEventListener(
      "keydown",
      (event) => {
        const before = window.drawn();
        window.took = new Promise((done) => {
          // A task after an animation frame runs once that frame has been painted.
          const look = () =>
            window.drawn() && window.drawn() !== before
              ? setTimeout(() => done(performance.now() - event.timeStamp))
              : requestAnimationFrame(look);
          requestAnimationFrame(look);
        });
      },
      { capture: true },
    );
  });
  const times = [];
  for (let key = 0; key < count; key++) {
    await page.keyboard.press(`${1 + (key % 3)}`);
    times.push(await page.evaluate(() => window.took));
    await setTimeout(pauseMs);
  }
  return times;
}

/** Drops a long recording, and says how soon its spectrogram had pixels and whether the import was still under way. */
export async function timeFirstPicture(page, file) {
  await page.evaluate(() => {
    const isDrawn = (canvas) => canvas?.height > 1 && canvas.getContext("2d").getImageData(10, 10, 1, 1).data[3] > 0;
    window.first = new Promise((done) =>
      addEventListener("drop", async ({ timeStamp }) => {
        while (!isDrawn(document.querySelector("[aria-label='Magnitude spectrogram']")))
          await new Promise(requestAnimationFrame);
        done({ ms: performance.now() - timeStamp, isImporting: document.body.textContent.includes("Importing") });
      }),
    );
  });
  await drop(page, file);
  return page.evaluate(() => window.first);
}

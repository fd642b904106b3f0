// An hour of the Live page in a closed loop, with mishaps along the way, for docs/pages.md.
import { setTimeout } from "node:timers/promises";

import { launch, pageMemory, serve } from "../support/handwave.js";
import { startLoop } from "../support/loop.js";
import { expect, logItems, setHidden } from "../support/page.js";
import { figure } from "./figures.js";

const MINUTES = Number(process.env.MINUTES ?? 60);
const GESTURES = ["push", "wave", "pull", "double-tap"];
const PAUSE_MS = 4000;
const SILENT_DBFS = -150;

const [server, loop] = [await serve(), await startLoop({ room: ["--drift-ppm", 50] })];
const browser = await launch({ args: ["--use-fake-ui-for-media-stream"], env: loop.env });
const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
const restart = page.getByRole("button", { name: /^(Start|Try again)$/ }).first();

/** Each gives what undoes it, if anything. */
const MISHAPS = {
  async "the microphone is unplugged"() {
    // Without its source, PulseAudio would move the stream to another one. So the source stays, and delivers nothing.
    loop.pactl("suspend-source", "mic", "1");
    return () => loop.pactl("suspend-source", "mic", "0");
  },
  async "the tab is hidden"() {
    await setHidden(page, true);
    return () => setHidden(page, false);
  },
  async "the worker crashes"() {
    await page.workers()[0].evaluate(() => reportError(new WebAssembly.RuntimeError("unreachable")));
  },
};

async function listen() {
  await expect(async () => {
    if (await restart.isVisible()) await restart.click();
    await setTimeout(6000);
    await expect(page.getByRole("button", { name: "Tone on" })).toBeVisible({ timeout: 1 });
  }).toPass({ timeout: 120_000 });
}

/** Whether the page gives this gesture its name. */
async function isHeard(gesture) {
  const before = await logItems(page).count();
  await loop.perform(gesture);
  await setTimeout(PAUSE_MS);
  const last = await logItems(page).last().allInnerTexts();
  return (await logItems(page).count()) === before + 1 && last[0].startsWith(`${gesture} `);
}

try {
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(server.url);
  await listen();
  const [memory, began, mishaps] = [await pageMemory(browser), performance.now(), Object.entries(MISHAPS)];
  const share = () => (performance.now() - began) / (60_000 * MINUTES);
  // The least of each twelfth, since garbage comes and goes.
  const [least, heard] = [Array(12).fill(Infinity), []];
  let [survived, stops] = [0, 0];
  while (share() < 1) {
    const part = Math.floor(12 * share());
    least[part] = Math.min(least[part], memory());
    if (survived < 2 * mishaps.length && part > survived + 2) {
      const [name, happen] = mishaps[survived++ % mishaps.length];
      const undo = await happen();
      await expect
        .poll(() => loop.state().dbfs, { message: `${name}: the tone stops`, timeout: 15_000 })
        .toBeLessThan(SILENT_DBFS);
      await expect(restart, `${name}: the page offers to go on`).toBeVisible();
      await undo?.();
      await listen();
    } else if (await restart.isVisible()) {
      stops++;
      await listen();
    }
    heard.push(await isHeard(GESTURES[heard.length % GESTURES.length]));
  }

  figure("mishaps after which it fell silent and then listened again", survived, { atLeast: 6 });
  figure("other stops", stops, { atMost: 0 });
  figure("uncaught errors", errors.length, { atMost: 0 });
  figure("simulated gestures made", heard.length);
  figure("of them named, once and rightly, %", (100 * heard.filter(Boolean).length) / heard.length);
  figure("the page's memory in the second twelfth, MB", least[1]);
  figure("its growth from then to the last, MB", least.findLast(Number.isFinite) - least[1], { atMost: 20 });
} finally {
  await browser.close();
  loop.stop();
  server.stop();
}

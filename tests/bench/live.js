// Ten minutes of the Live page in a closed loop, for docs/pages.md.
import { setTimeout } from "node:timers/promises";

import { launch, pageMemory, serve } from "../support/handwave.js";
import { startLoop } from "../support/loop.js";
import { figure } from "./figures.js";

const MINUTES = 10;
const GESTURES = Array(50).fill(["push", "wave", "pull", "double-tap"]).flat();

const [server, loop] = [await serve(), await startLoop({ room: ["--gestures", GESTURES.join(), "--drift-ppm", 50] })];
const browser = await launch({ args: ["--use-fake-ui-for-media-stream"], env: loop.env });
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(server.url);
  await page.getByRole("button", { name: "Start" }).click();
  await page.getByRole("log").getByRole("listitem").first().waitFor();
  await page.evaluate(() => {
    window.long = [];
    new PerformanceObserver((list) => window.long.push(...list.getEntries())).observe({ type: "longtask" });
  });

  const memory = await pageMemory(browser);
  // The least of each minute, since garbage comes and goes.
  const least = Array(MINUTES).fill(Infinity);
  for (let second = 0; second < 60 * MINUTES; second++) {
    await setTimeout(1000);
    const minute = Math.floor(second / 60);
    least[minute] = Math.min(least[minute], memory());
  }

  const longTasks = await page.evaluate(() => window.long.length);
  const text = await page.getByRole("main").textContent();
  if (!text.includes("Listening with")) throw new Error("the page stopped listening");
  figure("gaps in the audio", Number(text.match(/Audio lost: (\d+)/)[1]), { atMost: 0 });
  figure("main-thread tasks over 50 ms", longTasks, { atMost: 0 });
  figure("the page's memory in the third minute, MB", least[2]);
  figure("its growth from then to the tenth, MB", least.at(-1) - least[2], { atMost: 10 });
  const heard = (await page.getByRole("log").getByRole("listitem").allInnerTexts()).map((item) => item.split(" ")[0]);
  figure("gestures logged", heard.length);
  figure(
    "of them out of turn",
    heard.filter((label, at) => at > 0 && label !== GESTURES[GESTURES.indexOf(heard[at - 1]) + 1]).length,
  );
} finally {
  await browser.close();
  loop.stop();
  server.stop();
}

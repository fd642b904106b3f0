// The figures of docs/classroom.md.
import { joinInBrowser, simulatedPupils, startClass } from "../support/classroom.js";
import { launch, serve } from "../support/handwave.js";
import { startLoop } from "../support/loop.js";
import { expect, press } from "../support/page.js";
import { startGame } from "../support/playing.js";
import { watchStream } from "../support/stream.js";
import { PHONE } from "../support/studies.js";
import { teach } from "../support/teaching.js";
import { figure, median, quantile, run } from "./figures.js";
import { clashes, scriptedPupil, watchSpeaker } from "./turns.js";

const secsSince = (began) => (performance.now() - began) / 1000;
const logs = (page, label) =>
  page.waitForFunction((label) => document.querySelector("[role=log] b")?.textContent === label, label);

/** `use` gets a server, and a function that starts a browser with a blank page. */
async function withBrowsers(use) {
  const server = await serve();
  const cleanUps = [server.stop];
  const open = async ({ inLoop, ...options } = {}) => {
    const loop = inLoop && (await startLoop());
    const browser = await launch({ args: ["--use-fake-ui-for-media-stream"], env: loop?.env });
    cleanUps.push(() => browser.close().then(loop?.stop));
    const page = await browser.newPage(options);
    await watchStream(page);
    return Object.assign(page, { loop });
  };
  await use(server, open).finally(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));
}

/** For each of some moves of the simulated hand: the milliseconds from its start until the bat is drawn elsewhere. */
function responsesMs(page, moves) {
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

await run({
  first: () =>
    withBrowsers(async (server, open) => {
      const page = await open({ inLoop: true });
      const began = performance.now();
      await page.goto(server.url);
      await press(page, "Start");
      await page.waitForFunction(() => document.body.textContent.includes("Move your hand"));
      // A person's time to read that.
      await page.waitForTimeout(1000);
      await page.loop.perform("push");
      await logs(page, "push");
      figure(
        "from opening the address to a recognised gesture, with one click and the permission, s",
        secsSince(began),
        { atMost: 10 },
      );
    }),

  teach: () =>
    withBrowsers(async (server, open) => {
      const page = await open({ inLoop: true });
      await page.goto(`${server.url}#teach`);
      const began = performance.now();
      await teach(page, { go: "push", knock: "double-tap", hello: "wave" });
      await page.getByText("It knows 9 examples").waitFor();
      await page.waitForTimeout(1000);
      await page.loop.perform("double-tap");
      await logs(page, "knock");
      figure("teaching three gestures until the first is recognised, sound check included, s", secsSince(began), {
        atMost: 60,
      });
    }),

  game: () =>
    withBrowsers(async (server, open) => {
      const page = await open();
      await page.goto(`${server.url}#play`);
      await startGame(page);
      const times = await responsesMs(page, 40);
      figure("from the simulated hand's start to the bat's, median, ms", median(times), { atMost: 60 });
      figure("95th percentile, ms", quantile(times, 0.95));
    }),

  class: () =>
    withBrowsers(async (server, open) => {
      const [teacher, scripts, sounded] = [
        await open({ viewport: { width: 1440, height: 900 } }),
        simulatedPupils(27, 3),
        [],
      ];
      await teacher.goto(server.adminLink);
      const { link, invitation } = await startClass(teacher, server);
      const phones = [];
      while (phones.length < 3) phones.push(await open({ inLoop: true, viewport: PHONE }));
      const [began, unwatch] = [performance.now(), phones.map((phone) => watchSpeaker(phone, sounded))];
      const inBrowser = async (phone) => {
        await phone.goto(link);
        await joinInBrowser(phone);
        await phone.getByText("Everything has arrived").waitFor({ timeout: 900_000 });
      };
      await Promise.all([
        ...phones.map(inBrowser),
        ...scripts.map((takes) => scriptedPupil(invitation, takes, sounded)),
      ]);
      unwatch.forEach((stop) => stop());
      figure("30 pupils, three of them in browsers, give twelve takes each, minutes", secsSince(began) / 60, {
        atMost: 10,
      });
      figure("turns that sounded together on one carrier", clashes(sounded).length, { atMost: 0 });
      await expect(teacher.getByText("30 phones · 360 takes")).toBeVisible();
      const clicked = performance.now();
      await press(teacher, "Train on the class");
      await Promise.all(
        phones.map((phone) => phone.getByRole("link", { name: "Try the class's model" }).waitFor({ timeout: 300_000 })),
      );
      figure("from the click until the model is on offer on each browser, s", secsSince(clicked));
      figure(
        "right on simulated pupils that it had not seen, %",
        parseFloat(await teacher.getByTestId("accuracy").textContent()),
      );
    }),
});

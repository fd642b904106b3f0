// Cutting a long recording into regions.
import { hits, simulatedStream } from "./support/handwave.js";
import { addLabels, keys, saved, trackOf } from "./support/labeling.js";
import { drop, expect, press, test, told } from "./support/page.js";

const chosen = (page) => page.getByTestId("region");

/** A recording of over a minute opens in the editor, on its first 20 s. `x` gives the pixel of a time there. */
async function opened(visit, options) {
  const { file, regions } = simulatedStream("gestures", "--takes", 6, "--clean");
  const page = await visit("#label", { viewport: { width: 1440, height: 900 }, ...options });
  await addLabels(page, ["one"]);
  await drop(page, file);
  await expect(page.getByRole("button", { name: "Cut into regions" })).toBeEnabled();
  const area = await page.getByRole("application").boundingBox();
  return { page, regions, x: (secs) => area.x + (secs / 20) * area.width, y: area.y + area.height / 2 };
}

const near = (start, end, label = "") => ({ start: expect.closeTo(start, 1), end: expect.closeTo(end, 1), label });

test("regions are drawn, moved, resized, split, merged and nudged, and the view holds still", async ({ visit }) => {
  const { page, x, y } = await opened(visit);
  const drag = async (from, to) => {
    await page.mouse.move(x(from), y);
    await page.mouse.down();
    await page.mouse.move(x(to), y, { steps: 4 });
    await page.mouse.up();
    await saved(page);
  };
  const axis = await page.locator(".axis.time").innerText();
  await drag(6, 2);
  await expect(chosen(page)).toHaveText(/^(2\.0|1\.9)\d+ to (6\.0|5\.9)\d+ s/);
  await drag(4, 5);
  await drag(7, 9);
  await page.mouse.click(x(5), y);
  await keys(page, "Shift+S");
  await expect(page.locator(".region")).toHaveCount(2);
  await keys(page, "1");
  expect(await trackOf(page)).toEqual([near(3, 5, "one"), near(5, 9)]);
  await keys(page, ...".".repeat(10), ...">".repeat(20), "ArrowUp", "Shift+M");
  expect(await trackOf(page)).toEqual([near(3, 9.3, "one")]);
  await page.mouse.click(x(12), y);
  await keys(page, "Shift+A");
  await expect(chosen(page)).toBeVisible();
  await keys(page, "Shift+ArrowRight", "]", "Control+z", "Control+Shift+Z");
  expect(await trackOf(page)).toEqual([near(3, 9.3, "one"), near(12, 14)]);
  expect(await page.locator(".axis.time").innerText()).toBe(axis);

  await page.getByLabel("Speed").selectOption("Half speed");
  await page.getByLabel("Loop").check();
  await press(page, "Play");
  const playing = (audio) => [audio.currentTime > 0.1, audio.playbackRate, audio.loop, Math.round(10 * audio.duration)];
  await expect.poll(() => page.locator("audio").evaluate(playing)).toEqual([true, 0.5, true, 22]);
});

test("the machine proposes a region for each gesture, and the picture shows it at that time", async ({ visit }) => {
  const { page, regions } = await opened(visit);
  await press(page, "Cut into regions");
  await told(page, /Proposed \d+ regions/);
  const proposed = await trackOf(page);
  expect(
    hits(
      regions.map((region) => ({ ...region, label: "" })),
      proposed,
    ),
  ).toHaveLength(regions.length);
  const light = (canvas, secs) => {
    const pixels = canvas
      .getContext("2d")
      .getImageData(Math.floor((secs / 20) * canvas.width), 0, 8, canvas.height).data;
    return pixels.reduce((sum, value, at) => sum + (at % 4 === 0 ? value : 0), 0);
  };
  const picture = page.getByRole("img", { name: "Magnitude spectrogram" });
  const { start, end } = regions[1];
  expect(await picture.evaluate(light, (start + end) / 2)).toBeGreaterThan(
    1.5 * (await picture.evaluate(light, start - 0.4)),
  );
});

test("a finger draws a region, and two fingers zoom", async ({ visit }) => {
  const { page, x, y } = await opened(visit, { hasTouch: true });
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...secs) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: secs.map((at, id) => ({ x: x(at), y, id })) });
  for (const step of [["touchStart", 3], ["touchMove", 4], ["touchMove", 5], ["touchEnd"]]) await touch(...step);
  await expect(chosen(page)).not.toBeEmpty();
  for (const step of [["touchStart", 8, 12], ["touchMove", 7, 13], ["touchMove", 5, 15], ["touchEnd"]])
    await touch(...step);
  await expect(page.locator(".axis.time span").first()).toHaveText(/^0:0[67]/);
  expect(await trackOf(page)).toEqual([near(3, 5)]);
});

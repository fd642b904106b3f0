// The lessons and the presenter's tools, with the simulated hand.
import fs from "node:fs";

import { download, expect, logItems, perform, press, startSimulated, test } from "./support/page.js";
import { hear } from "./support/stream.js";
import { show } from "./support/teaching.js";

const exhibit = (page) => page.getByRole("region", { name: "Exhibit" });
const numberIn = async (locator, pattern) => Number((await locator.textContent()).match(pattern)[1]);
const pixels = (canvas) => canvas.evaluate((it) => it.toDataURL());

async function open(visit, slug) {
  const page = await visit(`#lessons/${slug}`, { viewport: { width: 1440, height: 900 } });
  await startSimulated(page);
  return page;
}

test("Doppler: the echo is heard, a frozen push is read and saved, and the question is marked", async ({ visit }) => {
  const page = await open(visit, "doppler");
  await perform(page, "push");
  await press(page, "▶ Hear your last move");
  await expect.poll(() => page.locator("audio").evaluate((it) => it.duration)).toBeGreaterThan(0.5);
  await press(page, "Freeze");
  const readings = page.getByRole("region", { name: "Readings" });
  const [secs, hz, mps, mm] = (await readings.getByRole("definition").allTextContents()).map(parseFloat);
  expect(mps).toBeGreaterThan(0.15);
  expect(hz / mps / ((2 * 19_000) / 343)).toBeCloseTo(1, 1);
  await page.getByLabel("Distance by your ruler").fill(`${mm / 10}`.replace(".", ","));
  expect(await numberIn(readings, /mean speed was ([\d.]+)/)).toBeCloseTo(mps, 1);
  const rows = fs
    .readFileSync(await download(page, "Save as CSV"), "utf8")
    .trim()
    .split("\n");
  expect(rows[0]).toBe("time_s,shift_hz,speed_m_per_s,distance_mm,phase_turns");
  expect(rows.length - 1).toBe(Math.round(100 * secs));
  expect(Math.abs(rows.at(-1).split(",")[3] - mm)).toBeLessThan(3);

  await press(page, "It halves");
  await expect(page.getByText("Not quite")).toBeVisible();
  await press(page, "It doubles");
  await expect(page.getByText("Yes. The shift is in proportion")).toBeVisible();
  await press(page, "Open on phones");
  await expect(page.getByLabel("Address")).toHaveValue(page.url());
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
});

test("the ruler follows the hand, and its turns give the speed of sound", async ({ visit }) => {
  const page = await open(visit, "ruler");
  const ruler = page.getByRole("region", { name: "Ruler" });
  await press(page, "Zero");
  // Each press moves the simulated hand 4.4 cm.
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("ArrowUp");
  await hear(page, 1);
  await page.getByLabel("Distance by your ruler").fill("13.2");
  expect(Math.abs((await numberIn(ruler, /\+(\d+) mm/)) / 132 - 1)).toBeLessThan(0.2);
  expect(Math.abs((await numberIn(ruler, /gives (\d+) m\/s/)) / 343 - 1)).toBeLessThan(0.25);
});

test("the window, the networks, the warping paths and the Mel scale are drawn from the last gestures", async ({
  visit,
}) => {
  const page = await open(visit, "spectrogram");
  const visitLesson = (slug) => page.evaluate((slug) => (location.hash = `#lessons/${slug}`), slug);
  await perform(page, "wave");
  const short = await pixels(exhibit(page).getByRole("img", { name: "8 ms" }));
  await page.getByRole("slider", { name: "Window" }).press("End");
  expect(await pixels(exhibit(page).getByRole("img", { name: "600 ms" }))).not.toBe(short);

  await visitLesson("network");
  await perform(page, "double-tap");
  await expect(exhibit(page).locator("b")).toHaveText([/^Mag says “double-tap”/, /^Phase says “double-tap”/]);

  await visitLesson("warping");
  await press(page, "Stop");
  await startSimulated(page);
  await perform(page, "wave");
  await expect(page.locator(".gesture")).toHaveText("wave");
  await press(page, "Slow");
  await perform(page, "wave");
  await expect(async () => {
    const [fast, slow] = (await exhibit(page).textContent()).match(/(\d+) frames.*?second's (\d+)/).slice(1);
    expect(slow / fast).toBeGreaterThan(1.4);
  }).toPass();
  for (const line of await exhibit(page).locator("polyline").all())
    expect(await line.evaluate((it) => it.points.length)).toBeGreaterThan(15);

  await visitLesson("taps");
  const pitches = [];
  for (const tap of ["Knuckle", "Nail tip tap"]) {
    await page.getByRole("button", { name: tap, exact: true }).waitFor();
    await hear(page, 1.5);
    await perform(page, tap);
    await expect.poll(() => numberIn(exhibit(page), /pitch is (\d+)/).catch(() => pitches[0])).not.toBe(pitches[0]);
    pitches.push(await numberIn(exhibit(page), /pitch is (\d+)/));
  }
  expect(pitches[1]).toBeGreaterThan(pitches[0]);
});

test("a pupil teaches their phone and keeps score, and simulated people do worse on each other's", async ({
  visit,
}) => {
  const page = await open(visit, "neighbour");
  await press(page, "Teach it three gestures");
  await show(page, { one: "push", two: "double-tap", three: "wave" });
  await expect(page.getByText("Now show “one”")).toBeVisible();
  await hear(page, 2);
  await perform(page, "push");
  await expect(page.getByRole("button", { name: "Me: 1 of 1" })).toBeVisible();
  await press(page, "My neighbour: 0 of 0");
  await perform(page, "wave");
  await expect(page.getByRole("button", { name: "My neighbour: 0 of 1" })).toBeVisible();
  await press(page, "Stop");
  await press(page, "Try simulated people");
  await expect(exhibit(page)).toContainText("Simulated:");
  expect(await numberIn(exhibit(page), /(\d+)% right for its teacher/)).toBeGreaterThan(
    await numberIn(exhibit(page), /(\d+)% for others/),
  );
});

test("the guide prints on one page, and the worksheet on two", async ({ visit }) => {
  const page = await visit();
  for (const [sheet, pages] of Object.entries({ guide: 1, worksheet: 2 })) {
    await page.goto(new URL(`#lessons/${sheet}`, page.url()).href);
    await expect(page.getByRole("button", { name: "Print" })).toBeVisible();
    for (const format of ["A4", "Letter"]) {
      const pdf = await page.pdf({ format, margin: { top: "12mm", bottom: "12mm", left: "12mm", right: "12mm" } });
      expect(pdf.toString("latin1").match(/\/Type \/Page\b/g)).toHaveLength(pages);
    }
  }
});

test("a presenter fills the screen, freezes, rewinds and saves the picture", async ({ visit }) => {
  const page = await visit("", { viewport: { width: 1920, height: 1080 } });
  await startSimulated(page);
  await perform(page, "push");
  await expect(logItems(page)).toHaveCount(1);
  const typeSize = () => page.evaluate(() => parseFloat(getComputedStyle(document.documentElement).fontSize));
  const usual = await typeSize();
  await press(page, "Present");
  await expect.poll(() => page.evaluate(() => Boolean(document.fullscreenElement))).toBe(true);
  expect(await typeSize()).toBeGreaterThan(1.3 * usual);
  // Until the push has left the picture.
  await hear(page, 7);
  await press(page, "Freeze");
  const picture = page.getByRole("img", { name: "Magnitude spectrogram" });
  const bright = () =>
    picture.evaluate(
      (it) =>
        it
          .getContext("2d")
          .getImageData(0, 0, it.width, 28)
          .data.filter((value, at) => at % 4 === 0 && value > 150).length,
    );
  await hear(page, 0.2);
  const frozen = await pixels(picture);
  await hear(page, 0.3);
  expect(await pixels(picture)).toBe(frozen);
  expect(await bright()).toBe(0);
  await page.getByLabel("Rewind").press("Home");
  await expect.poll(bright).toBeGreaterThan(20);
  const png = fs.readFileSync(await download(page, "Save as PNG"));
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16) > 2000, png.length > 100_000]).toEqual([
    "PNG",
    true,
    true,
  ]);
  await page.evaluate(() => document.exitFullscreen());
  await expect(page.getByRole("button", { name: "Start", exact: true })).toBeVisible();
  expect(await typeSize()).toBe(usual);
});

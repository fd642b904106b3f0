// The page's own tone, through a real sound server and a simulated room, back into the page.
import { beginningOf, regionsOf, rejectionDb } from "./support/handwave.js";
import { expect, exported, go, logged, press, setHidden, real, status, test } from "./support/page.js";

const GESTURES = ["push", "wave", "pull", "double-tap"];
const SILENT_DBFS = -150;

const done = (page) => expect.poll(() => page.loop.state().done, { timeout: 100_000 }).toBe(true);

/** Measures in the page how long after the microphone opened the verdict was shown. */
function timeTheCheck(page) {
  return page.addInitScript(() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wanted) => {
      const stream = await open(wanted);
      const opened = performance.now();
      new MutationObserver(() => {
        if (/Listening with|Try again/.test(document.body.textContent)) window.checkMs ??= performance.now() - opened;
      }).observe(document.body, { subtree: true, childList: true, characterData: true });
      return stream;
    };
  });
}

for (const [name, loop, kHz] of [
  ["a flat loop", {}, 20],
  // In this noise 19 kHz can reach 47 dB and 20 kHz only 43, so each is 2 dB clear of the 45 that is wanted.
  ["a lossy loop", { lossy: true, room: ["--noise", 4.8e-4] }, 19],
  ["100 ppm of drift", { room: ["--drift-ppm", 100] }, 20],
  ["two channels in opposite phase", { room: ["--opposite"] }, 20],
  ["a neighbour on the highest carrier", { room: ["--neighbour-hz", 20000] }, 19],
]) {
  test(`one right event for each gesture, with ${name}`, async ({ visit }) => {
    const room = ["--gestures", GESTURES.join(), ...(loop.room ?? [])];
    const page = await visit("", { loop: { ...loop, room }, before: timeTheCheck });
    await press(page, "Start");
    await expect(status(page)).toContainText(`Listening with a ${kHz} kHz tone`);
    expect(await page.evaluate(() => window.checkMs)).toBeLessThan(3000);
    await done(page);
    expect(await logged(page)).toEqual(GESTURES);
    expect(page.loop.state().hz).toBe(kHz * 1000);
    expect(page.loop.loudestDbfs()).toBeLessThanOrEqual(-11.9);
  });
}

test("a real stream's baseband as the room has four in five of its digits named", async ({ visit }) => {
  const stream = real("digit-streams/p7_out.wav");
  const regions = regionsOf(stream).slice(0, 10);
  const room = ["--recording", beginningOf(stream, regions.at(-1).end + 1)];
  const page = await visit("?model=digits", { loop: { room } });
  await press(page, "Start");
  await done(page);
  const heard = await logged(page);
  // In order, allowing for digits that were missed or added.
  let named = Array(heard.length + 1).fill(0);
  for (const { label } of regions) {
    named = heard.reduce((row, it, at) => [...row, Math.max(row[at], named[at + 1], named[at] + (it === label))], [0]);
  }
  expect(named.at(-1)).toBeGreaterThanOrEqual(8);
  expect(heard.length).toBeLessThanOrEqual(12);
});

for (const [name, stop] of [
  ["Stop", (page) => press(page, "Stop")],
  ["Escape", (page) => page.keyboard.press("Escape")],
  [
    "plugging a device in",
    (page) =>
      page.evaluate(async () => {
        // Chromium learns of new devices from the kernel, which knows nothing of this sound server.
        const devices = [
          ...(await navigator.mediaDevices.enumerateDevices()),
          { kind: "audiooutput", deviceId: "new", label: "Headphones" },
        ];
        navigator.mediaDevices.enumerateDevices = async () => devices;
        navigator.mediaDevices.dispatchEvent(new Event("devicechange"));
      }),
  ],
  ["hiding the tab", (page) => setHidden(page, true)],
]) {
  test(`${name} leaves silence and a released microphone`, async ({ visit }) => {
    const page = await visit("", { loop: {} });
    await press(page, "Start");
    await expect.poll(() => page.loop.state().started).toBe(true);
    await expect(page.getByRole("button", { name: "Tone on" })).toBeVisible();
    expect(page.loop.listeners()).toBe(1);
    await stop(page);
    await expect.poll(() => page.loop.state().dbfs).toBeLessThan(SILENT_DBFS);
    await expect.poll(() => page.loop.listeners()).toBe(0);
    await expect(page.getByRole("button", { name: "Start", exact: true })).toBeVisible();
  });
}

test("a tone that is no longer heard is turned off", async ({ visit }) => {
  const page = await visit("", { loop: {} });
  await press(page, "Start");
  await expect.poll(() => page.loop.state().started).toBe(true);
  page.loop.pactl("set-sink-mute", "speaker", "1");
  await expect(page.getByRole("alert")).toContainText("The tone is no longer heard");
  page.loop.pactl("set-sink-mute", "speaker", "0");
  await expect.poll(() => page.loop.listeners()).toBe(0);
  expect(page.loop.state().dbfs).toBeLessThan(SILENT_DBFS);
});

const withProcessing = (page) =>
  page.addInitScript(() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = () => open({ audio: true });
  });

for (const [name, loop, cause, before] of [
  ["a muted device beside a sounding one", { room: ["--gain", 0, "--neighbour-hz", 19000] }, "another device's tone"],
  ["a muted speaker", { room: ["--gain", 0] }, "speaker may be muted"],
  ["a silent microphone", { room: ["--gain", 0, "--noise", 0] }, "only silence"],
  ["a headset's rate", { microphoneRate: 16000, room: ["--noise", 0.01] }, "headset's sample rate"],
  ["clipping", { room: ["--noise", 0.7] }, "clipping"],
  ["voice processing", {}, "Voice processing", withProcessing],
]) {
  test(`the sound check names ${name}, and never gets louder`, async ({ visit }) => {
    const page = await visit("", { loop, before });
    await press(page, "Start");
    await expect(page.getByRole("alert")).toContainText(cause);
    await expect(page.getByRole("button", { name: "Use a simulated hand" })).toBeVisible();
    await expect.poll(() => page.loop.listeners()).toBe(0);
    expect(page.loop.loudestDbfs()).toBeLessThan(-29);
  });
}

test("a chosen speaker that is an HDMI output is named", async ({ visit }) => {
  const page = await visit("", { loop: { room: ["--gain", 0], speakerName: "HDMI" } });
  await press(page, "Start");
  await expect(page.getByRole("alert")).toBeVisible();
  await page.getByText("Settings", { exact: true }).click();
  await page.getByRole("combobox", { name: "Speaker" }).selectOption({ label: "HDMI" });
  await press(page, "Start");
  await expect(page.getByRole("alert")).toContainText("plays through headphones or HDMI");
});

test("a take from the microphone keeps nothing but the sonar band", async ({ visit }) => {
  const page = await visit("", { loop: { room: ["--noise", 0.002, "--gestures", "push"] } });
  await press(page, "Start");
  await expect.poll(() => page.loop.state().started).toBe(true);
  await press(page, "Record a take");
  await expect(page.getByRole("log")).toContainText("push");
  await press(page, "End the take");
  await expect(page.getByRole("article")).toContainText("microphone");
  await go(page, "Label");
  const { files, table } = await exported(page);
  expect(rejectionDb(Buffer.from(files[table("metadata.csv")[0].file_name]), page.loop.state().hz)).toBeGreaterThan(80);
});

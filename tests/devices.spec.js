// What only a real sound server shows: that the tone leaves the browser, and what the browser does to its microphone.
import { expect, press, status, test } from "./support/page.js";

const SILENT_DBFS = -150;

// Which of the usable carriers wins depends on what a busy machine drops of the probe.
for (const [name, loop, usableKHz] of [
  ["a flat loop", {}, [18, 19, 20]],
  ["a loop that loses 20 kHz", { lossy: true, room: ["--noise", 4.8e-4] }, [18, 19]],
]) {
  test(`in ${name} the speaker plays what the page says, and Stop leaves silence and a released microphone`, async ({
    visit,
  }) => {
    const page = await visit("", { loop });
    await press(page, "Start");
    await expect(status(page)).toContainText("Listening with");
    const kHz = Number((await status(page).textContent()).match(/(\d+) kHz/)[1]);
    expect(usableKHz).toContain(kHz);
    await expect.poll(page.loop.state).toMatchObject({ hz: 1000 * kHz, steady: true });
    expect(page.loop.listeners()).toBe(1);
    await press(page, "Stop");
    await expect.poll(() => page.loop.state().dbfs).toBeLessThan(SILENT_DBFS);
    await expect.poll(page.loop.listeners).toBe(0);
    expect(page.loop.loudestDbfs()).toBeLessThanOrEqual(-11.9);
  });
}

const withProcessing = (page) =>
  page.addInitScript(() => {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = () => open({ audio: true });
  });

for (const [name, loop, cause, before] of [
  ["a headset's rate", { microphoneRate: 16000, room: ["--noise", 0.01] }, "headset's sample rate"],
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

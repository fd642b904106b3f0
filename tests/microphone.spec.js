// The page's own tone, through a simulated room, back into the page. devices.spec.js has a real sound server between.
import { beginningOf, handwave, regionsOf, rejectionDb } from "./support/handwave.js";
import { expect, exported, go, logged, press, setHidden, real, status, test } from "./support/page.js";
import { caughtUp } from "./support/stream.js";

const GESTURES = ["push", "wave", "pull", "double-tap"];
const RELEASED = { isSounding: false, listeners: 0 };

for (const [name, room, kHz] of [
  ["a quiet room", {}, 20],
  ["a rate of 44.1 kHz and 100 ppm of drift", { rateHz: 44_100, driftHz: 2 }, 20],
  ["two channels in opposite phase", { opposite: true }, 20],
  ["a neighbour on the highest carrier", { neighbourHz: 20_000 }, 19],
]) {
  test(`one right event for each gesture, with ${name}`, async ({ visit }) => {
    const page = await visit("", { room });
    await press(page, "Start");
    await expect(status(page)).toContainText(`Listening with a ${kHz} kHz tone`);
    await page.room.routine(GESTURES);
    await caughtUp(page);
    expect(await logged(page)).toEqual(GESTURES);
    const { hz, loudestDbfs } = await page.room.state();
    expect(hz).toBe(kHz * 1000);
    expect(loudestDbfs).toBeLessThanOrEqual(-11.9);
  });
}

// That the two agree, and not that they are right: the shipped model learnt from this person.
test("a real stream's baseband as the room gives the digits that `detect` finds in its file", async ({ visit }) => {
  const stream = real("digit-streams/p7_out.wav");
  const recording = beginningOf(stream, regionsOf(stream)[5].end + 1);
  const detected = handwave("detect", "digits", recording).map((event) => event.label);
  expect(detected.length).toBeGreaterThanOrEqual(5);
  const page = await visit("?model=digits", { room: {} });
  await press(page, "Start");
  await page.room.replay(recording);
  await caughtUp(page);
  expect(await logged(page)).toEqual(detected);
});

test("the sound check passes where listing the devices outlasts it", async ({ visit }) => {
  const before = (page) =>
    page.addInitScript(() => {
      const list = navigator.mediaDevices.enumerateDevices.bind(navigator.mediaDevices);
      const isOpen = () => window.room.state().listeners > 0;
      navigator.mediaDevices.enumerateDevices = async () => (isOpen() && (await window.room.pass(3)), list());
    });
  const page = await visit("", { room: {}, before });
  await press(page, "Start");
  await expect(status(page)).toContainText("Listening with");
});

for (const [name, stop] of [
  ["Escape", (page) => page.keyboard.press("Escape")],
  [
    "plugging a device in",
    (page) =>
      page.evaluate(async () => {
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
    const page = await visit("", { room: {} });
    await press(page, "Start");
    await page.room.steady();
    await expect(page.getByRole("button", { name: "Tone on" })).toBeVisible();
    expect(await page.room.state()).toMatchObject({ isSounding: true, listeners: 1 });
    await stop(page);
    await expect.poll(page.room.state).toMatchObject(RELEASED);
    await expect(page.getByRole("button", { name: "Start", exact: true })).toBeVisible();
  });
}

test("a tone that is no longer heard is turned off", async ({ visit }) => {
  const page = await visit("", { room: {} });
  await press(page, "Start");
  await page.room.steady();
  await page.room.set({ gain: 0 });
  await expect(page.getByRole("alert")).toContainText("The tone is no longer heard");
  await expect.poll(page.room.state).toMatchObject(RELEASED);
});

for (const [name, room, cause] of [
  ["a muted device beside a sounding one", { gain: 0, neighbourHz: 19_000 }, "another device's tone"],
  ["a muted speaker", { gain: 0 }, "speaker may be muted"],
  ["a silent microphone", { gain: 0, noise: 0 }, "only silence"],
  ["clipping", { noise: 0.7 }, "clipping"],
]) {
  test(`the sound check names ${name}, and never gets louder`, async ({ visit }) => {
    const page = await visit("", { room });
    await press(page, "Start");
    await expect(page.getByRole("alert")).toContainText(cause);
    await expect(page.getByRole("button", { name: "Use a simulated hand" })).toBeVisible();
    await expect.poll(page.room.state).toMatchObject(RELEASED);
    const { loudestDbfs } = await page.room.state();
    expect(loudestDbfs).toBeGreaterThan(-50);
    expect(loudestDbfs).toBeLessThan(-29);
  });
}

test("a take from the microphone keeps nothing but the sonar band", async ({ visit }) => {
  const page = await visit("", { room: { noise: 0.002 } });
  await press(page, "Start");
  await page.room.steady();
  await press(page, "Record a take");
  await page.room.perform("push");
  await expect(page.getByRole("log")).toContainText("push");
  await press(page, "End the take");
  await expect(page.getByRole("article")).toContainText("microphone");
  await go(page, "Label");
  const { files, table } = await exported(page);
  expect(
    rejectionDb(Buffer.from(files[table("metadata.csv")[0].file_name]), (await page.room.state()).hz),
  ).toBeGreaterThan(80);
});

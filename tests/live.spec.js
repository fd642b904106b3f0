// The Live page with files, the simulated hand, taps, and microphones that do not open.
import fs from "node:fs";

import { beginningOf, handwave, simulatedStream } from "./support/handwave.js";
import {
  drop,
  expect,
  fileWith,
  logged,
  logItems,
  press,
  real,
  searched,
  startSimulated,
  status,
  test,
} from "./support/page.js";
import { heardUntil } from "./support/stream.js";

/** The share of a picture that is brighter than noise. */
function lit(page, name) {
  return page.getByRole("img", { name }).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, index) => index % 4 < 3 && value > 160).length / data.length;
  });
}

test("the simulated hand follows the pointer", async ({ visit }) => {
  const page = await visit();
  await startSimulated(page);
  const box = await page.getByRole("region", { name: "Live signal" }).boundingBox();
  await page.mouse.move(box.x + box.width / 2, box.y + 0.7 * box.height);
  await expect(page.getByText("Distance +0 mm")).toBeVisible();
  await page.mouse.move(box.x + box.width / 2, box.y + 0.4 * box.height, { steps: 4 });
  await expect(page.getByText(/Distance \+\d{2,3} mm/)).toBeVisible();
});

test("a push is drawn, named and logged once", async ({ visit }) => {
  const page = await visit();
  await page.evaluate(() => {
    window.shown = 0;
    addEventListener("animationstart", ({ target }) => (window.shown += target.matches(".gesture")));
  });
  await startSimulated(page);
  expect(await lit(page, "Magnitude spectrogram")).toBeLessThan(0.0002);
  await press(page, "push");
  await expect(logItems(page)).toHaveText([/^push /]);
  await expect(page.locator(".gesture")).toHaveText("push");
  expect(await lit(page, "Magnitude spectrogram")).toBeGreaterThan(0.001);
  expect(await lit(page, "Phase spectrogram")).toBeGreaterThan(0.001);

  // It fades, and the same gesture again is shown again.
  await expect(page.locator(".gesture")).toHaveCSS("opacity", "0");
  await press(page, "push");
  await expect(logItems(page)).toHaveText([/^push /, /^push /]);
  await expect.poll(() => page.evaluate(() => window.shown)).toBe(2);
});

// That the two agree, and not that they are right: the shipped model learnt from this person.
test("a real digit stream that is dropped on the page is logged as `detect` prints it", async ({ visit }) => {
  const stream = real("digit-streams/p2_lab.wav");
  const page = await visit("?model=digits");
  await drop(page, stream);
  await searched(page);
  const detected = handwave("detect", "digits", stream);
  expect(await logged(page)).toEqual(detected.map((event) => event.label));

  await logItems(page).nth(40).getByRole("button").click();
  await expect(page.locator(".gesture")).toHaveText(detected[40].label);
  await expect(logItems(page)).toHaveCount(detected.length);
});

test("taps reach the Mel-CNN through the microphone", async ({ visit }) => {
  const { file, regions } = simulatedStream("taps", "--takes", 1, "--rate", 44100);
  const page = await visit("?model=taps", { room: { rateHz: 44_100, noise: 1e-5 } });
  await press(page, "Start");
  await heardUntil(page, 1);
  const sounding = page.room.sound(file);
  await expect.poll(() => lit(page, "Mel spectrogram")).toBeGreaterThan(0);
  await sounding;
  await heardUntil(page, (await page.room.state()).secs);
  const detected = handwave("detect", "taps", file).map((event) => event.label);
  expect(detected).toHaveLength(regions.length);
  expect(await logged(page)).toEqual(detected);
  await expect(page.getByRole("columnheader")).toHaveText(["Mel-CNN"]);
});

test("a lossy file is logged as `detect` prints it, and its worker goes on listening", async ({ visit }) => {
  real("");
  const file = "../shared/recordings/noise/coffee-shop.ogg";
  const page = await visit("?model=taps");
  await drop(page, file);
  await searched(page);
  expect(await logged(page)).toEqual(handwave("detect", "taps", file).map((event) => event.label));
  await press(page, "Stop");
  await startSimulated(page);
  await press(page, "Knuckle");
  await expect(logItems(page)).toHaveText([/^Knuckle /]);
});

test("files that cannot be used get one line that says why", async ({ visit }) => {
  const [sonar, taps] = [simulatedStream("gestures", "--takes", 1).file, simulatedStream("taps", "--takes", 1).file];
  const wav = fs.readFileSync(sonar);
  const page = await visit();
  for (const [file, cause] of [
    [fileWith("empty.wav", ""), "empty.wav: the file is empty."],
    [fileWith("<b>notes.wav", "These are only words."), "<b>notes.wav: this is not audio"],
    [fileWith("header.wav", wav.subarray(0, 44)), "has a header and no audio"],
    [fileWith("short.wav", wav.subarray(0, 2000)), "too short"],
    [fileWith("silent.wav", Buffer.concat([wav.subarray(0, 44), Buffer.alloc(100_000)])), "silent"],
    [taps, "no sonar tone"],
  ]) {
    await drop(page, file);
    await expect(page.getByRole("alert")).toContainText(cause);
  }
  await page.getByLabel("Model", { exact: true }).selectOption("taps");
  await drop(page, sonar);
  await expect(page.getByRole("alert")).toContainText("this is a sonar recording");
  await expect(logItems(page)).toHaveCount(0);
});

test("a damaged model is refused and a sound one is used", async ({ visit }) => {
  const model = fs.readFileSync("public/models/digits.safetensors");
  const page = await visit();
  await expect(page.getByRole("rowheader", { name: "push" })).toBeVisible();
  await drop(page, fileWith("bent.safetensors", Buffer.concat([model.subarray(0, -4), Buffer.from("bent")])));
  await expect(page.getByRole("alert")).toContainText("bent.safetensors: the model file is damaged");
  await expect(page.getByRole("rowheader", { name: "push" })).toBeVisible();
  await drop(page, fileWith("mine.safetensors", model));
  await expect(page.getByRole("rowheader")).toHaveText([..."0123456789"]);
});

test("each network's probability, and their vote, stay in view at the end of a file", async ({ visit }) => {
  const { file, regions } = simulatedStream("gestures", "--takes", 1, "--clean");
  const page = await visit();
  await drop(page, beginningOf(file, regions[0].end + 0.4));
  await expect(status(page)).toHaveText("The file has ended.");
  const row = page.getByRole("row", { name: new RegExp(`^${regions[0].label}`) });
  await expect(row.getByRole("cell")).toHaveText(Array(3).fill(/^([6-9]\d|100)%$/));
});

const unplugged = (page) =>
  page.addInitScript(() => {
    navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("No device", "NotFoundError"));
  });

for (const [name, cause, options] of [
  [
    "a denied permission",
    "Permission to use the microphone was denied",
    { args: ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream=deny"] },
  ],
  ["a missing microphone", "No microphone was found", { before: unplugged }],
]) {
  test(`${name} is named, and the simulated hand is a way on`, async ({ visit }) => {
    const page = await visit("", options);
    await press(page, "Start");
    await expect(page.getByRole("alert")).toContainText(cause);
    await press(page, "Use a simulated hand");
    await press(page, "wave");
    await expect(logItems(page)).toHaveText([/^wave /]);
  });
}

test("an insecure address is named", async ({ visit, site }) => {
  const page = await visit(site.replace("127.0.0.1", "laptop.test"), {
    args: ["--host-resolver-rules=MAP laptop.test 127.0.0.1"],
  });
  await press(page, "Start");
  await expect(page.getByRole("alert")).toContainText("This address is not secure");
});

test("a worker that fails to load is named, and can be tried again", async ({ visit }) => {
  const page = await visit("", {
    before: (page) => page.context().route("**/engine_bg.wasm", (route) => route.abort()),
  });
  await expect(page.getByRole("alert")).toContainText("Recognition has stopped");
  await page.context().unrouteAll();
  await press(page, "Use a simulated hand");
  await press(page, "pull");
  await expect(logItems(page)).toHaveText([/^pull /]);
});

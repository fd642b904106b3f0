// The Live page with files, the simulated hand and microphones that need no loop.
import fs from "node:fs";

import { handwave, hits, regionsOf, simulatedStream } from "./support/handwave.js";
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
  test,
} from "./support/page.js";
import { downloaded } from "./support/studies.js";

/** The share of a picture that is brighter than noise. */
function lit(page, name) {
  return page.getByRole("img", { name }).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, index) => index % 4 < 3 && value > 160).length / data.length;
  });
}

test("the simulated hand follows the pointer, and its push is drawn, named and logged once", async ({ visit }) => {
  const page = await visit();
  await startSimulated(page);
  const box = await page.getByRole("region", { name: "Live signal" }).boundingBox();
  await page.mouse.move(box.x + box.width / 2, box.y + 0.7 * box.height);
  await expect(page.getByText("Distance +0 mm")).toBeVisible();
  expect(await lit(page, "Magnitude spectrogram")).toBeLessThan(0.0002);

  // In the page, since only there are the moves as even as a hand's.
  await page.evaluate(async ({ x, y, width, height }) => {
    const [pad, start] = [document.elementFromPoint(x + width / 2, y + height / 2), performance.now()];
    for (let done = 0; done < 1; await new Promise(requestAnimationFrame)) {
      done = Math.min(1, (performance.now() - start) / 400);
      const clientY = y + height * (0.7 - 0.45 * done * done * (3 - 2 * done));
      pad.dispatchEvent(new PointerEvent("pointermove", { clientX: x + width / 2, clientY, bubbles: true }));
    }
  }, box);
  await expect(logItems(page)).toHaveText([/^push /]);
  await expect(page.locator(".gesture")).toHaveText("push");
  await expect(page.getByRole("row", { name: /^push/ }).getByRole("cell")).toHaveText(
    Array(3).fill(/^([6-9]\d|100)%$/),
  );
  await expect(page.getByText(/Distance \+\d{2,3} mm/)).toBeVisible();
  expect(await lit(page, "Magnitude spectrogram")).toBeGreaterThan(0.001);
  expect(await lit(page, "Phase spectrogram")).toBeGreaterThan(0.001);

  // It fades, and the same gesture again is shown again.
  await expect(page.locator(".gesture")).toHaveCSS("opacity", "0");
  await press(page, "push");
  await expect(page.locator(".gesture")).toHaveCSS("opacity", "1");
});

test("a real digit stream that is dropped on the page is logged as `detect` prints it", async ({ visit }) => {
  const stream = real("digit-streams/p2_lab.wav");
  const page = await visit("?model=digits");
  await drop(page, stream);
  await searched(page);
  const [detected, regions] = [handwave("detect", "digits", stream), regionsOf(stream)];
  expect(await logged(page)).toEqual(detected.map((event) => event.label));
  expect(hits(regions, detected).length / regions.length).toBeGreaterThanOrEqual(0.8);

  await logItems(page).nth(40).getByRole("button").click();
  await expect(page.locator(".gesture")).toHaveText(detected[40].label);
  await expect(logItems(page)).toHaveCount(detected.length);
});

test("taps reach the Mel-CNN through the microphone", async ({ visit }) => {
  const { file, regions } = simulatedStream("taps", "--takes", 1, "--rate", 44100);
  const args = [
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-audio-capture=${file}%noloop`,
  ];
  const page = await visit("?model=taps", { args });
  await press(page, "Start");
  await expect(logItems(page)).toHaveCount(regions.length);
  expect(await logged(page)).toEqual(handwave("detect", "taps", file).map((event) => event.label));
  expect(await lit(page, "Mel spectrogram")).toBeGreaterThan(0);
  await expect(page.getByRole("columnheader")).toHaveText(["Mel-CNN"]);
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

test("at most 1.4 MB is downloaded until the first recognition, and none of it from elsewhere", async ({
  visit,
  site,
}) => {
  const addresses = new Set();
  const page = await visit("", {
    serviceWorkers: "allow",
    before: (page) => page.context().on("request", (request) => addresses.add(request.url())),
  });
  await startSimulated(page);
  await press(page, "push");
  await expect(logItems(page)).toHaveCount(1);
  expect([...addresses].filter((address) => !address.startsWith(site))).toEqual([]);
  expect([...addresses].some((address) => address.endsWith("engine_bg.wasm"))).toBe(true);
  const bytes = await downloaded([...addresses, `${site}capture.js`]);
  console.log(`    downloaded ${bytes} bytes`);
  expect(bytes).toBeGreaterThan(500_000);
  expect(bytes).toBeLessThanOrEqual(1_400_000);
});

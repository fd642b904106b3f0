// WebGPU on a software adapter, which shows that it is right and never how fast it is.
import { handwave, simulatedClips, simulatedStream, SOFTWARE_GPU } from "./support/handwave.js";
import { download, drop, expect, logItems, press, searched, startSimulated, test } from "./support/page.js";
import { models, tickOnly, withClips } from "./support/training.js";

const compute = (page) => page.getByRole("region", { name: "Where the networks run" });

async function switchToGpu(page) {
  await page.getByRole("switch", { name: "WebGPU" }).check();
  await compute(page)
    .getByText(/Running on WebGPU|failed/)
    .waitFor();
  expect(await compute(page).textContent()).toContain("Running on WebGPU");
}

for (const model of ["gestures", "taps"]) {
  test(`WebGPU, the wasm CPU and the command line agree on the model ${model}`, async ({ visit }) => {
    const { file } = simulatedStream(model, "--takes", 2, "--seed", 99);
    const native = handwave("detect", model, file);
    expect(native.length).toBeGreaterThanOrEqual(6);
    const page = await visit(`?model=${model}`, { args: SOFTWARE_GPU });
    for (const onGpu of [false, true]) {
      if (onGpu) await switchToGpu(page);
      await page.evaluate(() => (window.answers = []));
      await drop(page, file);
      await expect.poll(() => page.evaluate(() => window.answers.length)).toBeGreaterThan(0);
      await searched(page);
      await press(page, "Stop");
      const answers = await page.evaluate(() =>
        window.answers.filter((answer) => answer.stage === "Found" && answer.detection),
      );
      expect(answers.map((answer) => [answer.detection.label, answer.on_gpu])).toEqual(
        native.map((event) => [event.label, onGpu]),
      );
      const expected = native.flatMap((event) => Object.values(event.members).flatMap(Object.values));
      const differences = answers
        .flatMap((answer) => answer.prediction.members.flat())
        .map((value, at) => Math.abs(value - expected[at]));
      console.log(`    largest difference on ${onGpu ? "WebGPU" : "the CPU"}: ${Math.max(...differences)}`);
      expect(differences).toHaveLength(expected.length);
      expect(Math.max(...differences)).toBeLessThan(0.001);
    }
    await expect(compute(page)).toContainText(/CPU [\d.]+ ms · WebGPU [\d.]+ ms/);
  });
}

test("the CPU carries on when the GPU is lost", async ({ visit }) => {
  const page = await visit("?model=taps", { args: SOFTWARE_GPU });
  await switchToGpu(page);
  await startSimulated(page);
  const browser = await page.context().browser().newBrowserCDPSession();
  await browser.send("Browser.crashGpuProcess");
  await press(page, "Knuckle");
  await expect(compute(page)).toContainText("Running on the CPU, as WebGPU failed");
  await expect(logItems(page)).toHaveText([/^Knuckle /]);
});

test("a hardware adapter is tried after the first gesture, and given up if it is slow", async ({ visit }) => {
  // The software adapter, passed off as hardware.
  const before = (page) =>
    page.addInitScript(() => Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false }));
  const page = await visit("", { args: SOFTWARE_GPU, before });
  await startSimulated(page);
  await expect(page.getByRole("switch", { name: "WebGPU" })).not.toBeChecked();
  await press(page, "push");
  await expect(compute(page)).toContainText("WebGPU could not keep up");
  await press(page, "pull");
  await expect(logItems(page)).toHaveText([/^push /, /^pull /]);
});

test("without WebGPU the switch says so, and the CPU carries on", async ({ visit }) => {
  const page = await visit("", { args: ["--disable-features=WebGPU,WebGPUService", "--disable-gpu"] });
  await startSimulated(page);
  await page.getByRole("switch", { name: "WebGPU" }).click();
  await expect(compute(page)).toContainText("Running on the CPU, as WebGPU failed");
  await press(page, "push");
  await expect(logItems(page)).toHaveText([/^push /]);
});

test("a model trains on WebGPU, and names other people's clips", async ({ visit }) => {
  const folder = simulatedClips("--people", 2, "--takes", 2);
  const page = await withClips(visit, folder, { args: SOFTWARE_GPU });
  await tickOnly(page, ["svm"]);
  await page.getByRole("switch", { name: "On WebGPU" }).check();
  const [worker] = await Promise.all([page.waitForEvent("worker"), press(page, "Train")]);
  expect(await worker.evaluate(() => self.name)).toBe("engine-gpu");
  // On the software adapter this outlasts the limit of an assertion.
  await models(page).or(page.getByRole("alert")).waitFor();
  expect(await models(page).count()).toBe(1);
  const others = simulatedClips("--people", 4, "--takes", 2, "--seed", 1);
  // Chance is a quarter.
  expect(handwave("evaluate", others, "--model", await download(page, "Export"))[0].accuracy).toBeGreaterThan(0.5);
});

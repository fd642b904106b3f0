// Handwave in other places: a file server, no network, and other people's pages and programs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { BINARY, scratch } from "./support/handwave.js";
import { cells, counts } from "./support/labeling.js";
import { download, expect, go, logItems, perform, press, startSimulated, test } from "./support/page.js";
import { serveFiles } from "./support/static.js";
import { teach } from "./support/teaching.js";

const run = (command, args) => execFileSync(command, args, { encoding: "utf8" });

function copyOfSite() {
  const folder = scratch();
  fs.cpSync("dist", folder, { recursive: true });
  return folder;
}

/** Makes another version of the site, in which the page and a file that it loads late both say so. */
function publish(folder, version) {
  fs.appendFileSync(path.join(folder, "index.html"), `<script>window.pageVersion = ${version}</script>`);
  fs.appendFileSync(path.join(folder, "jobs.js"), `\nself.workerVersion = ${version};`);
  run("bash", ["scripts/seal-site.sh", folder]);
}

const kept = (page) =>
  page.evaluate(async () =>
    Promise.all((await caches.keys()).map(async (name) => (await (await caches.open(name)).keys()).length)),
  );
async function versions(page) {
  const inWorkers = page.workers().map((worker) => worker.evaluate(() => self.workerVersion).catch(() => {}));
  const inPage = page.evaluate(() => window.pageVersion).catch(() => {});
  return [await inPage, (await Promise.all(inWorkers)).find(Boolean)];
}

/**
 * A new service worker only takes over once the old one has gone idle and stopped. Under a debugger, as here, Chromium
 * lets none stop by itself. This gives a function that stops the one that is active now.
 */
async function activeWorkerStopper(page) {
  const session = await page.context().newCDPSession(page);
  let versionId;
  session.on("ServiceWorker.workerVersionUpdated", ({ versions }) => {
    versionId ??= versions.find((version) => version.status === "activated")?.versionId;
  });
  await session.send("ServiceWorker.enable");
  await expect.poll(() => versionId).toBeDefined();
  return () => session.send("ServiceWorker.stopWorker", { versionId }).catch(() => {});
}

test("the site runs under a sub-path, is updated whole with its clips, and then works offline", async ({ visit }) => {
  const folder = copyOfSite();
  publish(folder, 1);
  const host = await serveFiles(folder);
  const page = await visit(`${host.url}#label`, { serviceWorkers: "allow" });
  await page.getByRole("link", { name: "Open a sample study (simulated)" }).click();
  await expect(counts(page)).toContainText("48");
  await expect(page.getByTestId("clip")).toContainText(/simulated/i);
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => name.includes(".") && !/^engine-gpu|^offline|^\./.test(name));
  await expect.poll(() => kept(page)).toEqual([files.length]);

  publish(folder, 2);
  const other = await page.context().newPage();
  await other.goto(host.url);
  await other.evaluate(async () => (await navigator.serviceWorker.ready).update());
  await expect
    .poll(() => other.evaluate(async () => Boolean((await navigator.serviceWorker.ready).waiting)))
    .toBe(true);
  await other.reload();
  await go(other, "Label");
  await expect.poll(() => versions(other)).toEqual([1, 1]);
  await other.close();
  const [waiting, stopOld] = [page.context().serviceWorkers().at(-1), await activeWorkerStopper(page)];
  const tabs = async () => (await self.clients.matchAll({ type: "window", includeUncontrolled: true })).length;
  await expect.poll(() => waiting.evaluate(tabs)).toBe(1);
  await page.reload();
  const onceIdle = async () => (
    (await page
      .locator(".cell [data-drawn]")
      .count()
      .catch(() => 0)) > 0 && (await stopOld()),
    versions(page)
  );
  await expect.poll(onceIdle).toEqual([2, 2]);
  await expect.poll(() => kept(page)).toEqual([files.length]);

  host.stop();
  await page.reload();
  await expect(counts(page)).toContainText("48");
  await expect(cells(page).first().locator("[data-drawn]")).toBeVisible();
  await go(page, "Live");
  await startSimulated(page);
  await perform(page, "double-tap");
  await expect(logItems(page)).toHaveText([/^double-tap /]);
});

test("a page whose host is updated before it has everything gets no file of the new version", async ({ visit }) => {
  const folder = copyOfSite();
  publish(folder, 1);
  const host = await serveFiles(folder);
  const before = (page) => page.addInitScript(() => (ServiceWorker.prototype.postMessage = () => {}));
  const page = await visit(host.url, { serviceWorkers: "allow", before });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  publish(folder, 2);
  await go(page, "Label");
  await page.getByRole("link", { name: "Open a sample study" }).click();
  await expect(page.getByRole("alert")).toContainText(/the worker stopped.*reload/);
  expect(await versions(page)).toEqual([1, undefined]);
  await page.reload();
  await expect.poll(() => versions(page)).toEqual([2, 2]);
  host.stop();
});

test("a site that is served before its WebGPU worker says so, and picks that up without a reload", async ({
  visit,
}) => {
  const folder = copyOfSite();
  const [index, worker] = ["index.html", "engine-gpu.js"].map((name) => path.join(folder, name));
  fs.appendFileSync(index, '<meta name="handwave-webgpu-later" />');
  fs.rmSync(worker, { force: true });
  const host = await serveFiles(folder);
  const page = await visit(`${host.url}#train`);
  const [note, toggle] = [page.getByText("WebGPU is still being built"), page.getByRole("switch", { name: "WebGPU" })];
  for (const name of ["Train", "Live"]) {
    await go(page, name);
    await expect(note).toBeVisible();
    await expect(toggle).toBeDisabled();
  }
  fs.writeFileSync(worker, "");
  await expect(toggle).toBeEnabled();
  await expect(note).toBeHidden();
  host.stop();
});

test("the Teach page's snippet runs its model in a page on another origin", async ({ visit }) => {
  const [page, folder] = [await visit("#teach", { room: {} }), scratch()];
  await teach(page, { hello: "wave", go: "push" });
  await page.getByText("Use it in your own page").click();
  const snippet = await page.getByRole("group", { name: "Code for your page" }).textContent();
  expect(snippet.trim().split("\n").length).toBeLessThanOrEqual(10);
  fs.writeFileSync(path.join(folder, "index.html"), snippet);
  const host = await serveFiles(folder);
  const model = await download(page, "Save model.safetensors");
  await page.goto(host.url);
  await press(page, "Start");
  await expect(page.locator("output")).toContainText("the server answered 404");
  fs.copyFileSync(model, path.join(folder, "model.safetensors"));
  await page.reload();
  await press(page, "Start");
  await page.room.perform("wave");
  await expect(page.locator("output")).toHaveText("hello");
  host.stop();
});

test("the Rust example names simulated gestures", () => {
  const said = run(path.join(path.dirname(BINARY), "examples/listen"), ["public/models/gestures.safetensors"]);
  expect(said).toMatch(/^4\.\d+ s: push\n8\.\d+ s: pull\n12\.\d+ s: double-tap\n/);
});

test("the device report has the sound check's levels, and nothing that names the device", async ({ visit }) => {
  const page = await visit("", { room: {} });
  await press(page, "Start");
  await expect(page.getByText("Listening with")).toBeVisible();
  await page.getByText("Settings").click();
  const text = fs.readFileSync(await download(page, "Save a device report"), "utf8");
  const report = JSON.parse(text);
  expect(report).toMatchObject({
    format: 1,
    sample_rate_hz: 48_000,
    tone_hz: 20_000,
    trouble: null,
    microphone: { echoCancellation: false },
  });
  expect(report.carriers.map((it) => [it.hz, it.heard.margin_db > 40])).toEqual(
    [18_000, 19_000, 20_000].map((hz) => [hz, true]),
  );
  expect([
    report.browser.includes("Chrome"),
    "webgpu" in report,
    /deviceId|groupId/.test(text),
    text.length < 3000,
  ]).toEqual([true, true, false, true]);
});

// Handwave in other places: a file server, no network, a release archive, and other people's pages and programs.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { BINARY, scratch, serve } from "./support/handwave.js";
import { cells, counts } from "./support/labeling.js";
import { download, expect, go, logItems, perform, press, startSimulated, test } from "./support/page.js";
import { serveFiles } from "./support/static.js";
import { teach } from "./support/teaching.js";

const run = (command, args, cwd) =>
  execFileSync(command, args, { cwd, encoding: "utf8", env: { ...process.env, HANDWAVE: path.resolve(BINARY) } });

function copyOfSite() {
  const folder = scratch();
  fs.cpSync("dist", folder, { recursive: true });
  return folder;
}

/** Makes another version of the site, in which the page and a file that it loads late both say so. */
function publish(folder, version) {
  fs.appendFileSync(path.join(folder, "index.html"), `<script>window.pageVersion = ${version}</script>`);
  fs.appendFileSync(path.join(folder, "studio.js"), `\nwindow.studioVersion = ${version};`);
  run("bash", ["scripts/seal-site.sh", folder]);
}

const kept = (page) =>
  page.evaluate(async () =>
    Promise.all((await caches.keys()).map(async (name) => (await (await caches.open(name)).keys()).length)),
  );
const versions = (page) => page.evaluate(() => [window.pageVersion, window.studioVersion]).catch(() => []);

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
    .filter((name) => name.includes(".") && !/^engine-gpu|^offline/.test(name));
  await expect.poll(() => kept(page), { timeout: 40_000 }).toEqual([files.length]);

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
  await page.reload();
  await expect.poll(() => versions(page)).toEqual([2, 2]);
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
  await expect(page.getByText("reload to try again")).toBeVisible();
  expect(await versions(page)).toEqual([1, undefined]);
  await page.reload();
  await expect.poll(() => versions(page)).toEqual([2, 2]);
  host.stop();
});

test("the release archive serves the site from elsewhere, and the npm package runs its example and has types", async ({
  visit,
}) => {
  const folder = scratch();
  const [archive, module] = run("bash", ["scripts/package.sh", folder]).trim().split("\n");
  run("tar", ["-xzf", archive], folder);
  const server = await serve({ binary: path.join(archive.replace(".tar.gz", ""), "handwave"), cwd: folder });
  for (const name of fs.readdirSync("dist", { recursive: true }).filter((name) => name.includes("."))) {
    expect(
      Buffer.from(await (await fetch(server.url + name)).arrayBuffer()).equals(fs.readFileSync(`dist/${name}`)),
      name,
    ).toBe(true);
  }
  await server.stop();

  fs.writeFileSync(path.join(folder, "package.json"), '{ "type": "module" }');
  run("npm", ["install", "--offline", "--no-audit", module], folder);
  const checks = (code) => {
    fs.writeFileSync(
      path.join(folder, "page.ts"),
      `import { Handwave } from "handwave"; new Handwave("m").addEventListener("gesture", (it) => ${code});`,
    );
    return () =>
      run(path.resolve("node_modules/.bin/tsc"), ["--noEmit", "--strict", "--module", "nodenext", "page.ts"], folder);
  };
  expect(checks("it.detail.confidence.toFixed(1)")).not.toThrow();
  expect(checks("it.detail.label.toFixed(1)")).toThrow();

  const host = await serveFiles(path.join(folder, "node_modules/handwave"));
  const page = await visit(`${host.url}example.html`, { loop: { room: ["--gestures", "wave"] } });
  await press(page, "Start");
  await expect(page.locator("output")).toHaveText("wave");
  expect(await page.locator("meter").evaluate((meter) => meter.value)).toBeGreaterThan(0.5);
  await page.keyboard.press("Escape");
  await expect(page.locator("output")).toHaveText("Stopped.");
  await expect.poll(() => [page.loop.state().dbfs < -150, page.loop.listeners()]).toEqual([true, 0]);
  page.loop.pactl("set-sink-mute", "speaker", "1");
  await press(page, "Start");
  await expect(page.locator("output")).toContainText(/speaker|volume/i);
  host.stop();
});

test("the Teach page's snippet runs its model in a page on another origin", async ({ visit }) => {
  const [page, folder] = [await visit("#teach", { loop: {} }), scratch()];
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
  await page.waitForTimeout(5500);
  await page.loop.perform("wave");
  await expect(page.locator("output")).toHaveText("hello");
  host.stop();
});

test("the Rust example names simulated gestures", () => {
  const said = run(path.join(path.dirname(BINARY), "examples/listen"), ["public/models/gestures.safetensors"]);
  expect(said).toMatch(/^4\.\d+ s: push\n8\.\d+ s: pull\n12\.\d+ s: double-tap\n/);
});

test("the device report has the sound check's levels, and nothing that names the device", async ({ visit }) => {
  const page = await visit("", { loop: {} });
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

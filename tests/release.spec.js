// What only a release has: small files, an archive, and a package for npm.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { newStudy } from "./support/api.js";
import { BINARY, scratch, serve } from "./support/handwave.js";
import { expect, logItems, press, startSimulated, test } from "./support/page.js";
import { serveFiles } from "./support/static.js";
import { consent, downloaded, PHONE } from "./support/studies.js";

const run = (command, args, cwd) =>
  execFileSync(command, args, { cwd, encoding: "utf8", env: { ...process.env, HANDWAVE: path.resolve(BINARY) } });

test("at most 2 MB is downloaded until the first recognition, and none of it from elsewhere", async ({
  visit,
  site,
}) => {
  const addresses = new Set();
  const page = await visit("", {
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
  expect(bytes).toBeLessThanOrEqual(2_000_000);
});

test("at most 600 kB is downloaded until a participant's first take, and no worker", async ({ visit, server }) => {
  const [{ invitation }, addresses] = [await newStudy(server), []];
  const before = (page) => page.on("request", (request) => addresses.push(request.url()));
  const page = await visit(`join.html#key=${invitation.key}`, { viewport: PHONE, room: {}, before });
  await consent(page);
  await press(page, "Start");
  await expect(page.getByTestId("progress")).toHaveText(/^Take/);
  const files = addresses.filter((address) => !/\/api\/|^blob:/.test(address));
  expect(files.filter((address) => /engine|jobs/.test(address) || !address.startsWith(server.url))).toEqual([]);
  const bytes = await downloaded([...files, `${server.url}capture.js`]);
  console.log(`    the Join page is ${bytes} bytes`);
  expect(bytes).toBeGreaterThan(100_000);
  expect(bytes).toBeLessThanOrEqual(600_000);
});

test("the release archive serves the site from elsewhere, and the npm package runs its example and has types", async ({
  visit,
}) => {
  const folder = scratch();
  const [archive, module] = run("bash", ["scripts/package.sh", folder]).trim().split("\n");
  run("tar", ["-xzf", archive], folder);
  const server = await serve({ binary: path.join(archive.replace(".tar.gz", ""), "handwave"), cwd: folder });
  for (const name of fs.readdirSync("dist", { recursive: true }).filter((name) => /^[^.].*\./.test(name))) {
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
  const page = await visit(`${host.url}example.html`, { room: {} });
  await press(page, "Start");
  await page.room.perform("wave");
  await expect(page.locator("output")).toHaveText("wave");
  expect(await page.locator("meter").evaluate((meter) => meter.value)).toBeGreaterThan(0.5);
  await page.keyboard.press("Escape");
  await expect(page.locator("output")).toHaveText("Stopped.");
  await expect.poll(page.room.state).toMatchObject({ isSounding: false, listeners: 0 });
  await page.room.set({ gain: 0 });
  await press(page, "Start");
  await expect(page.locator("output")).toContainText(/speaker|volume/i);
  host.stop();
});

// The fixtures of the browser tests, and the things that they do on the page again and again.
import fs from "node:fs";
import path from "node:path";

import { test as base, expect } from "@playwright/test";
import { strFromU8, unzipSync } from "fflate";

import { launch, launchFirefox, RECORDINGS, scratch, serve } from "./handwave.js";
import { startLoop } from "./loop.js";
import { addRoom } from "./room/index.js";
import { heardUntil, watchStream } from "./stream.js";

export { expect };

const ALLOW_MICROPHONE = "--use-fake-ui-for-media-stream";
const FAKE_MICROPHONE = [ALLOW_MICROPHONE, "--use-fake-device-for-media-stream"];

export const test = base.extend({
  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = await serve();
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],
  site: ({ server }, use) => use(server.url),

  /** The browser of all tests that need none of their own. */
  chromium: [
    // eslint-disable-next-line no-empty-pattern -- as above
    async ({}, use) => {
      const browser = await launch({ args: [...FAKE_MICROPHONE, "--disable-gpu"], shell: true });
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],

  /**
   * Opens the site with empty storage. Its sound goes through a `room` inside the page, or through a sound server's
   * `loop`, where one is described. An uncaught error fails the test.
   */
  visit: async ({ site, chromium }, use) => {
    const [cleanUps, errors] = [[], []];
    const closedLater = (it) => (cleanUps.push(() => it.close()), it);
    await use(async (address = "", { args, room, loop, before, inFirefox, profile, ...options } = {}) => {
      // Firefox runs no audio without a device.
      const devices = (loop || inFirefox) && (await startLoop(loop));
      if (devices) cleanUps.push(devices.stop);
      // The service worker would download the whole site in the middle of every test.
      const serviceWorkers = "block";
      const own = { args: loop ? [ALLOW_MICROPHONE] : args, env: devices?.env, profile, serviceWorkers };
      const browser =
        args || devices || profile ? closedLater(await (inFirefox ? launchFirefox : launch)(own)) : chromium;
      const context = profile ? browser : closedLater(await browser.newContext({ serviceWorkers, ...options }));
      const page = await context.newPage();
      page.on("pageerror", (error) => errors.push(error.message));
      // The test's own limit ends a hang.
      page.setDefaultTimeout(0);
      await Promise.all([watchStream(page), keepNotices(page), slowFrames(page)]);
      Object.assign(page, { room: room && (await addRoom(page, room)), loop: loop && devices });
      await before?.(page);
      await page.goto(new URL(address, site).href);
      return page;
    });
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
    expect(errors).toEqual([]);
  },
});

/** A path among the real recordings. Without them the test is skipped, except in CI. */
export function real(name) {
  test.skip(!RECORDINGS && !process.env.CI, "the real recordings in ../shared are absent");
  return path.join(RECORDINGS, name);
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
/** Presses a button that asks first, and answers. */
export const confirm = async (page, name, answer) => (await press(page, name), press(page, answer));

/** Painting sixty frames a second in software would be most of what a listening page costs. */
const slowFrames = (page) =>
  page.addInitScript(() => {
    window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 100 - (performance.now() % 100));
    window.cancelAnimationFrame = (frame) => clearTimeout(frame);
  });

/** Keeps every notice, since a busy machine may not look before one has gone again. */
const keepNotices = (page) =>
  page.addInitScript(() => {
    window.notices = new Set();
    const keep = () => document.querySelectorAll(".notice").forEach((it) => window.notices.add(it.textContent));
    new MutationObserver(keep).observe(document, { subtree: true, childList: true, characterData: true });
  });

/** Waits until the page says something, or has said it in a notice. */
export function told(page, text, timeout) {
  const said = () => [document.body?.innerText, ...(window.notices ?? [])].join("\n");
  return expect.poll(() => page.evaluate(said).catch(String), { timeout }).toMatch(text);
}

export const status = (page) => page.getByRole("status").first();
export const logItems = (page) => page.getByRole("log").getByRole("listitem");

/** The labels in the log, oldest first. */
export async function logged(page) {
  return (await logItems(page).allInnerTexts()).map((text) => text.replace(/ \d+% [\d:]+$/, ""));
}

export async function startSimulated(page) {
  await press(page, "Simulated hand");
  await page.evaluate(() => (window.heardSecs = 0));
  await press(page, "Start");
  await expect(page.getByRole("group", { name: "Have the simulated hand do" })).toBeVisible();
  // The first moments go to learning the room's noise.
  await heardUntil(page, 1);
}

export const perform = (page, name) =>
  page.getByRole("group", { name: "Have the simulated hand do" }).getByRole("button", { name, exact: true }).click();

/** Drops a file on the page as a file manager would. */
export async function drop(page, ...files) {
  await expect(page.getByRole("main")).toBeVisible();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: files.map((file) => path.resolve(file)), dragOperationsMask: 1 };
  const drag = (type) => session.send("Input.dispatchDragEvent", { type, x: 150, y: 300, data });
  // As a hand would, it only lets go once the page shows that it takes the file.
  await drag("dragEnter");
  await expect(async () => {
    await drag("dragOver");
    expect(await page.locator(".dragging").isVisible()).toBe(true);
  }).toPass();
  await drag("drop");
}

/** Waits until a dropped file has been searched to its end. */
export const searched = (page) => expect(status(page)).toHaveText(/^Playing|^The file has ended/);

/** Presses a button, and returns the path of the file that this downloads. */
export async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  const saved = path.join(scratch(), file.suggestedFilename());
  await file.saveAs(saved);
  return saved;
}

export function fileWith(name, bytes) {
  const file = path.join(scratch(), name);
  fs.writeFileSync(file, bytes);
  return file;
}

export const go = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();

/** Exports from the Label page, and returns the ZIP's path, its files, and its tables as lists of rows. */
export async function exported(page, format = "Data set", choose = async () => {}) {
  await press(page, "Export");
  await page.getByRole("radio", { name: format }).check();
  await choose();
  const file = await download(page, "Export ZIP");
  const files = unzipSync(fs.readFileSync(file));
  const cells = (line) =>
    [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map((it) => it[1]?.replaceAll('""', '"') ?? it[2]);
  const table = (name) => {
    const [header, ...rows] = strFromU8(files[name]).trim().split("\n").map(cells);
    return rows.map((row) => Object.fromEntries(header.map((column, at) => [column, row[at]])));
  };
  const events = () =>
    strFromU8(files["events.jsonl"])
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return { file, files, table, events };
}

/** A headless browser's tab is never hidden by itself. */
export const setHidden = (page, value) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);

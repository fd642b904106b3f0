// Real handwriting, and writing it on a page.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { scratch } from "./handwave.js";

export const FMKIT = path.resolve("../shared/handwriting/fmkit");
let unpacked;

/** A file or folder among the real trajectories. */
export function trajectory(name) {
  if (!unpacked)
    execFileSync("tar", ["-xf", "../shared/handwriting/trajectories.tar.xz", "-C", (unpacked = scratch())]);
  return path.join(unpacked, name);
}

/** A folder with those files of a set whose user, content and seq pass. */
export function someOf(set, passes) {
  const folder = path.join(scratch(), set);
  fs.mkdirSync(folder);
  for (const name of fs.readdirSync(trajectory(set))) {
    const [, user, content, seq] = name.match(/^([^_]+)_(.+)_(\d+)\.csv$/);
    if (passes(user, content, Number(seq))) fs.linkSync(trajectory(`${set}/${name}`), path.join(folder, name));
  }
  return folder;
}

/** Draws a trajectory on the pad with a pen, stamped with its own times, and ends the take with Enter. */
export async function draw(page, name) {
  const rows = fs
    .readFileSync(trajectory(name), "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(",").map(Number));
  const pad = page.getByRole("img", { name: "Writing pad" });
  await pad.scrollIntoViewIfNeeded();
  const [box, session] = [await pad.boundingBox(), await page.context().newCDPSession(page)];
  const [xs, ys] = [1, 2].map((axis) => rows.map((row) => row[axis]));
  const [left, bottom] = [Math.min(...xs), Math.min(...ys)];
  const scale = 0.8 * Math.min(box.width / (Math.max(...xs) - left), box.height / (Math.max(...ys) - bottom));
  // The pad ends a take after a second without a move. With its clock behind every stamp, only Enter does.
  await page.evaluate(() => (performance.now = () => 0));
  const began = Date.now() / 1000;
  const send = (type, [ms, x, y]) =>
    session.send("Input.dispatchMouseEvent", {
      type,
      x: box.x + 0.1 * box.width + scale * (x - left),
      y: box.y + 0.9 * box.height - scale * (y - bottom),
      timestamp: began + ms / 1000,
      button: "left",
      buttons: type === "mouseReleased" ? 0 : 1,
      pointerType: "pen",
    });
  await Promise.all([
    send("mousePressed", rows[0]),
    ...rows.slice(1).map((row) => send("mouseMoved", row)),
    send("mouseReleased", rows.at(-1)),
  ]);
  await page.waitForFunction(() => new Promise((done) => requestAnimationFrame(() => done(true))));
  await page.keyboard.press("Enter");
  await page.evaluate(() => delete performance.now);
}

/** Has the page's motion sensors give a real glove's first sensor, and then stillness, 20 ms apart by the page's clock. */
export function wave(page) {
  const rows = fs
    .readFileSync(`${FMKIT}/glove/raw/user0_jisuanji_0.csv`, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(",").map(Number));
  return page.evaluate((rows) => {
    let now = performance.now();
    performance.now = () => now;
    for (const row of [...rows.slice(0, 130), ...Array(70).fill(Array(11).fill(0))]) {
      const [force, turn, gravity] = [2, 5, 8].map((at) => ({ x: -row[at + 1], y: row[at], z: row[at + 2] }));
      const [alpha, beta, gamma] = Object.values(turn).map((part) => (part * 180) / Math.PI);
      const all = { x: force.x + gravity.x, y: force.y + gravity.y, z: force.z + gravity.z };
      const motion = { acceleration: force, accelerationIncludingGravity: all, rotationRate: { alpha, beta, gamma } };
      dispatchEvent(
        Object.defineProperty(new DeviceMotionEvent("devicemotion", motion), "timeStamp", { value: (now += 20) }),
      );
    }
  }, rows);
}

// The binary, the browser and the real recordings, as tests and benchmarks use them.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

import { chromium } from "@playwright/test";

const BINARY = process.env.HANDWAVE ?? "target/release/handwave";

/** The unpacked real recordings; undefined where ../shared is absent. */
export const RECORDINGS = process.env.HANDWAVE_RECORDINGS;
export const SOFTWARE_GPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];

/** Runs a command with --json, and returns its lines. */
export function handwave(...args) {
  const text = execFileSync(BINARY, [...args.map(String), "--json"], { encoding: "utf8", maxBuffer: 1 << 28 });
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

const folders = [];
process.on("exit", () => folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

/** A folder that is removed when the process ends. */
export function scratch() {
  folders.push(fs.mkdtempSync(path.join(os.tmpdir(), "handwave-")));
  return folders.at(-1);
}

/** One simulated person's long recording of a set, and its true regions. */
export function simulatedStream(set, ...options) {
  const folder = path.join(scratch(), "stream");
  handwave("simulate", folder, "--set", set, "--streams", "--people", 1, ...options);
  const file = path.join(folder, "simulated-1.wav");
  return { file, regions: regionsOf(file) };
}

/** The Audacity track beside a recording. */
export function regionsOf(file) {
  const lines = fs
    .readFileSync(file.replace(/\.\w+$/, ".txt"), "utf8")
    .split("\n")
    .filter(Boolean);
  return lines.map((line) => line.split("\t")).map(([start, end, label]) => ({ start: +start, end: +end, label }));
}

/** Pairs each region with at most one event that overlaps it and has its label. */
export function hits(regions, events) {
  const left = new Set(events);
  return regions.flatMap((region) => {
    const event = [...left].find((it) => it.label === region.label && it.start < region.end && it.end > region.start);
    return left.delete(event) ? [{ region, event }] : [];
  });
}

/** The first seconds of a 16-bit mono WAV, as a recorder that was interrupted leaves them. */
export function beginningOf(file, secs) {
  const bytes = fs.readFileSync(file);
  const cut = path.join(scratch(), path.basename(file));
  fs.writeFileSync(cut, bytes.subarray(0, 44 + 2 * Math.round(secs * bytes.readUInt32LE(24))));
  return cut;
}

export async function serve() {
  const server = spawn(BINARY, ["serve", "--listen", "127.0.0.1:0", "--json"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(readline.createInterface(server.stdout), "line");
  return { url: JSON.parse(line).url, stop: () => server.kill() };
}

export function launch({ args = [], env = {} } = {}) {
  return chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-quic", ...args],
    ignoreDefaultArgs: env.PULSE_SERVER ? ["--mute-audio"] : [],
    env: { ...process.env, ...env },
  });
}

// The binary, the browser and the real recordings, as tests and benchmarks use them.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

import { chromium, firefox } from "@playwright/test";

export const BINARY = process.env.HANDWAVE ?? "target/release/handwave";
/** crates/cli/examples/room.rs */
export const ROOM = path.join(path.dirname(BINARY), "examples/room");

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

/** The regions of an Audacity track. */
export function regionsIn(track) {
  const rows = track.split("\n").filter(Boolean);
  return rows.map((row) => row.split("\t")).map(([start, end, label]) => ({ start: +start, end: +end, label }));
}

/** Those of the track beside a recording. */
export const regionsOf = (file) => regionsIn(fs.readFileSync(file.replace(/\.\w+$/, ".txt"), "utf8"));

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

/** Starts a server, on a free port and with new data unless told otherwise. `log` gathers its standard error. */
export async function serve({
  data = scratch(),
  port = 0,
  args = [],
  env = {},
  within = [],
  binary = BINARY,
  cwd,
} = {}) {
  const [command, ...rest] = [...within, binary, "serve", "--listen", `127.0.0.1:${port}`, "--data", data, ...args];
  const child = spawn(command, [...rest.map(String), "--json"], { cwd, env: { ...process.env, ...env } });
  const [log, exited] = [[], once(child, "exit")];
  readline.createInterface(child.stderr).on("line", (line) => log.push(line));
  const failed = once(child, "close").then(() => Promise.reject(new Error(`the server stopped: ${log.join("\n")}`)));
  failed.catch(() => {});
  const [line] = await Promise.race([once(readline.createInterface(child.stdout), "line"), failed]);
  const { url, local_url: localUrl, admin_link: adminLink } = JSON.parse(line);
  const stop = async (signal) => (child.kill(signal), (await exited)[0]);
  return {
    url,
    localUrl,
    adminLink,
    admin: adminLink?.split("key=")[1],
    data,
    port: new URL(localUrl).port,
    pid: child.pid,
    log,
    stop,
  };
}

const onPath = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

/**
 * With a `profile` folder, it gives a context whose storage is on disk. The `shell` is Chromium without its own windows,
 * and opens a page in half the time.
 */
export function launch({ args = [], env = {}, profile, shell, ...context } = {}) {
  const options = {
    executablePath: process.env.CHROMIUM ?? onPath(shell ? "chromium-headless-shell" : "chromium"),
    args: ["--disable-quic", ...args],
    ignoreDefaultArgs: env.PULSE_SERVER ? ["--mute-audio"] : [],
    env: { ...process.env, ...env },
  };
  return profile ? chromium.launchPersistentContext(profile, { ...options, ...context }) : chromium.launch(options);
}

export async function launchFirefox({ env = {} } = {}) {
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
    env: { ...process.env, ...env },
    firefoxUserPrefs: {
      "media.navigator.permission.disabled": true,
      "media.navigator.streams.fake": true,
      "media.cubeb.sandbox": false,
      "media.autoplay.default": 0,
    },
  });
  // Playwright sends commands for emulation that Firefox ESR lacks, and no test there needs them.
  const session = browser._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = (command, ...rest) =>
    command.startsWith("emulation.") ? Promise.resolve({}) : send(command, ...rest);
  return browser;
}

/** The same numbers from 0 to 1 for the same seed. */
export function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** A process's resident memory in MB: now, or with "VmHWM" at its most. */
export function residentMb(pid, measure = "VmRSS") {
  const status = `/proc/${pid}/status`;
  return fs.existsSync(status) ? (fs.readFileSync(status, "utf8").match(`${measure}:\\s*(\\d+)`)?.[1] ?? 0) / 1024 : 0;
}

/** A function that gives the memory of the browser's largest page process, workers included. */
export async function pageMemory(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  return () => Math.max(...processInfo.filter((it) => it.type === "renderer").map(({ id }) => residentMb(id)));
}

/** A folder of simulated clips, with a folder for each label and a metadata.csv. */
export function simulatedClips(...options) {
  const folder = path.join(scratch(), "clips");
  handwave("simulate", folder, "--clean", ...options);
  return folder;
}

/** The power of a few Hann-windowed DFT bins from this frequency on. */
function powerAt(samples, rateHz, hz) {
  const bin = (hz) => {
    let [re, im] = [0, 0];
    samples.forEach((sample, n) => {
      const weighted = sample * Math.sin((Math.PI * n) / samples.length) ** 2;
      re += weighted * Math.cos((2 * Math.PI * hz * n) / rateHz);
      im += weighted * Math.sin((2 * Math.PI * hz * n) / rateHz);
    });
    return re * re + im * im;
  };
  return [0, 7, 14, 21, 28, 35].reduce((sum, offset) => sum + bin(hz + offset), 0);
}

/** How far under the noise beside the carrier a float WAV is from 2 kHz away on, in dB, where that is least. */
export function rejectionDb(wav, carrierHz) {
  const samples = new Float32Array(new Uint8Array(wav.subarray(wav.indexOf("data") + 8)).buffer);
  const power = (hz) => powerAt(samples, wav.readUInt32LE(24), hz);
  const outside = [300, 1000, 3000, 8000, 12_000, carrierHz - 2100, carrierHz + 2000].map(power);
  return 10 * Math.log10(power(carrierHz - 800) / Math.max(...outside));
}

// A room inside the page's own audio graph, where a busy machine delays sound and never drops it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";

import { ROOM } from "../handwave.js";
import { install } from "./install.js";

const GESTURES = ["push", "pull", "double-tap", "wave"];
const WORKLET = fs.readFileSync(new URL("worklet.js", import.meta.url), "utf8");

/** `gain` is from speaker to microphone, and 0 a muted speaker. With `opposite`, the two channels would cancel. */
const USUAL = { rateHz: 48_000, gain: 0.5, noise: 1e-4, driftHz: 0, neighbourHz: 0, opposite: false };

const echoOf = (...options) =>
  execFileSync(ROOM, ["echo", ...options.map(String)], { maxBuffer: 1 << 26 }).toString("base64");
let gestures;

/** Call this before the page loads. The browser must give a microphone, whose own sound goes unheard. */
export async function addRoom(page, settings = {}) {
  const takesOf = (name) => [1, 2, 3, 4, 5].map((seed) => echoOf("--gestures", name, "--seed", seed));
  gestures ??= Object.fromEntries(GESTURES.map((name) => [name, takesOf(name)]));
  await page.addInitScript(install, { worklet: WORKLET, settings: { ...USUAL, ...settings }, gestures });

  const call = (name, argument) => page.evaluate(([name, argument]) => window.room[name](argument), [name, argument]);
  const state = () => call("state");
  const steady = () => call("steady");
  const echo = (...options) => steady().then(() => call("echo", echoOf(...options)));
  return {
    /** What the speaker plays and has played, and how many microphones are open. */
    state,
    set: (changed) => call("set", changed),
    /** Waits until one tone has sounded for long enough to be listened with. */
    steady,
    /** Waits for so many seconds of audio. */
    pass: (secs) => call("pass", secs),

    // Each of these waits for a steady tone, and returns when the hand is done.
    perform: (gesture) => steady().then(() => call("perform", gesture)),
    routine: async (names) => (
      await steady(),
      echo("--gestures", names, "--seed", 7, "--carrier-hz", (await state()).hz)
    ),
    /** A real sonar recording's baseband is what the room does to the tone. */
    replay: (recording) => echo("--recording", recording),

    /** The microphone hears a 16-bit mono WAV of the room's rate, after 4 s of its opening noise to get used to. */
    sound(file) {
      const samples = new Int16Array(new Uint8Array(fs.readFileSync(file).subarray(44)).buffer);
      const floats = Buffer.from(Float32Array.from(samples, (it) => it / 32768).buffer);
      const opening = floats.subarray(0, 4 * 10_000);
      return call("sound", Buffer.concat([...Array(20).fill(opening), floats]).toString("base64"));
    },
  };
}

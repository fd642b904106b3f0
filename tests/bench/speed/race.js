// Two ways to do one job, timed in turn.
import { execFileSync } from "node:child_process";
import path from "node:path";

import { figure, median } from "../figures.js";

/** Where `./dev bench speed` installs the peers. */
export const PEERS = process.env.HANDWAVE_PEERS;

/** Runs a script of ../peers, and returns the JSON that it prints. */
export function python(script, ...args) {
  const command = ["-B", path.join(import.meta.dirname, "../peers", script), ...args.map(String)];
  const options = { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(path.join(PEERS, "python/bin/python"), command, options));
}

/**
 * Each side gives its own milliseconds. The first is Handwave, and `atLeast` is its target against the second; any
 * further sides are only reported.
 */
export async function race(name, sides, { rounds = 5, atLeast } = {}) {
  const times = Object.keys(sides).map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [side, time] of Object.values(sides).entries()) times[side].push(await time());
  const medians = times.map(median);
  for (const [side, who] of Object.keys(sides).entries()) {
    figure(`${name}: ${who}, ms`, medians[side]);
    if (side > 0) figure(`${name}: times as fast as ${who}`, medians[side] / medians[0], side === 1 ? { atLeast } : {});
  }
}

/** A race between different results means nothing, so this ends the benchmark unless they agree. */
export function agree(name, value, { atLeast = -Infinity, atMost = Infinity }) {
  if (!(value >= atLeast && value <= atMost)) throw new Error(`the two sides differ. ${name}: ${value}`);
  figure(name, value);
}

// How a benchmark runs its parts, and prints its figures.
import { execFileSync } from "node:child_process";
import path from "node:path";

const json = process.argv.includes("--json");
const only = process.argv.slice(2).filter((argument) => !argument.startsWith("--"));

/** Prints one figure. `goal` is `{ atLeast }`, `{ atMost }`, or absent for a figure that is only reported. */
export function figure(name, value, { atLeast, atMost } = {}) {
  const target = atLeast ?? atMost ?? null;
  const met = target === null ? null : atLeast === undefined ? value <= atMost : value >= atLeast;
  value = Number(value.toFixed(3));
  if (json) return console.log(JSON.stringify({ figure: name, value, target, met }));
  const goal =
    target === null ? "" : `  (${atLeast === undefined ? "at most" : "at least"} ${target}: ${met ? "met" : "MISSED"})`;
  console.log(`${name}: ${value}${goal}`);
}

/** Runs the parts that were named on the command line, or else all of them. */
export async function run(parts) {
  const unknown = only.find((name) => !(name in parts));
  if (unknown) throw new Error(`there is no part named ${unknown}; the parts are ${Object.keys(parts).join(", ")}`);
  for (const name of only.length > 0 ? only : Object.keys(parts)) await parts[name]();
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
export const median = (values) => quantile(values, 0.5);

/** The milliseconds that some work takes. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** Runs some of Cargo's tests on the release build, and returns what they print. It throws if one fails. */
export function inRust(target, ...names) {
  const command = ["test", "--release", "--locked", ...target, "--", "--include-ignored", "--nocapture", ...names];
  const env = { ...process.env, HANDWAVE_SITE: path.resolve("dist") };
  return JSON.parse(execFileSync("cargo", command, { env, encoding: "utf8" }).match(/{.*}/)[0]);
}

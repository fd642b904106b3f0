// Each limit of docs/formats.md and docs/api.md, just under and just over, with memory and time capped.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { zipSync } from "fflate";

import { newId, newStudy, takeWav, wavHeader } from "../support/api.js";
import { BINARY, residentMb, scratch, serve } from "../support/handwave.js";
import { datasetOf } from "./datasets.js";
import { figure, run, timed } from "./figures.js";

const CAPPED = ["prlimit", `--data=${3 * 2 ** 30}`];
const [MB, MOST_SECS, REFUSAL_SECS] = [2 ** 20, 180, 10];
const folder = scratch();

function file(name, ...pieces) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), Buffer.concat(pieces.map((piece) => Buffer.from(piece))));
  return path.join(folder, name);
}

/** A 16-bit WAV of a low buzz, which is different for each `number`. */
function buzz(secs, { rateHz = 8000, channels = 1, number = 0 } = {}) {
  const samples = Int16Array.from(
    { length: Math.round(secs * rateHz) * channels },
    (_, n) => 9000 * Math.sin((n * n) / (number + 999)),
  );
  const header = wavHeader(samples.byteLength, rateHz, 16);
  header.writeUInt16LE(channels, 22);
  header.writeUInt16LE(2 * channels, 32);
  header.writeUInt32LE(2 * channels * rateHz, 28);
  return Buffer.concat([header, Buffer.from(samples.buffer)]);
}

const clips = (count, labelOf) =>
  datasetOf(
    Array.from({ length: count }, (_, number) => ({
      file: file(`clips/${number}.wav`, buzz(0.1, { number })),
      label: labelOf(number),
    })),
  );
const padded = (text, bytes) => [text, Buffer.alloc(bytes - text.length, "\n")];
const output = () => path.join(scratch(), "out");
const zipped = (bytes) =>
  zipSync({ "a/a.wav": [Buffer.concat([wavHeader(bytes - 44, 8000, 16), Buffer.alloc(bytes - 44)]), { level: 1 }] });
const circle =
  "t_ms,x,y\n" + Array.from({ length: 50 }, (_, n) => `${20 * n},${Math.cos(n / 8)},${Math.sin(n / 8)}\n`).join("");

/** A value within the limit and one past it, what the refusal says, and the command for a value. */
const COMMANDS = {
  "the shortest sonar clip": [
    0.201,
    0.199,
    /too short/,
    (secs) => ["predict", "gestures", file("a.wav", takeWav(secs))],
  ],
  "the shortest tap": [0.051, 0.049, /too short/, (secs) => ["predict", "taps", file("a.wav", buzz(secs))]],
  "the longest clip": [
    60,
    60.01,
    /too long/,
    (secs) => ["predict", "taps", file("a.wav", buzz(secs, { rateHz: 192_000 }))],
  ],
  "the lowest rate": [8000, 7999, /sample rate/, (rateHz) => ["predict", "taps", file("a.wav", buzz(1, { rateHz }))]],
  "the highest rate": [
    192_000,
    192_001,
    /sample rate/,
    (rateHz) => ["predict", "taps", file("a.wav", buzz(1, { rateHz }))],
  ],
  channels: [26, 27, /channels/, (channels) => ["predict", "taps", file("a.wav", buzz(1, { channels }))]],
  "a table": [
    256 * MB,
    256 * MB + 1,
    /256 MB/,
    (bytes) => ["convert", file("a.csv", ...padded("file_name,label\na.wav,x", bytes)), `${output()}.json`],
  ],
  "a label track": [
    256 * MB,
    256 * MB + 1,
    /256 MB/,
    (bytes) => ["convert", file("a.txt", ...padded("0\t1\tx", bytes)), `${output()}.json`],
  ],
  "a handwriting file": [
    64 * MB,
    64 * MB + 1,
    /64 MB/,
    (bytes) => ["inspect", file("a.csv", ...padded(circle, bytes))],
  ],
  "a compressed file in a ZIP": [
    1024 * MB - 2,
    1024 * MB + 2,
    /unpack/,
    (bytes) => ["convert", file("a.zip", zipped(bytes)), output(), "--to", "study", "--no-audio"],
  ],
  labels: [1000, 1001, /1000 labels/, (count) => ["train", clips(count, (number) => `l${number}`), "--out", output()]],
  "a label's letters": [100, 101, /100/, (count) => ["convert", clips(1, () => "é".repeat(count)), output()]],
  "clips for cluster": [5000, 5001, /5000/, (count) => ["cluster", clips(count, () => "x")]],
};

async function commands() {
  for (const [name, [under, over, refusal, argumentsOf]] of Object.entries(COMMANDS))
    for (const value of [under, over]) {
      const [command, ...args] = [...CAPPED, BINARY, ...argumentsOf(value)];
      const [began, timeout] = [performance.now(), 1000 * (value === under ? MOST_SECS : REFUSAL_SECS)];
      const { status, stderr } = spawnSync(command, args, {
        timeout,
        encoding: "utf8",
        stdio: ["ignore", "ignore", "pipe"],
        maxBuffer: 1 << 28,
      });
      report(
        name,
        value,
        value === under ? status === 0 : status === 1 && refusal.test(stderr),
        performance.now() - began,
        stderr,
      );
    }
}

function report(name, value, isRight, ms, answer) {
  figure(`${name} at ${value}, s`, ms / 1000);
  if (isRight) return;
  console.error(`${name} at ${value} went wrong: ${answer?.slice(0, 300)}`);
  process.exitCode = 1;
}

async function routes() {
  const server = await serve({ within: CAPPED, args: ["--log", "error"] });
  try {
    const { owner, invitation, classes } = await newStudy(server);
    const participant = await invitation.join();
    const named = () => owner.event({ "person-named": { person: owner.person, name: "x" } });
    const push = (by) => (bytes) => by.ask("POST", "events", Buffer.from("[]".padEnd(bytes)));
    const label = (number) => ({ "class-set": { id: newId(), class: { name: `l${number}` } } });
    let labels = classes.length;
    for (const [name, [under, over, ask]] of Object.entries({
      "a participant's file": [
        16 * MB - 4,
        16 * MB + 4,
        (bytes) =>
          participant
            .take(
              classes[0],
              Buffer.concat([wavHeader(bytes - 44, 192_000, 32), Buffer.alloc(bytes - 44, takeWav().subarray(44))]),
              null,
            )
            .send(),
      ],
      "a participant's push": [MB, MB + 1, push(participant)],
      "an owner's push": [16 * MB, 16 * MB + 1, push(owner)],
      "events in a push": [10_000, 10_001, (length) => owner.send(Array.from({ length }, named))],
      "a study's labels": [
        1000,
        1001,
        (count) => owner.push(...Array.from({ length: count - labels }, () => label(labels++))),
      ],
    }))
      for (const value of [under, over]) {
        let failure;
        const ms = await timed(() => ask(value).catch((error) => (failure = error.message)));
        report(name, value, value === under ? !failure : /too-large|1000|1,000/.test(failure), ms, failure);
      }
    figure("the server's memory at its most, MB", residentMb(server.pid, "VmHWM"));
  } finally {
    await server.stop();
  }
}

await run({ commands, routes });

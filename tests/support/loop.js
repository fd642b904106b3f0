// A closed loop: the page's speaker, through PulseAudio and the simulator's room, into the page's microphone.
// A busy machine can drop its samples, so it is for what only real devices show. All else has room/.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";

import { expect } from "@playwright/test";

import { ROOM, scratch } from "./handwave.js";

/**
 * Starts a private sound server. `room` holds the arguments of `room air`. A lossy
 * loop has the browser resample 44.1 kHz to a 48 kHz device and back, which costs 29 dB at 20 kHz.
 */
export async function startLoop({ room = [], lossy = false, speakerName = "Speaker", microphoneRate = 48000 } = {}) {
  const folder = scratch();
  const config = path.join(folder, "daemon.conf");
  fs.writeFileSync(config, `default-sample-rate = ${lossy ? 44100 : 48000}\n`);
  const env = {
    XDG_RUNTIME_DIR: folder,
    PULSE_STATE_PATH: folder,
    PULSE_CONFIG: config,
    PULSE_SERVER: `unix:${folder}/socket`,
  };
  const children = [];
  const run = (command, args, stdio) => {
    children.push(spawn(command, args, { env: { ...process.env, ...env }, stdio }));
    return children.at(-1);
  };
  const pactl = (...args) =>
    execFileSync("pactl", args, { env: { ...process.env, ...env }, encoding: "utf8", stdio: "pipe" });

  const modules = [
    `module-native-protocol-unix auth-anonymous=1 socket=${folder}/socket`,
    `module-null-sink sink_name=speaker rate=48000 channels=1 format=float32le sink_properties=device.description=${speakerName}`,
    `module-null-sink sink_name=air rate=${microphoneRate} channels=1 format=float32le`,
    "module-remap-source master=air.monitor source_name=mic source_properties=device.description=Microphone",
  ];
  run(
    "pulseaudio",
    ["-n", "--daemonize=no", "--exit-idle-time=-1", ...modules.flatMap((module) => ["-L", module])],
    "ignore",
  );
  await expect(() => pactl("set-default-source", "mic")).toPass();
  pactl("set-default-sink", "speaker");

  const format = ["--raw", "--format=float32le", "--rate=48000"];
  const recorder = run(
    "parec",
    [...format, "--channels=1", "--device=speaker.monitor", "--latency-msec=10"],
    ["ignore", "pipe", "ignore"],
  );
  const player = run(
    "pacat",
    [...format, "--channels=1", "--device=air", "--latency-msec=150"],
    ["pipe", "ignore", "ignore"],
  );
  const orders = path.join(folder, "orders");
  execFileSync("mkfifo", [orders]);
  const air = run(ROOM, ["air", ...room.map(String), "--orders", orders], [recorder.stdout, player.stdin, "pipe"]);
  // The room holds these ends now, and this process must not read from them too.
  recorder.stdout.destroy();
  player.stdin.destroy();
  const states = [];
  readline.createInterface(air.stderr).on("line", (line) => line.startsWith("{") && states.push(JSON.parse(line)));
  await expect.poll(() => states.length).toBeGreaterThan(5);

  return {
    env,
    pactl,
    /** What the speaker plays, and whether that has been steady for long enough to be listened with. */
    state: () => states.at(-1),
    /** Has the simulated hand do a gesture now. */
    perform: (gesture) => fs.promises.writeFile(orders, gesture),
    loudestDbfs: () => Math.max(...states.map((state) => state.dbfs)),
    /** How many programs have the microphone open. */
    listeners: () => pactl("list", "source-outputs").match(/application\.name = "Chrom/g)?.length ?? 0,
    stop: () => children.reverse().forEach((child) => child.kill()),
  };
}

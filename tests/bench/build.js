// How long building and testing take, for docs/building.md. It works on clones of the last commit.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

import { launch, scratch } from "../support/handwave.js";
import { freePort } from "../support/services.js";
import { figure, run, timed } from "./figures.js";

const folder = scratch();
const clone = path.join(folder, "main");
const cache = process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache");
/** Builds go where `.ci/run` keeps them. */
const WARM = { CARGO_TARGET_DIR: path.join(cache, "handwave/target"), ...process.env };
const COLD = {
  ...process.env,
  XDG_CACHE_HOME: path.join(folder, "cache"),
  CARGO_HOME: path.join(folder, "cargo"),
  MAMBA_ROOT_PREFIX: path.join(folder, "mamba"),
  CARGO_TARGET_DIR: path.join(folder, "target"),
  PATH: process.env.PATH.replace(`${cache}/handwave/toolchain/bin:`, ""),
};
fs.symlinkSync(path.resolve("../shared"), path.join(folder, "shared"));

function cloneAnew() {
  fs.rmSync(clone, { recursive: true, force: true });
  execFileSync("git", ["clone", "--quiet", ".", clone]);
}

/** Runs a command in the clone, with its output on standard error. It throws if that fails. */
const inClone = (command, ...args) => execFileSync(command, args, { cwd: clone, env: WARM, stdio: ["ignore", 2, 2] });

function edit(file, from, to) {
  const text = fs.readFileSync(path.join(clone, file), "utf8");
  if (!text.includes(from)) throw new Error(`${file} no longer has ${from}`);
  fs.writeFileSync(path.join(clone, file), text.replace(from, to));
}

/** Starts a command of `./dev` that serves, and has a browser use it once it has printed its address. */
async function serving(args, env, use) {
  const child = spawn("./dev", args.map(String), { cwd: clone, env, stdio: ["ignore", "pipe", 2] });
  const browser = await launch();
  try {
    for await (const line of readline.createInterface(child.stdout)) {
      const [url] = line.match(/http:\/\/127[\d.:]+\//) ?? [];
      if (!url) continue;
      const page = await browser.newPage();
      page.setDefaultTimeout(0);
      await page.goto(url);
      await page.getByRole("rowheader", { name: "push" }).waitFor();
      return await use(page);
    }
    throw new Error(`./dev ${args[0]} stopped`);
  } finally {
    await browser.close();
    if (child.kill()) await once(child, "exit");
  }
}

const minutesOf = async (work) => (await timed(work)) / 60_000;

await run({
  async start() {
    const began = performance.now();
    cloneAnew();
    await serving(["start", "--listen", "127.0.0.1:0"], COLD, () => {
      const minutes = (performance.now() - began) / 60_000;
      figure("from a fresh clone and empty caches to the Live page with its model, minutes", minutes, { atMost: 10 });
    });
  },

  async watch() {
    cloneAnew();
    await serving(["watch", "--port", await freePort()], WARM, async (page) => {
      const secs = [];
      for (let [round, title] = [0, "See your hand with sound"]; round < 3; round++) {
        const edited = `See your hand, round ${round}`;
        edit("web/app/src/views/curtain.rs", title, (title = edited));
        secs.push((await timed(() => page.getByText(edited).waitFor())) / 1000);
      }
      figure("from an edit of one view to the reloaded page, the slowest of 3, s", Math.max(...secs), { atMost: 20 });
    });
  },

  async study() {
    cloneAnew();
    inClone("./dev", "test", "study");
    const secs = [];
    for (const round of [1, 2, 3]) {
      edit("crates/study/src/run.rs", "let total = ", `let total = std::hint::black_box(${round}) - ${round} + `);
      secs.push((await timed(() => inClone("./dev", "test", "study"))) / 1000);
    }
    figure("from an edit in crates/study to the result of its tests, the slowest of 3, s", Math.max(...secs), {
      atMost: 15,
    });
  },

  /** The whole suite three times. Any failure ends it. */
  async ci() {
    cloneAnew();
    figure(".ci/run, to fill its cache, minutes", await minutesOf(() => inClone("bash", ".ci/run")));

    cloneAnew();
    // A new public item, and a change that the compiler cannot see through, so that every binary differs.
    edit("crates/signal/src/segment.rs", "self.frame += 1;", "self.frame += std::hint::black_box(FRAME_STEP);");
    edit("crates/signal/src/segment.rs", "struct Open {", "pub const FRAME_STEP: u64 = 1;\n\nstruct Open {");
    const minutes = await minutesOf(() => inClone("bash", ".ci/run"));
    figure(".ci/run on a fresh clone with an edit in crates/signal, minutes", minutes, { atMost: 12 });

    // Each in a session of its own, since Linux shares the cores out by session.
    const loops = os.cpus().map(() => spawn("sh", ["-c", "while :; do :; done"], { detached: true }));
    try {
      figure(
        ".ci/run again, beside a busy loop on each core, minutes",
        await minutesOf(() => inClone("bash", ".ci/run")),
      );
    } finally {
      loops.forEach((loop) => loop.kill());
    }
  },
});

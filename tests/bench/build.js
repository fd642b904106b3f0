// How long building and testing take, for docs/building.md. It works on a clone of the last commit, with empty caches.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";

import { launch, scratch } from "../support/handwave.js";
import { freePort } from "../support/services.js";
import { figure, median, run, timed } from "./figures.js";

/** With HANDWAVE_BENCH_FOLDER it is kept, so that the parts can be run one at a time. */
const folder = process.env.HANDWAVE_BENCH_FOLDER ?? scratch();
const [clone, cache] = [path.join(folder, "main"), path.join(folder, "cache")];
const env = {
  ...process.env,
  XDG_CACHE_HOME: cache,
  CARGO_HOME: path.join(folder, "cargo"),
  MAMBA_ROOT_PREFIX: path.join(folder, "mamba"),
  // Where `.ci/run` builds, so that all parts share one.
  CARGO_TARGET_DIR: path.join(cache, "handwave/target"),
};

function cloneAnew() {
  fs.rmSync(clone, { recursive: true, force: true });
  execFileSync("git", ["clone", "--quiet", ".", clone]);
  if (!fs.existsSync(path.join(folder, "shared")))
    fs.symlinkSync(path.resolve("../shared"), path.join(folder, "shared"));
}

/** Runs a command in the clone, with its output on standard error. It throws if that fails. */
const inClone = (command, ...args) => execFileSync(command, args, { cwd: clone, env, stdio: ["ignore", 2, 2] });

function edit(file, from, to) {
  const text = fs.readFileSync(path.join(clone, file), "utf8");
  if (!text.includes(from)) throw new Error(`${file} no longer has ${from}`);
  fs.writeFileSync(path.join(clone, file), text.replace(from, to));
}

/** Starts a command of `./dev` that serves, and has a browser use it once it has printed its address. */
async function serving(args, use) {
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

await run({
  async start() {
    const began = performance.now();
    const minutes = () => (performance.now() - began) / 60_000;
    cloneAnew();
    await serving(["start", "--listen", "127.0.0.1:0"], async (page) => {
      figure("from a fresh clone and empty caches to the Live page with its model, minutes", minutes(), { atMost: 10 });
      await page.getByText("WebGPU is still being built").waitFor({ state: "hidden" });
      figure("until that page has picked up the WebGPU worker, minutes", minutes());
    });
  },

  watch: async () =>
    serving(["watch", "--port", await freePort()], async (page) => {
      const secs = [];
      for (let [round, title] = [0, "See your hand with sound"]; round < 3; round++) {
        const edited = `See your hand, ${Date.now()}`;
        edit("web/app/src/views/curtain.rs", title, (title = edited));
        secs.push((await timed(() => page.getByText(edited).waitFor())) / 1000);
      }
      figure("from an edit of one view to the reloaded page, median of 3, s", median(secs), { atMost: 20 });
    }).finally(() => inClone("git", "checkout", "--quiet", ".")),

  async study() {
    inClone("./dev", "test", "study");
    const secs = [];
    for (const round of [1, 2, 3]) {
      edit("crates/study/src/run.rs", "let total = ", `let total = std::hint::black_box(${round}) - ${round} + `);
      secs.push((await timed(() => inClone("./dev", "test", "study"))) / 1000);
    }
    inClone("git", "checkout", "--quiet", ".");
    figure("from an edit in crates/study to the result of its tests, median of 3, s", median(secs), { atMost: 15 });
  },

  async "ci-first"() {
    cloneAnew();
    figure("the first .ci/run, minutes", (await timed(() => inClone("bash", ".ci/run"))) / 60_000, { atMost: 45 });
  },

  async ci() {
    cloneAnew();
    // A new constant and a changed function, as a real edit has.
    edit("crates/signal/src/segment.rs", "self.frame += 1;", "self.frame += FRAME_STEP;");
    edit("crates/signal/src/segment.rs", "struct Open {", "const FRAME_STEP: u64 = 1;\n\nstruct Open {");
    const ms = await timed(() => inClone("bash", ".ci/run"));
    figure(".ci/run on a fresh clone with an edit in crates/signal, minutes", ms / 60_000, { atMost: 12 });
  },

  async again() {
    figure("./dev test with nothing to build, minutes", (await timed(() => inClone("./dev", "test"))) / 60_000);
  },

  async busy() {
    const loops = os.cpus().map(() => spawn("sh", ["-c", "while :; do :; done"]));
    try {
      figure(
        "the same beside a busy loop on each core, minutes",
        (await timed(() => inClone("./dev", "test"))) / 60_000,
      );
    } finally {
      loops.forEach((loop) => loop.kill());
    }
  },
});

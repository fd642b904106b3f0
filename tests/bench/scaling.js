// Commands, routes and page actions on a usual study and on one ten times as large, for docs/speed.md.
import fs from "node:fs";
import path from "node:path";

import { call, newStudy, takeWav, wavHeader } from "../support/api.js";
import { handwave, launch, scratch, serve } from "../support/handwave.js";
import { cells, choose, importFolder, keys, saved, settled } from "../support/labeling.js";
import { download, expect, go, press } from "../support/page.js";
import { tickOnly } from "../support/training.js";
import { trajectory } from "../support/writing.js";
import { datasetOf, longRecording, rowsOf } from "./datasets.js";
import { figure, run, timed } from "./figures.js";

const SIZES = [300, 3000];
const PATIENCE_MS = 900_000;

/** So many different files of the real `hands21`, each time round a little shorter. */
function clipsOf(count) {
  const [rows, folder] = [rowsOf("hands21"), scratch()];
  const made = Array.from({ length: count }, (_, at) => {
    const [row, file] = [rows[(97 * at) % rows.length], path.join(folder, `${at}.wav`)];
    const samples = fs.readFileSync(row.file).subarray(44 + 960 * Math.floor(at / rows.length));
    fs.writeFileSync(file, Buffer.concat([wavHeader(samples.length, 48_000, 16), samples]));
    return { ...row, file };
  });
  return datasetOf(made, fs.renameSync);
}

/** `steps` is given a size, and a function that times one step under its name. */
async function atBothSizes(steps) {
  const times = new Map();
  for (const size of SIZES)
    await steps(size, async (name, work) => times.set(name, [...(times.get(name) ?? []), await timed(work)]));
  for (const [name, [usual, large]] of times)
    figure(`${name}: ${usual.toFixed(0)} ms, and at ten times`, Math.round(large));
}

const commands = () =>
  atBothSizes(async (size, time) => {
    const [clips, long, folder] = [clipsOf(size), longRecording(size), scratch()];
    const at = (name) => path.join(folder, name);
    const brief = ["--set", "training.epochs=2", "--set", "training.min_steps=0"];
    for (const [name, ...args] of [
      ["inspect", "inspect", clips],
      ["predict", "predict", "gestures", clips],
      ["detect, a second for each clip", "detect", "gestures", long],
      ["train ensemble, two epochs", "train", clips, "--out", at("net"), ...brief],
      ["train teach", "train", clips, "--out", at("teach"), "--recipe", "teach"],
      ["evaluate a model, with a report", "evaluate", clips, "--model", at("net"), "--report", at("report.html")],
      ["evaluate teach (all pairs)", "evaluate", clips, "--recipe", "teach", "--max-folds", 1],
      ["calibrate", "calibrate", at("net"), clips, "--out", at("calibrated")],
      ["cluster (all pairs)", "cluster", clips],
      ["convert to a study", "convert", clips, at("study.zip"), "--to", "study"],
      ...["audiofolder", "audacity", "label-studio", "edge-impulse"].map((to) => [
        `convert a study to ${to}`,
        "convert",
        at("study.zip"),
        at(to),
        "--to",
        to,
      ]),
      ["convert from Label Studio", "convert", at("label-studio"), at("again")],
      ["simulate", "simulate", at("simulated"), "--people", size / 60, "--takes", 3],
    ])
      await time(name, () => handwave(...args));
    const writings = fs.readdirSync(trajectory("signatures")).map((name) => trajectory(`signatures/${name}`));
    const probes = Array.from({ length: size }, (_, at) => writings[at % writings.length]);
    await time("verify", () => handwave("verify", "--enrol", ...writings.slice(0, 5), "--probe", ...probes));
    for (const made of [clips, long, folder]) fs.rmSync(made, { recursive: true });
  });

const routes = () =>
  atBothSizes(async (size, time) => {
    const server = await serve({ args: ["--log", "error"] });
    try {
      const { owner, classes, invitation } = await newStudy(server);
      const people = [];
      for (let person = 0; person < size / 30; person++) people.push(await invitation.join({ isPublic: true }));
      const takes = people.flatMap((it) =>
        Array.from({ length: 30 }, (_, at) => it.take(classes[at % 3], takeWav(0.25))),
      );
      await time("send every take", () =>
        Promise.all(
          people.map(async (_, person) => {
            for (const take of takes.slice(30 * person, 30 * person + 30)) await take.send();
          }),
        ),
      );
      const [annotator, [first], model] = [
        await owner.invite("annotator"),
        takes,
        fs.readFileSync("public/models/taps.safetensors"),
      ];
      const backup = path.join(scratch(), "backup.zip");
      for (const [name, work] of Object.entries({
        "GET seat": () => call(server.localUrl, owner.key, "GET", "seat"),
        "GET studies": () => call(server.localUrl, server.admin, "GET", "studies"),
        "GET notice": () => invitation.ask("GET", "notice"),
        "GET events, as the owner": () => owner.pull(),
        "GET events, as an annotator": () => annotator.pull(),
        "GET events, as a participant": () => people[0].pull(),
        "POST one event": () => annotator.push(annotator.label(first.clip, classes[0])),
        "POST a label for every clip": () => annotator.push(...takes.map((it) => annotator.label(it.clip, classes[1]))),
        "PUT and POST one take": () => people[0].take(classes[0]).send(),
        "GET a recording": () => annotator.ask("GET", `recordings/${first.hash}`),
        "GET links": () => owner.ask("GET", "links"),
        "POST links": () => owner.invite("viewer"),
        "POST participants": () => invitation.join(),
        "POST turns": () => people[0].ask("POST", "turns", { carriers_hz: [19_000] }),
        "PUT model": () => owner.ask("PUT", "model?name=taps", model),
        "GET model": () => people[0].ask("GET", "model"),
        "POST export": () => owner.ask("POST", "export", { format: "audiofolder" }),
        "POST export, public with features": () => owner.ask("POST", "export", { public: true, features: true }),
        backup: () => handwave("backup", backup, "--data", server.data),
        restore: () => handwave("restore", backup, "--data", scratch()),
        "DELETE a link": () => owner.ask("DELETE", `links/${annotator.id}`),
        "DELETE a participant": () => owner.ask("DELETE", `participants/${people[1].person}`),
        "DELETE the study": () => owner.ask("DELETE", ""),
      }))
        await time(name, work);
    } finally {
      await server.stop();
    }
  });

/** Each time includes some 50 ms of the browser's driver. */
const pages = () =>
  atBothSizes(async (size, time) => {
    const [server, clips] = [await serve(), clipsOf(size)];
    const context = await launch({
      profile: scratch(),
      viewport: { width: 1440, height: 900 },
      serviceWorkers: "block",
    });
    try {
      const page = await context.newPage();
      page.setDefaultTimeout(PATIENCE_MS);
      await page.goto(`${server.url}#label`);
      const drawn = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
      const keyed = (...names) => keys(page, ...names).then(() => saved(page));
      const exporting = (format) => async () => {
        await press(page, "Export");
        await page.getByRole("radio", { name: format }).check();
        await download(page, "Export ZIP");
      };
      for (const [name, work] of Object.entries({
        import: () => importFolder(page, clips, PATIENCE_MS),
        "look through the clips, in the background": () => settled(page, PATIENCE_MS),
        "open it again": () => page.reload().then(() => expect(cells(page).first()).toBeVisible()),
        "sort by file name": () => choose(page, "Order", "By file name"),
        "compare the clips again, and sort the least sure first": () => choose(page, "Order", "Least sure first"),
        "label one clip": () => keyed("1"),
        "label all clips": () => keyed("Control+a", "2"),
        "undo that": () => keyed("Control+z"),
        "open the editor": () => keys(page, "Shift+E").then(() => page.getByRole("application").waitFor()),
        "close it": () => keys(page, "Escape"),
        ...Object.fromEntries(
          ["Map", "Recordings", "Labels", "Review", "Queue"].map((tab) => [`show ${tab}`, () => press(page, tab)]),
        ),
        "export a data set": exporting("Data set"),
        "export the study": exporting("Whole study"),
        "open Train": () => go(page, "Train").then(() => tickOnly(page, ["teach"])),
        "train teach": () => press(page, "Train").then(() => page.getByRole("button", { name: "Export" }).waitFor()),
      }))
        await time(name, () => work().then(drawn));
    } finally {
      await context.close();
      await server.stop();
    }
  });

await run({ commands, routes, pages });

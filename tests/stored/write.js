// Writes a small file of each format into a new folder, to be kept once a version is released: `node write.js FOLDER`.
import fs from "node:fs";
import path from "node:path";

import { newId, newStudy, takeWav } from "../support/api.js";
import { handwave, launch, serve, simulatedClips } from "../support/handwave.js";
import { labelsIn, storageOf } from "../support/stored.js";

const at = (name) => path.join(process.argv[2], name);
fs.mkdirSync(at(""));

const clips = simulatedClips("--set", "taps", "--people", 1, "--takes", 2, "--rate", 16_000);
fs.copyFileSync(path.join(clips, "Pad", fs.readdirSync(path.join(clips, "Pad"))[0]), at("clip.wav"));
const answers = {};
for (const [name, ...options] of [
  ["network", "--recipe", "mel-cnn-paper", "--set", "front.bands=16", "--set", "members.0.layers.4.dense=16"],
  ["examples", "--recipe", "teach", "--set", "front.frames=8"],
]) {
  handwave("train", clips, "--out", at(`${name}.safetensors`), "--about", "Simulated taps.", ...options);
  answers[name] = handwave("predict", at(`${name}.safetensors`), at("clip.wav"))[0].probabilities;
}

// A study with every kind of change that a script can make.
const server = await serve({ data: at("server") });
const { owner, classes, invitation } = await newStudy(server);
const [participant, annotator] = [await invitation.join({ isPublic: true }), await owner.invite("annotator", "second")];
const { clip, hash } = await participant.take(classes[0], takeWav(0.25)).send();
const [drawn, span] = [newId(), { start: 1000, end: 11_000 }];
await participant.push({ "clip-spoilt": { clip, reason: "no-motion" } }, "finished");
await annotator.push(
  { "clip-added": { clip: drawn, recording: hash, span, cut: "drawn" } },
  { "clip-moved": { clip: drawn, span: { ...span, start: 500 } } },
  annotator.label(drawn, classes[1]),
  { "remark-set": { clip: drawn, note: "zögernd, =1+1", doubt: true } },
);
await owner.push(
  { "clip-spoilt": { clip, reason: null } },
  { "clip-removed": { clip: drawn, removed: false } },
  { "label-set": { clip, layer: { model: "m" }, verdict: { class: classes[2] }, how: { suggested: 0.5 } } },
  { "label-set": { clip: drawn, layer: "review", verdict: { class: classes[2] }, how: "corrected" } },
  { "example-set": { clip, class: classes[0] } },
  { "person-named": { person: owner.person, name: "first" } },
  { "rules-set": { blind: false, overlap_percent: 10 } },
);
await owner.ask("PUT", "model?name=taps", fs.readFileSync(at("examples.safetensors")));
fs.writeFileSync(at("study.zip"), await owner.ask("POST", "export", { format: "study" }));
const events = await owner.pull();
handwave("backup", at("backup.zip"), "--data", server.data);

const browser = await launch();
const page = await browser.newPage();
await page.goto(`${server.url}#label`);
await page.getByLabel("Import files").setInputFiles(at("study.zip"));
await page.getByText(/^Merged/).waitFor();
await page.getByRole("link", { name: "Train" }).click();
await page.getByLabel("Import", { exact: true }).setInputFiles(at("network.safetensors"));
await page.getByRole("button", { name: "Export" }).waitFor();
fs.writeFileSync(at("browser.json"), JSON.stringify(await storageOf(page)));
await browser.close();
await server.stop();

const { key, study, person } = owner;
const expected = { answers, owner: { key, study, person }, events, labels: labelsIn(at("study.zip")) };
fs.writeFileSync(at("expected.json"), JSON.stringify(expected));

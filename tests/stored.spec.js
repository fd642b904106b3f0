// What each released version stored still opens whole. The folders of tests/stored are never changed.
import fs from "node:fs";
import path from "node:path";

import { changesOf, client, sha256 } from "./support/api.js";
import { handwave, scratch, serve } from "./support/handwave.js";
import { download, expect, exported, go, test } from "./support/page.js";
import { labelsIn, restoreStorage } from "./support/stored.js";

const STORED = path.join(import.meta.dirname, "stored");

for (const version of fs.readdirSync(STORED).filter(Number)) {
  const at = (name) => path.join(STORED, version, name);
  const expected = JSON.parse(fs.readFileSync(at("expected.json")));

  test(`format ${version}: models give their answers, and a study's archive its labels`, () => {
    for (const [name, shares] of Object.entries(expected.answers)) {
      const [{ probabilities }] = handwave("predict", at(`${name}.safetensors`), at("clip.wav"));
      for (const [label, share] of Object.entries(shares)) expect(probabilities[label]).toBeCloseTo(share, 2);
    }
    expect(expected.labels.rows).toHaveLength(2);
    expect(labelsIn(at("study.zip"))).toEqual(expected.labels);
  });

  test(`format ${version}: a server's folder and its backup keep their links, events, audio and model`, async () => {
    const [copied, restored] = [scratch(), scratch()];
    fs.cpSync(at("server"), copied, { recursive: true });
    handwave("restore", at("backup.zip"), "--data", restored);
    for (const data of [copied, restored]) {
      const server = await serve({ data });
      try {
        const owner = client(server.localUrl, expected.owner);
        expect(await owner.pull()).toMatchObject(expected.events);
        const [{ recording }] = changesOf(expected.events, "recording-added");
        expect(sha256(await owner.ask("GET", `recordings/${recording.hash}`))).toBe(recording.hash);
        expect(await owner.ask("GET", "model")).toEqual(fs.readFileSync(at("examples.safetensors")));
      } finally {
        await server.stop();
      }
    }
  });

  test(`format ${version}: a browser's storage keeps its study and its model`, async ({ visit, site }) => {
    const page = await visit("example.html");
    await restoreStorage(page, JSON.parse(fs.readFileSync(at("browser.json"))));
    await page.goto(`${site}#label`);
    expect(labelsIn((await exported(page, "Whole study")).file)).toEqual(expected.labels);
    await go(page, "Train");
    expect(fs.readFileSync(await download(page, "Export"))).toEqual(fs.readFileSync(at("network.safetensors")));
  });
}

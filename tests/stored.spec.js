// What each released version stored still opens whole. The folders of tests/stored are never changed.
// The server's part is in crates/cli/tests/server.
import fs from "node:fs";
import path from "node:path";

import { handwave } from "./support/handwave.js";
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

  test(`format ${version}: a browser's storage keeps its study and its model`, async ({ visit, site }) => {
    const page = await visit("example.html");
    await restoreStorage(page, JSON.parse(fs.readFileSync(at("browser.json"))));
    await page.goto(`${site}#label`);
    expect(labelsIn((await exported(page, "Whole study")).file)).toEqual(expected.labels);
    await go(page, "Train");
    expect(fs.readFileSync(await download(page, "Export"))).toEqual(fs.readFileSync(at("network.safetensors")));
  });
}

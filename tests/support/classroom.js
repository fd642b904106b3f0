// A class: a teacher's browser, pupils' browsers, and the takes of scripted pupils.
import fs from "node:fs";
import path from "node:path";

import { call, client, wavHeader } from "./api.js";
import { simulatedClips } from "./handwave.js";
import { expect, press } from "./page.js";
import { followPrompts } from "./studies.js";

/** Returns the pupils' link, and the same as a client. */
export async function startClass(teacher, server) {
  await press(teacher, "Start a class");
  const link = await teacher.getByLabel("Participants' link").inputValue();
  const key = link.split("key=")[1];
  const invitation = client(server.url, { key, ...(await call(server.url, key, "GET", "seat")).json });
  await expect.poll(async () => (await invitation.ask("GET", "notice")).plan.classroom).toBe(true);
  return { link, invitation };
}

export async function joinInBrowser(page) {
  await page.getByLabel("My teacher has said").check();
  await page.getByLabel("I agree to take part").check();
  await press(page, "Continue");
  await followPrompts(page);
  await press(page, "Start");
}

/** For each simulated person, by label, their takes with the facts of each. */
export function simulatedPupils(people, takes) {
  const folder = simulatedClips("--people", people, "--takes", takes);
  const [header, ...rows] = fs
    .readFileSync(path.join(folder, "metadata.csv"), "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const clips = rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
  return [...new Set(clips.map((clip) => clip.participant))].map((person) =>
    clips
      .filter((clip) => clip.participant === person)
      .map((clip) => {
        const wav = fs.readFileSync(path.join(folder, clip.file_name));
        const [rateHz, ints] = [wav.readUInt32LE(24), new Int16Array(new Uint8Array(wav.subarray(44)).buffer)];
        const floats = Buffer.from(Float32Array.from(ints, (sample) => sample / 32768).buffer);
        return {
          label: clip.label,
          wav: Buffer.concat([wavHeader(floats.length, rateHz, 32), floats]),
          carrierHz: Number(clip.carrier_hz),
        };
      }),
  );
}

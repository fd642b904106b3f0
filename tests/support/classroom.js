// A class: a teacher's browser, some pupils' browsers in closed loops, and scripted pupils that keep to their turns.
import fs from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

import { call, client, wavHeader } from "./api.js";
import { simulatedClips } from "./handwave.js";
import { expect, press } from "./page.js";
import { followPrompts } from "./studies.js";

/** How long a phone sounds for a take, beyond the take itself, and for its check. */
const [TUNING_MS, CHECK_MS] = [900, 1600];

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

/** Joins, and waits out a check and a turn for each take. `sounded` gets each turn's carrier and times. */
export async function scriptedPupil(invitation, takes, sounded) {
  const [pupil, { plan }] = [await invitation.join(), await invitation.ask("GET", "notice")];
  const turn = async (carriers, ms) => {
    const { carrier_hz: hz, wait_ms: wait } = await pupil.ask("POST", "turns", { carriers_hz: carriers });
    sounded.push({ hz, from: Date.now() + wait, to: Date.now() + wait + ms });
    await setTimeout(wait + ms);
  };
  await turn([], CHECK_MS);
  for (const { label, wav, carrierHz } of takes) {
    await turn([20_000, 19_000, 18_000], TUNING_MS + 1000 * plan.take_secs);
    await pupil.take(plan.tasks.find((task) => task.title === label).class, wav, carrierHz).send();
  }
  return pupil;
}

/** Adds to `sounded` whatever a browser's speaker plays, until the result is called. Carrier 0 is a sound check. */
export function watchSpeaker(page, sounded) {
  let [open, isChecked] = [undefined, false];
  const timer = setInterval(() => {
    const { hz, dbfs } = page.loop.state();
    if (dbfs < -60) return ([isChecked, open] = [isChecked || Boolean(open), undefined]);
    if (!open) sounded.push((open = { from: Date.now(), isReal: true, seen: [] }));
    open.seen.push(hz);
    Object.assign(open, { to: Date.now(), hz: isChecked ? open.seen[open.seen.length >> 1] : 0 });
  }, 20);
  return () => clearInterval(timer);
}

/** Pairs that sounded at once on one carrier, by more than the loop's own delay. */
export function clashes(sounded) {
  const overlapMs = (a, b) => Math.min(a.to, b.to) - Math.max(a.from, b.from);
  return sounded.flatMap((a, at) =>
    sounded
      .slice(0, at)
      .filter((b) => (a.hz === b.hz || !a.hz || !b.hz) && overlapMs(a, b) > 250)
      .map((b) => [a, b]),
  );
}

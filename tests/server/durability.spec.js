// Acknowledged means on disk, and withdrawn means gone.
import { execFile } from "node:child_process";
import path from "node:path";
import { promisify } from "node:util";

import { strFromU8, unzipSync } from "fflate";

import { changesOf, filesIn, newStudy, tracesIn } from "../support/api.js";
import { BINARY, handwave, scratch, serve } from "../support/handwave.js";
import { audit, cuts, fullDisk, kills, withReplicas, writeToBoth } from "../support/ordeals.js";
import { expect, test } from "../support/page.js";

const WHOLE = { lost: 0, doubled: 0, halves: 0 };

test("kills, cut connections and a full disk lose nothing and double nothing", async () => {
  const killed = await kills(6);
  expect([killed, await cuts(10)]).toMatchObject([WHOLE, WHOLE]);
  const full = await fullDisk();
  expect(full).toMatchObject({ ...WHOLE, codes: ["storage-full"] });
  expect(Math.min(killed.acknowledged, full.refused)).toBeGreaterThan(20);
});

/** Two participants with a take, an answer and an annotator's note each. */
async function twoPeople(server) {
  const study = await newStudy(server);
  const [annotator, people] = [await study.owner.invite("annotator"), []];
  for (const name of ["leaver", "stayer"]) {
    const participant = await study.invitation.join({ device: `${name}'s phone`, isPublic: name === "stayer" });
    const [take, orphan] = [await participant.take(study.classes[0]).send(), participant.take(study.classes[0])];
    await participant.ask("PUT", `recordings/${orphan.hash}`, orphan.wav);
    await participant.push({ answered: { question: "Age?", answer: `${name}'s age` } }, "finished");
    await annotator.push(annotator.label(take.clip, study.classes[1]), {
      "remark-set": { clip: take.clip, note: `on the ${name}`, doubt: false },
    });
    const traces = [
      participant.person,
      take.hash,
      take.clip,
      orphan.hash,
      take.wav.subarray(44, 90),
      `${name}'s phone`,
      `${name}'s age`,
      `on the ${name}`,
    ];
    people.push({ participant, take, traces });
  }
  return { ...study, annotator, people };
}

const exportOf = async (owner, wanted) => unzipSync(await owner.ask("POST", "export", wanted));

/** A safetensors file that has these tensors by name. */
function modelWith(tensor) {
  const header = JSON.stringify({ [tensor]: {} });
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), Buffer.from(header)]);
}

test("withdrawal leaves no trace in the server's files, and no client, import or restore brings one back", async () => {
  const server = await serve();
  const { owner, annotator, classes, people } = await twoPeople(server);
  const [[leaver, stayer], backup, before] = [people, path.join(scratch(), "backup.zip"), await owner.pull()];
  await owner.ask("PUT", "model?name=taught", modelWith("template.0"));
  handwave("backup", backup, "--data", server.data);
  expect(tracesIn(server.data, leaver.traces)).toEqual(leaver.traces);
  const code = strFromU8((await exportOf(owner, {}))["participants.csv"]).match(
    `${leaver.participant.person}.*(C-\\w+)`,
  )[1];

  await owner.ask("DELETE", `participants/${code.toLowerCase()}`);
  const isGone = async () => {
    expect(tracesIn(server.data, [...leaver.traces, ...stayer.traces])).toEqual(stayer.traces);
    expect(changesOf(await owner.pull(), "clip-added").map((it) => it.clip)).toEqual([stayer.take.clip]);
    expect((await owner.ask("GET", "notice")).model).toBeNull();
  };
  await isGone();
  await expect(leaver.participant.send(leaver.take.events)).rejects.toMatchObject({ code: "withdrawn" });
  expect(await annotator.tries(annotator.label(leaver.take.clip, classes[0]))).toEqual(["unknown"]);
  await expect(leaver.take.send(owner)).rejects.toMatchObject({ code: "erased" });
  expect((await owner.ask("POST", "import", before)).refused.length).toBe(8);
  await isGone();
  handwave("restore", backup, "--data", server.data);
  await isGone();

  await owner.ask("PUT", "model?name=trained", modelWith("0.0.weight"));
  await stayer.participant.ask("DELETE", `participants/${stayer.participant.person}`);
  expect((await owner.ask("GET", "notice")).model).toMatchObject({ name: "trained", tainted: true });
  await server.stop();
});

test("a public export has only those who agreed, under new ids", async ({ server }) => {
  const { owner, annotator, people } = await twoPeople(server);
  for (const format of ["audiofolder", "study", "label-studio"]) {
    const files = await exportOf(owner, { format, public: true });
    const audio = Object.keys(files).filter((name) => name.endsWith(".wav"));
    expect(audio.map((name) => Buffer.from(files[name]).equals(people[1].take.wav))).toEqual([true]);
    const all = Buffer.concat(Object.values(files));
    const hidden = [...people[0].traces, people[1].participant.person, people[1].take.clip, annotator.person, "stayer"];
    expect(hidden.filter((trace) => all.includes(trace))).toEqual([]);
  }
});

test("a backup that is made while takes arrive restores onto a new server, and a deleted study leaves nothing", async () => {
  const server = await serve();
  const { owner, invitation, classes, people } = await twoPeople(server);
  const [participant, backup, data] = [await invitation.join(), path.join(scratch(), "backup.zip"), scratch()];
  const earlier = await owner.pull();
  const backingUp = promisify(execFile)(BINARY, ["backup", backup, "--data", server.data]);
  for (let takes = 0; takes < 30; takes++) await participant.take(classes[0]).send();
  await backingUp;
  const fresh = await serve({ data });
  handwave("restore", backup, "--data", data);
  expect(await audit(owner.at(fresh.url), earlier)).toEqual(WHOLE);
  await participant.take(classes[1]).send(participant.at(fresh.url));

  await owner.ask("DELETE", "");
  expect([filesIn(path.join(server.data, "recordings")), tracesIn(server.data, people[1].traces)]).toEqual([[], []]);
  await expect(participant.pull()).rejects.toMatchObject({ code: "deleted" });
  await Promise.all([server.stop(), fresh.stop()]);
});

test("a study is deleted after its date, which cannot be set in the past", async () => {
  const server = await serve();
  const [due, kept] = [
    await newStudy(server, { delete_after: "2199-01-01" }),
    await newStudy(server, { delete_after: "2201-01-01" }),
  ];
  await expect(kept.setPlan({ delete_after: "2020-01-01" })).rejects.toThrow("has passed");
  await server.stop();
  const later = await serve({
    data: server.data,
    port: server.port,
    env: {
      LD_PRELOAD: process.env.FAKETIME_LIBRARY,
      FAKETIME: "@2200-01-01 00:00:00",
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
    },
  });
  const code = async ({ owner }) => (await owner.raw("GET", "notice").catch(() => ({}))).json?.code;
  await expect.poll(() => code(due)).toBe("deleted");
  expect((await kept.owner.raw("GET", "notice")).status).toBe(200);
  await later.stop();
});

test("two replicas on PostgreSQL and S3 give a reader every event, erase together, and take a backup from SQLite", async () => {
  await withReplicas(async (servers, storage, place) => {
    const result = await writeToBoth(servers, 2);
    expect(result).toMatchObject({ ...WHOLE, missed: 0, isInOrder: true });
    expect(Math.min(...result.written)).toBeGreaterThan(20);

    const [own, backup] = [await serve(), path.join(scratch(), "backup.zip")];
    const { owner, people } = await twoPeople(own);
    handwave("backup", backup, "--data", own.data);
    await own.stop();
    await promisify(execFile)(BINARY, ["restore", backup, "--data", scratch(), ...place.args], {
      env: { ...process.env, ...place.env },
    });
    const [here, there] = servers.map((replica) => owner.at(replica.url));
    expect(Object.keys(await exportOf(there, {})).filter((name) => name.endsWith(".wav"))).toHaveLength(2);
    await here.ask("DELETE", `participants/${people[0].participant.person}`);
    expect(changesOf(await there.pull(), "clip-added").map((it) => it.clip)).toEqual([people[1].take.clip]);
    expect(await Promise.all(people.map(({ take }) => storage.has(`${owner.study}/${take.hash}`)))).toEqual([
      false,
      true,
    ]);
  });
});

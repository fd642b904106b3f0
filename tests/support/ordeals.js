// What a server is put through: briefly by the tests, and at length by the benchmark.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { setTimeout } from "node:timers/promises";

import { changesOf, filesIn, newStudy, sha256 } from "./api.js";
import { scratch, seeded, serve } from "./handwave.js";
import { bucket, postgres } from "./services.js";

/** Counts the acknowledged events that the log lacks, those that it has twice, and the takes that are not whole. */
export async function audit(owner, acknowledged) {
  const events = await owner.pull();
  const ids = new Set(events.map((event) => event.id));
  const [recordings, clips] = [changesOf(events, "recording-added"), changesOf(events, "clip-added")];
  let halves = Math.abs(recordings.length - clips.length);
  for (const { recording } of recordings) {
    halves += sha256((await owner.raw("GET", `recordings/${recording.hash}`)).bytes) !== recording.hash;
  }
  const lost = acknowledged.filter((event) => !ids.has(event.id)).length;
  return { lost, doubled: events.length - ids.size, halves };
}

/** Sends takes and labels for as long as `isOn`, each again and again until it is acknowledged. */
async function keepSending({ owner, invitation, classes }, people, isOn) {
  const [acknowledged, annotator] = [[], await owner.invite("annotator")];
  const persist = async (send, tries = 2000) => {
    for (; ; await setTimeout(30)) {
      try {
        return await send();
      } catch (error) {
        if (--tries === 0) throw error;
      }
    }
  };
  const work = async (participant) => {
    while (isOn()) {
      const take = participant.take(classes[0]);
      await persist(take.send);
      acknowledged.push(...take.events);
      const label = annotator.event(annotator.label(take.clip, classes[1]));
      await persist(() => annotator.send([label]));
      acknowledged.push(label);
    }
  };
  const joined = await Promise.all(Array.from({ length: people }, () => invitation.join()));
  return { acknowledged, done: Promise.all(joined.map(work)) };
}

export async function kills(count) {
  let [server, isOn] = [await serve(), true];
  const [study, random] = [await newStudy(server), seeded(1)];
  const { acknowledged, done } = await keepSending(study, 8, () => isOn);
  try {
    for (let kill = 0; kill < count; kill++) {
      await setTimeout(30 + 250 * random());
      await server.stop("SIGKILL");
      server = await serve({ data: server.data, port: server.port });
    }
    isOn = false;
    await done;
    return { acknowledged: acknowledged.length, ...(await audit(study.owner, acknowledged)) };
  } finally {
    isOn = false;
    await server.stop();
  }
}

/** Cuts connections partway through uploads, and then sends every take again, twice. */
export async function cuts(count) {
  const [server, random] = [await serve(), seeded(2)];
  try {
    const { owner, invitation, classes } = await newStudy(server);
    const people = await Promise.all(Array.from({ length: count }, () => invitation.join()));
    const takes = people.map((participant) => participant.take(classes[0]));
    for (const [at, { key, study }] of people.entries()) {
      const [route, body] =
        at % 2
          ? [`PUT /api/studies/${study}/recordings/${takes[at].hash}`, takes[at].wav]
          : [`POST /api/studies/${study}/events`, Buffer.from(JSON.stringify(takes[at].events))];
      const socket = net
        .connect(server.port, "127.0.0.1")
        .on("error", () => {})
        .resume();
      socket.write(
        `${route} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer ${key}\r\ncontent-length: ${body.length}\r\n\r\n`,
      );
      await once(socket.end(body.subarray(0, Math.floor(random() * body.length))), "close");
    }
    const leftovers =
      filesIn(path.join(server.data, "recordings")).length + changesOf(await owner.pull(), "clip-added").length;
    for (const take of takes) await Promise.all([take.send(), take.send()]);
    const found = await audit(
      owner,
      takes.flatMap((take) => take.events),
    );
    return { ...found, halves: found.halves + leftovers };
  } finally {
    await server.stop();
  }
}

/** Runs a server on a small disk of its own, fills that to the last byte, and then frees it again. */
export async function fullDisk() {
  const data = scratch();
  const mount = [
    "unshare",
    "--user",
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    'mount -t tmpfs -o size=24m small "$0" && exec "$@"',
    data,
  ];
  const server = await serve({ data, within: mount });
  try {
    const { owner, invitation, classes } = await newStudy(server);
    const [participant, annotator, ballast] = [
      await invitation.join(),
      await owner.invite("annotator"),
      `/proc/${server.pid}/root${data}/ballast`,
    ];
    const [first, acknowledged, waiting, codes] = [await participant.take(classes[0]).send(), [], [], new Set()];
    const attempt = (events, send) =>
      send().then(
        () => acknowledged.push(...events),
        (error) => {
          codes.add(error.code);
          waiting.push({ events, send });
        },
      );
    for (let round = 0; round < 40; round++) {
      try {
        if (round >= 10) fs.appendFileSync(ballast, Buffer.alloc(4 << 20));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
      const [take, label] = [
        participant.take(classes[0]),
        annotator.event(annotator.label(first.clip, classes[round % 3])),
      ];
      await attempt(take.events, take.send);
      await attempt([label], () => annotator.send([label]));
    }
    const [refused, whileFull] = [waiting.length, await audit(owner, acknowledged)];
    fs.rmSync(ballast);
    for (const { events, send } of waiting) await send().then(() => acknowledged.push(...events));
    const after = await audit(owner, acknowledged);
    return {
      refused,
      codes: [...codes],
      ...Object.fromEntries(Object.keys(after).map((key) => [key, after[key] + whileFull[key]])),
    };
  } finally {
    await server.stop();
  }
}

/** Two servers on one PostgreSQL and one bucket, for as long as `use` takes. */
export async function withReplicas(use) {
  const services = await Promise.all([postgres(), bucket()]);
  const [database, storage] = services;
  const place = { args: ["--database", database.url, "--storage", storage.url], env: storage.env };
  try {
    const servers = await Promise.all([serve(place), serve(place)]);
    services.unshift(...servers);
    return await use(servers[0].admin ? servers : servers.toReversed(), storage, place);
  } finally {
    for (const service of services) await service.stop();
  }
}

/** Writes through both while a reader goes back and forth between them. Returns how many events it missed. */
export async function writeToBoth(servers, secs) {
  const [study, until] = [await newStudy(servers[0]), Date.now() + 1000 * secs];
  const at = (server) => ({ ...study, owner: study.owner.at(server.url), invitation: study.invitation.at(server.url) });
  const writers = await Promise.all(servers.map((server) => keepSending(at(server), 6, () => Date.now() < until)));
  const reader = { epoch: "", next: 0, events: [] };
  for (let turn = 0; Date.now() < until; turn++) await at(servers[turn % 2]).owner.pull(reader);
  await Promise.all(writers.map((writer) => writer.done));
  const [read, acknowledged] = [await study.owner.pull(reader), writers.flatMap((writer) => writer.acknowledged)];
  const ids = new Set(read.map((event) => event.id));
  const isInOrder = JSON.stringify(read) === JSON.stringify(await at(servers[1]).owner.pull());
  return {
    written: writers.map((writer) => writer.acknowledged.length),
    missed: acknowledged.filter((event) => !ids.has(event.id)).length,
    isInOrder,
    ...(await audit(study.owner, acknowledged)),
  };
}

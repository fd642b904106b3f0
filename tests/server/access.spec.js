// Who may do what, whatever a client sends.
import { randomBytes } from "node:crypto";
import fs from "node:fs";

import { call, changesOf, newId, newStudy, sha256, takeWav, tracesIn } from "../support/api.js";
import { handwave, serve } from "../support/handwave.js";
import { expect, test } from "../support/page.js";

const ROLES = ["admin", "owner", "annotator", "viewer", "invitation", "participant"];

/** The table in the manual: each route with the roles that it names. */
const DOCUMENTED = [
  ...fs.readFileSync("docs/api.md", "utf8").matchAll(/^\| `(\w+) \/api\/(\S+)` \| ([a-z, ]+) \|/gm),
].map(([, method, route, roles]) => ({ method, route, roles: roles.split(", ") }));

async function cast(server) {
  const study = await newStudy(server);
  const [annotator, viewer, participant] = [
    await study.owner.invite("annotator"),
    await study.owner.invite("viewer"),
    await study.invitation.join(),
  ];
  const take = await participant.take(study.classes[0]).send();
  await study.owner.ask("PUT", "model?name=m", Buffer.from("a model"));
  return { ...study, annotator, viewer, participant, take, admin: { key: server.admin } };
}

test("every route answers exactly the roles that the manual names, and no link of another study or revoked one", async ({
  server,
}) => {
  const inSource = fs.readFileSync("crates/server/src/routes/mod.rs", "utf8").matchAll(/\.add\(M::(\w+),\s*"(\S+)"/g);
  expect(DOCUMENTED.map((it) => `${it.method} ${it.route}`)).toEqual(
    [...inSource].map(([, method, route]) => `${method} ${route}`),
  );
  const [others, revoked] = [await cast(server), await cast(server)];
  const keeper = await revoked.owner.invite("owner");
  revoked.participant = await keeper.invite("participant");
  for (const role of ROLES.slice(1)) await keeper.ask("DELETE", `links/${revoked[role].id}`);

  for (const { method, route, roles } of DOCUMENTED) {
    const request = async (people, key) => {
      const names = {
        study: people.owner.study,
        hash: people.take.hash,
        link: people.viewer.id,
        who: people.participant.person,
      };
      const bodies = {
        studies: { name: "x" },
        events: [],
        import: [],
        export: { audio: false },
        links: { role: "owner" },
        participants: { key: randomBytes(16).toString("hex") },
        "{hash}": people.take.wav,
        model: Buffer.from("x"),
        turns: { carriers_hz: [] },
      };
      const address = `${route.replace(/{(\w+)}/g, (_, name) => names[name])}?name=m`;
      const { status, json } = await call(
        server.url,
        key,
        method,
        address,
        ["POST", "PUT"].includes(method) ? bodies[route.split("/").at(-1)] : undefined,
      );
      return status < 300 ? "allowed" : json.code;
    };
    const [found, expected] = [{}, {}];
    for (const role of ROLES) {
      const people = await cast(server);
      // An invitation fetches prompts' pictures there, and never a take.
      const allowed = role === "invitation" && route.endsWith("{hash}") ? "not-found" : "allowed";
      if (role !== "admin") {
        found[`revoked ${role}`] = await request(revoked, revoked[role].key);
        expected[`revoked ${role}`] = "revoked";
        found[`another study's ${role}`] = await request(people, others[role].key);
        expected[`another study's ${role}`] = route === "seat" ? "allowed" : "forbidden";
      }
      [found.nobody, found.stranger] = [await request(people), await request(people, newId())];
      [expected.nobody, expected.stranger] = ["unauthorized", "unauthorized"];
      [found[role], expected[role]] = [
        await request(people, people[role].key),
        roles.includes(role) ? allowed : "forbidden",
      ];
    }
    expect(found, `${method} ${route}`).toEqual(expected);
  }
});

test("a participant reads, changes and withdraws only what is their own", async ({ server }) => {
  const { owner, invitation, participant, take, classes, annotator } = await cast(server);
  await annotator.push(annotator.label(take.clip, classes[1]));
  const other = await invitation.join();
  expect((await participant.pull()).map((event) => event.author)).toEqual(Array(4).fill(participant.person));
  expect((await other.raw("GET", `recordings/${take.hash}`)).status).toBe(404);
  expect((await other.raw("DELETE", `participants/${participant.person}`)).status).toBe(403);
  const forged = other.take(classes[0]);
  await other.ask("PUT", `recordings/${forged.hash}`, forged.wav);
  const added = forged.events[0].change["recording-added"];
  const changes = [
    { "clip-spoilt": { clip: take.clip, reason: "redone" } },
    { "clip-removed": { clip: take.clip, removed: true } },
    { "recording-added": { ...added, participant: participant.person } },
    { "recording-added": { ...added, recording: { ...added.recording, origin: "simulated" } } },
    { "rules-set": { blind: false, overlap_percent: 0 } },
    other.label(take.clip, classes[0]),
  ];
  expect(await other.tries(...changes)).toEqual(changes.map(() => "forbidden"));
  expect(
    await other.tries({ "recording-added": { ...added, recording: { ...added.recording, frames: 1e9 } } }),
  ).toEqual(["malformed"]);
  expect(await other.tries(other.take(classes[0]).events[0].change)).toEqual(["no-audio"]);
  expect(changesOf(await owner.pull(), "recording-added")).toHaveLength(1);
});

test("annotators are blind and cannot write as another, and an owner's import is marked", async ({ server }) => {
  const { owner, annotator, take, classes } = await cast(server);
  const other = await owner.invite("annotator");
  await other.push(other.label(take.clip, classes[2]), {
    "remark-set": { clip: take.clip, note: "a wave", doubt: false },
  });
  const reader = { epoch: "", next: 0, events: [] };
  const seen = async () => changesOf(await annotator.pull(reader), "label-set").map((it) => it.verdict);
  expect(await seen()).toEqual([{ class: classes[0] }, "hidden"]);
  expect(JSON.stringify(reader.events)).not.toMatch(/a wave|"joined"/);
  await owner.push({ "rules-set": { blind: true, overlap_percent: 100 } });
  expect(await seen()).toEqual([]);
  await owner.push({ "rules-set": { blind: false, overlap_percent: 0 } });
  expect(await seen()).toEqual([{ class: classes[0] }, { class: classes[2] }]);

  const forged = other.event(other.label(take.clip, classes[1]));
  for (const forger of [annotator, owner]) {
    expect(
      (await forger.ask("POST", "events", [forged, forger.event(forged.change)])).refused.map((it) => it.code),
    ).toEqual(["forbidden", "forbidden"]);
  }
  await owner.send([forged], "import");
  expect((await owner.pull()).at(-1)).toMatchObject({ id: forged.id, author: other.person, relayed: true });
});

test("a recruiter's id resumes one participant, and a cap or closing stops new ones", async ({ server }) => {
  const { invitation, setPlan, classes } = await newStudy(server, { cap: 2 });
  const [first, again] = [await invitation.join({ recruit: "R1" }), await invitation.join({ recruit: "R1" })];
  expect(again.person).toBe(first.person);
  const racing = await Promise.allSettled([invitation.join(), invitation.join(), invitation.join()]);
  expect(racing.map((it) => it.reason?.code ?? "joined").sort()).toEqual(["full", "full", "joined"]);
  await first.push({
    checked: { fault: "muted", sample_rate_hz: 0, carrier_hz: null, margins_db: [null, null, null] },
  });
  await invitation.join();
  await setPlan({ cap: 0, closed: true });
  await expect(invitation.join()).rejects.toMatchObject({ code: "closed" });
  await expect(first.take(classes[0]).send()).rejects.toMatchObject({ code: "closed" });
  await first.ask("DELETE", `participants/${first.person}`);
  await expect(invitation.join({ recruit: "R1" })).rejects.toMatchObject({ code: "withdrawn" });
});

test("bad, large and frequent uploads are refused by code, and one invitation has one quota", async () => {
  const server = await serve({ args: ["--link-quota", 4] });
  const { invitation, classes } = await newStudy(server);
  const participant = await invitation.join();
  const put = async (bytes, hash = sha256(bytes), headers = {}) =>
    (await participant.raw("PUT", `recordings/${hash}`, bytes, headers)).json?.code;
  expect([
    await put(Buffer.from("RIFF")),
    await put(takeWav(), "0".repeat(64)),
    await put(Buffer.from("x"), "x"),
  ]).toEqual(Array(3).fill("malformed"));
  // It says how much is to come, and sends one byte.
  expect(await put(Buffer.from("x"), undefined, { "content-length": 17 << 20, connection: "close" })).toBe("too-large");
  expect((await participant.raw("POST", "events", Buffer.from("[{"))).json.code).toBe("malformed");

  const codes = await Promise.all(
    Array.from({ length: 400 }, async () => (await participant.raw("GET", "notice")).json.code),
  );
  expect(new Set(codes)).toEqual(new Set([undefined, "too-frequent"]));
  const fill = async () => {
    for (let person = 0; person < 20; person++) await (await invitation.join()).take(classes[0], takeWav(3)).send();
  };
  await expect(fill()).rejects.toMatchObject({ code: "quota" });
  await server.stop();
});

test("keys are in neither the data nor the log, and a new administrator's link ends the old one", async () => {
  const server = await serve({ args: ["--log", "debug"] });
  const people = await cast(server);
  await people.invitation.join({ recruit: "a-recruiters-id" });
  const [{ admin_link: link }] = handwave("admin-link", "--data", server.data);
  const status = async (key) => (await call(server.url, key, "GET", "studies")).status;
  expect([await status(server.admin), await status(link.split("key=")[1])]).toEqual([401, 200]);
  const health = await fetch(`${server.url}healthz`);
  expect([health.status, health.headers.get("referrer-policy")]).toEqual([200, "no-referrer"]);
  const secrets = [...ROLES.map((role) => people[role].key), "a-recruiters-id", "127.0.0.1"];
  expect(tracesIn(server.data, [...secrets, people.take.hash])).toEqual([people.take.hash]);
  expect(await server.stop("SIGTERM")).toBe(0);
  expect(server.log.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ route: "/api/studies/{study}/events", status: 200 }),
  );
  expect([...secrets, people.participant.person].filter((secret) => server.log.join().includes(secret))).toEqual([]);
  const again = await serve({ data: server.data });
  expect(again.adminLink).toBeNull();
  await again.stop();
});

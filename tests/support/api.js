// The HTTP API, as docs/api.md describes it.
import { createHash, randomBytes } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

export const newId = () => randomBytes(12).toString("hex");
export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
export const LABELS = ["push", "pull", "wave"];
const RATE_HZ = 48_000;
const agent = new http.Agent({ keepAlive: true });

/** Returns the status, the bytes, and those as JSON if they are. */
export function call(url, key, method, route, body, headers = {}) {
  const bytes = body === undefined || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  if (key) headers = { authorization: `Bearer ${key}`, ...headers };
  return new Promise((done, fail) => {
    const answer = (response) => {
      const pieces = [];
      response.on("data", (piece) => pieces.push(piece)).on("error", fail);
      response.on("end", () => {
        const bytes = Buffer.concat(pieces);
        const json = response.headers["content-type"]?.includes("json") ? JSON.parse(bytes) : undefined;
        done({ status: response.statusCode, bytes, json });
      });
    };
    http.request(`${url}api/${route}`, { method, headers, agent }, answer).on("error", fail).end(bytes);
  });
}

/** Someone with a link. `at(url)` is the same person at another server. */
export function client(url, { key, study, person, id }) {
  const raw = (method, route, ...rest) => call(url, key, method, `studies/${study}${route && `/${route}`}`, ...rest);
  const ask = async (...args) => {
    const { status, json, bytes } = await raw(...args);
    if (status >= 300)
      throw Object.assign(new Error(`${args[0]} ${args[1]}: ${status} ${bytes}`), { code: json?.code });
    return json ?? bytes;
  };
  const event = (change, author = person) => ({ id: newId(), author, change });
  const self = {
    key,
    study,
    person,
    id,
    raw,
    ask,
    event,
    at: (url) => client(url, self),
    /** The codes of the changes that were refused. */
    tries: async (...changes) =>
      (
        await ask(
          "POST",
          "events",
          changes.map((it) => event(it)),
        )
      ).refused.map((it) => it.code),
    async send(events, route = "events") {
      const { refused } = await ask("POST", route, events);
      if (refused.length > 0) throw new Error(JSON.stringify(refused));
    },
    push: (...changes) => self.send(changes.map((change) => event(change))),
    /** Adds to `reader.events` whatever is new, and returns them all. */
    async pull(reader = { epoch: "", next: 0, events: [] }) {
      for (let last = Infinity; reader.next < last;) {
        const page = await ask("GET", `events?epoch=${reader.epoch}&after=${reader.next}`);
        reader.events = (page.epoch === reader.epoch ? reader.events : []).concat(page.events);
        [reader.epoch, reader.next, last] = [page.epoch, page.next, page.last];
      }
      return reader.events;
    },
    invite: async (role, name = role) => client(url, await ask("POST", "links", { role, name })),
    /** With an invitation: becomes a participant who has consented. */
    async join({ recruit, isPublic = false, device = "a test" } = {}) {
      const key = randomBytes(16).toString("hex");
      const joined = client(url, { key, ...(await ask("POST", "participants", { key, recruit })) });
      const consent = { version: "1", date: "2030-01-01", of_age: true, takes_part: true, public: isPublic };
      await joined.push({ joined: { consent, device } });
      return joined;
    },
    /** A take that has not been sent: its bytes, its events, and how to send it. */
    take(label, wav = takeWav(), carrierHz = 19e3) {
      const [hash, clip, frames] = [sha256(wav), newId(), (wav.length - 44) / 4];
      const recording = {
        hash,
        origin: "microphone",
        sample_rate_hz: wav.readUInt32LE(24),
        frames,
        channel: 0,
        carrier_hz: carrierHz,
        clipped: false,
      };
      const events = [
        event({ "recording-added": { recording, participant: person } }),
        event({ "clip-added": { clip, recording: hash, span: { start: 0, end: frames } } }),
        event({ "label-set": { clip, layer: "prompt", verdict: { class: label }, how: "given" } }),
      ];
      const take = { wav, hash, clip, events };
      take.send = async (by = self) => (await by.ask("PUT", `recordings/${hash}`, wav), await by.send(events), take);
      return take;
    },
    label: (clip, label) => ({
      "label-set": { clip, layer: { annotator: person }, verdict: { class: label }, how: "unaided" },
    }),
  };
  return self;
}

/** A study with three prompts, and its invitation. */
export async function newStudy(server, plan = {}) {
  const url = server.localUrl;
  const owner = client(url, (await call(url, server.admin, "POST", "studies", { name: "A test" })).json);
  const classes = LABELS.map(newId);
  const tasks = LABELS.map((title, at) => ({ class: classes[at], title }));
  const setPlan = (more) =>
    owner.push({ "plan-set": { name: "A test", tasks, takes: 1, take_secs: 2, ...plan, ...more } });
  await owner.push(
    ...LABELS.map((name, at) => ({ "class-set": { id: classes[at], class: { name, key: `${at + 1}` } } })),
  );
  await setPlan();
  return { owner, classes, setPlan, invitation: await owner.invite("invitation") };
}

const tones = new Map();

/** A float WAV of a tone and a passing echo. Its first 32 bytes of audio are unlike any other's. */
export function takeWav(secs = 0.5) {
  if (!tones.has(secs)) {
    const wave = (hz, n) => Math.sin((2 * Math.PI * hz * n) / RATE_HZ);
    const samples = Float32Array.from(
      { length: secs * RATE_HZ },
      (_, n) => 0.1 * wave(19e3, n) + 0.004 * wave(19_100, n) * wave(0.5 / secs, n) ** 8,
    );
    tones.set(secs, Buffer.concat([wavHeader(samples.byteLength, RATE_HZ, 32), Buffer.from(samples.buffer)]));
  }
  const wav = Buffer.from(tones.get(secs));
  // The lowest bits of eight samples.
  randomBytes(8).forEach((byte, at) => (wav[48 + 4 * at] = byte));
  return wav;
}

/** Mono: integers of 16 bits, or floats of 32. */
export function wavHeader(bytes, rateHz, bits) {
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  const fields = {
    4: 36 + bytes,
    16: 16,
    20: (bits === 32 ? 3 : 1) + (1 << 16),
    24: rateHz,
    28: (rateHz * bits) / 8,
    32: bits / 8 + (bits << 16),
    40: bytes,
  };
  Object.entries(fields).forEach(([at, value]) => header.writeUInt32LE(value, Number(at)));
  return header;
}

export const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((it) => it.isFile())
    .map((it) => path.join(it.parentPath, it.name));

/** The traces, of those given, that any file in a folder has in its name or its bytes. Ids count in either form. */
export function tracesIn(folder, traces) {
  const files = filesIn(folder).map((file) => Buffer.concat([Buffer.from(file), fs.readFileSync(file)]));
  const forms = (trace) => (/^[0-9a-f]{24,}$/.test(trace) ? [trace, Buffer.from(trace, "hex")] : [trace]);
  return traces.filter((trace) => forms(trace).some((form) => files.some((file) => file.includes(form))));
}

export const changesOf = (events, kind) => events.map((event) => event.change[kind]).filter(Boolean);

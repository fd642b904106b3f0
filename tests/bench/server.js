// The server's figures, for docs/server.md. All traffic stays on loopback.
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

import { newId, newStudy, sha256, takeWav } from "../support/api.js";
import { launch, rejectionDb, residentMb, scratch, serve } from "../support/handwave.js";
import { counts } from "../support/labeling.js";
import { startLoop } from "../support/loop.js";
import { expect, press } from "../support/page.js";
import { slowNetwork } from "../support/services.js";
import { codeOf, consent, downloaded, followPrompts, PHONE } from "../support/studies.js";
import { figure, inRust, quantile, run } from "./figures.js";
import { timeKeys } from "./label-timings.js";

async function withServer(use) {
  const server = await serve();
  await use(server, await newStudy(server)).finally(server.stop);
}

const SERVER_TESTS = ["-p", "handwave", "--test", "server"];

/** How many of these takes the server lacks an event of, or the audio. */
async function missing(owner, takes) {
  let [ids, count] = [new Set((await owner.pull()).map((event) => event.id)), 0];
  for (const { hash, events } of takes) {
    count +=
      !events.every((it) => ids.has(it.id)) || sha256((await owner.raw("GET", `recordings/${hash}`)).bytes) !== hash;
  }
  return count;
}

const inParallel = (count, work) => Promise.all(Array.from({ length: count }, (_, number) => work(number)));

/** Reads an export without keeping it, and returns its size. */
function drain(server, { study, key }) {
  return new Promise((done, fail) => {
    let bytes = 0;
    const read = (response) =>
      response
        .on("data", (piece) => (bytes += piece.length))
        .on("end", () => done(bytes))
        .on("error", fail);
    http
      .request(
        `${server.url}api/studies/${study}/export`,
        { method: "POST", headers: { authorization: `Bearer ${key}` } },
        read,
      )
      .end("{}");
  });
}

await run({
  uploads: () =>
    withServer(async (server, { owner, invitation, classes }) => {
      const people = await inParallel(300, () => invitation.join());
      // Made beforehand, since the senders share the two cores with the server.
      const takes = people.map((person) => Array.from({ length: 12 }, () => person.take(classes[0], takeWav(3))));
      const began = performance.now();
      const failures = await inParallel(300, async (person) => {
        let failed = 0;
        for (const take of takes[person]) await take.send().catch(() => failed++);
        return failed;
      });
      figure(
        "300 participants sending 3 s takes: takes a second",
        takes.flat().length / ((performance.now() - began) / 1000),
        { atLeast: 200 },
      );
      figure("the server's memory at its most, MB", residentMb(server.pid, "VmHWM"), { atMost: 200 });
      figure("errors", failures.reduce((sum, failed) => sum + failed) + (await missing(owner, takes.flat())), {
        atMost: 0,
      });
    }),

  faults: () =>
    figure(
      "events acknowledged over 100 kills; none lost there, in 200 cut connections or on a full disk",
      inRust(SERVER_TESTS, "faults::at_length", "a_full_disk").acknowledged,
    ),

  replicas: () =>
    figure(
      "events written through two replicas at once; a syncing reader got all, in order",
      inRust(SERVER_TESTS, "replicas::at_length").acknowledged,
    ),

  /** 100,000 takes of 0.2 s, each its own recording with a prompt. Their files are put where the server keeps them. */
  async large() {
    let server = await serve({ args: ["--log", "error"] });
    const { owner, classes } = await newStudy(server);
    const folder = path.join(server.data, "recordings", owner.study);
    fs.mkdirSync(folder);
    for (let person = 0; person < 1000; person++) {
      const takes = Array.from({ length: 100 }, (_, take) => owner.take(classes[take % 3], takeWav(0.2)));
      takes.forEach(({ hash, wav }) => fs.writeFileSync(path.join(folder, hash), wav));
      const author = newId();
      takes.forEach(({ events }) => (events[0].change["recording-added"].participant = author));
      await owner.send(
        takes.flatMap(({ events }) => events.map((event) => ({ ...event, author, group: newId() }))),
        "import",
      );
    }
    await server.stop();
    server = await serve({ data: server.data, port: server.port });
    const context = await launch({ profile: scratch(), viewport: { width: 1440, height: 900 } });
    try {
      const page = await context.newPage();
      // Another study's link first, so that the site's own files are in the browser, as they are for a team.
      await page.goto(`${server.url}#label`);
      await page.getByText("No clips yet").waitFor();
      const annotator = await owner.at(server.url).invite("annotator");
      await server.stop();
      server = await serve({ data: server.data, port: server.port });
      const open = async (go) => {
        await page.goto("about:blank");
        const began = performance.now();
        await page.goto(go);
        await page.waitForFunction(
          () =>
            document.querySelector("[data-testid=counts]")?.textContent.includes("of 100000 clips") &&
            document.querySelector(".cell"),
        );
        return (performance.now() - began) / 1000;
      };
      figure(
        "100,000 clips open the first time, from a server that has just started, s",
        await open(`${server.url}#key=${annotator.key}`),
        { atMost: 3 },
      );
      const address = page.url();
      figure("and after that, s", quantile([await open(address), await open(address), await open(address)], 0.5), {
        atMost: 1,
      });
      await context.close();
      const [before, samples] = [residentMb(server.pid), []];
      const watch = setInterval(() => samples.push(residentMb(server.pid)), 100);
      figure("their export, MB", (await drain(server, owner)) / 2 ** 20);
      clearInterval(watch);
      figure("the server's memory before it, MB", before);
      figure("its growth during it, MB", Math.max(...samples) - before);
    } finally {
      await Promise.all([context.close(), server.stop()]);
    }
  },

  delay: () =>
    withServer(async (server, { owner, invitation, classes }) => {
      await inParallel(20, async () => {
        const participant = await invitation.join();
        for (let take = 0; take < 25; take++) await participant.take(classes[0], takeWav(3)).send();
      });
      const [network, context] = [
        await slowNetwork(server.port, 100),
        await launch({ profile: scratch(), viewport: { width: 1440, height: 900 } }),
      ];
      try {
        const page = await context.newPage();
        await page.goto(`${network.url}#key=${(await owner.invite("annotator")).key}`);
        await expect(counts(page)).toContainText("of 500 clips", { timeout: 60_000 });
        await page.locator(".detail canvas[data-drawn]").first().waitFor();
        figure(
          "key to next clip over 100 ms of delay, 95th percentile, ms",
          quantile(await timeKeys(page, 400), 0.95),
          { atMost: 50 },
        );
      } finally {
        await Promise.all([context.close(), network.stop()]);
      }
    }),

  join: () =>
    withServer(async (server, { owner, invitation, classes, setPlan }) => {
      await setPlan({ tasks: [{ class: classes[0], title: "push" }] });
      const loop = await startLoop({ room: ["--noise", 0.002] });
      const browser = await launch({ args: ["--use-fake-ui-for-media-stream"], env: loop.env });
      try {
        const [page, addresses] = [
          Object.assign(await browser.newPage({ viewport: PHONE }), { loop }),
          [`${server.url}capture.js`],
        ];
        page.on("request", (request) => addresses.push(request.url()));
        await page.goto(`${server.url}join.html#key=${invitation.key}`);
        await consent(page);
        await followPrompts(page);
        await press(page, "Start");
        await codeOf(page);
        const sent = (await owner.pull()).flatMap((event) => event.change["recording-added"]?.recording ?? []);
        const rejections = await Promise.all(
          sent.map(async (it) => rejectionDb(await owner.ask("GET", `recordings/${it.hash}`), it.carrier_hz)),
        );
        figure(
          "white noise beyond 2 kHz from the carrier, in the takes that were sent, dB down",
          Math.min(...rejections),
          { atLeast: 80 },
        );
        figure(
          "the Join page with Brotli, kB",
          (await downloaded(addresses.filter((address) => !address.includes("/api/")))) / 1000,
          { atMost: 600 },
        );
      } finally {
        await browser.close();
        loop.stop();
      }
    }),
});

// Every page erases and falls silent, whether it was open, closed or offline when that was decided.
import { newStudy, takeWav } from "./support/api.js";
import { joinInBrowser } from "./support/classroom.js";
import { cells, keys } from "./support/labeling.js";
import { confirm, expect, go, press, told, test } from "./support/page.js";
import { copierOf } from "./support/stored.js";
import { consent, heading, joinLink, participantAt, PHONE, storedIn } from "./support/studies.js";

const MOMENTS = ["open", "closed", "offline"];
const SOUNDING_PAGES = ["#live", "#teach", "#play", "#lessons/doppler"];
const PAGES = [...SOUNDING_PAGES, "#write", "#label", "#train", "#study", "join.html"];

/** Lets something happen while some pages are open, closed or offline. */
async function during(moment, pages, happen) {
  const addresses = pages.map((page) => page.url());
  const each = (act) => Promise.all(pages.map(act));
  if (moment === "closed") await each((page) => page.goto("about:blank"));
  await each((page) => page.context().setOffline(moment === "offline"));
  await happen();
  await each((page) => page.context().setOffline(false));
  if (moment === "closed") await each((page, at) => page.goto(addresses[at]));
}

const isSounding = (page) => async () => (await page.room.state()).isSounding;
const isReleased = (page) => expect.poll(page.room.state).toMatchObject({ isSounding: false, listeners: 0 });

/** A study with one take, and what ends it for an annotator. */
async function annotatedStudy(server, ending) {
  const { owner, invitation, classes, setPlan } = await newStudy(server);
  const [participant, link] = [await invitation.join(), await owner.invite("annotator")];
  const take = await participant.take(classes[0]).send();
  const end = {
    withdrawn: () => participant.ask("DELETE", `participants/${participant.person}`),
    revoked: () => owner.ask("DELETE", `links/${link.id}`),
    deleted: () => owner.ask("DELETE", ""),
    closed: () => setPlan({ closed: true }),
  };
  return { ending, link, traces: [participant.person, take.hash, take.clip], end: end[ending] };
}

test("every page erases a team's copies of what was withdrawn, revoked or deleted, and keeps a closed study", async ({
  visit,
  server,
}) => {
  const [first, studies] = [await visit("example.html"), []];
  for (const ending of ["withdrawn", "revoked", "deleted", "closed"]) {
    studies.push(await annotatedStudy(server, ending));
    await first.goto("about:blank");
    await first.goto(`${server.url}#key=${studies.at(-1).link.key}`);
    await expect(first.locator(".cell canvas[data-drawn]")).toHaveCount(1);
    await expect.poll(async () => (await storedIn(first)).recordings).toBe(studies.length);
  }
  const kept = (page) => async () => {
    const { text, recordings } = await storedIn(page);
    return [recordings, studies.filter((it) => it.traces.some((trace) => text.includes(trace))).map((it) => it.ending)];
  };
  const copy = await copierOf(first);
  await first.close();

  const opened = async (address) => {
    const page = await visit(address, { before: copy });
    await expect(page.getByRole("main")).toBeVisible();
    return page;
  };
  const browsers = { open: [], offline: [] };
  for (const address of PAGES) {
    for (const pages of Object.values(browsers)) pages.push(await opened(address));
  }
  expect(await kept(browsers.open[0])()).toEqual([4, ["withdrawn", "revoked", "deleted", "closed"]]);
  await during("offline", browsers.offline, () => Promise.all(studies.map((study) => study.end())));
  const hasErased = async (page) => {
    await expect.poll(kept(page), { message: page.url() }).toEqual([1, ["closed"]]);
    await page.context().close();
  };
  for (const page of Object.values(browsers).flat()) await hasErased(page);
  for (const address of PAGES) await hasErased(await opened(address));
});

for (const moment of MOMENTS) {
  test(`a phone in the middle of a run obeys every ending, if it was ${moment} at the time`, async ({
    visit,
    server,
  }) => {
    const endings = {
      "You have withdrawn": ({ owner }, { person }) => owner.ask("DELETE", `participants/${person}`),
      "This link has been revoked": ({ owner, link }) => owner.ask("DELETE", `links/${link.id}`),
      "This study has been deleted": ({ owner }) => owner.ask("DELETE", ""),
      "This study is closed": ({ setPlan }, _, plan) => setPlan({ ...plan, closed: true }),
    };
    const obeys = async ([title, end]) => {
      const study = await newStudy(server);
      const plan = { takes: 20, take_secs: 1, tasks: [{ class: study.classes[0], title: "rest", idle: true }] };
      await study.setPlan(plan);
      const link = await study.owner.invite("participant");
      const phone = await visit(joinLink(server, link), { viewport: PHONE, room: {} });
      await consent(phone);
      await press(phone, "Start");
      const sent = async () => (await study.owner.pull()).flatMap((it) => it.change["recording-added"] ?? []);
      await expect.poll(sent).not.toEqual([]);
      const [{ recording }] = await sent();
      expect([await isSounding(phone)(), (await storedIn(phone)).text.includes(recording.hash)]).toEqual([true, true]);

      await during(moment, [phone], () => end({ ...study, link }, link, plan));
      await heading(phone, title);
      await isReleased(phone);
      await expect(phone.getByTestId("code")).toBeHidden();
      await expect.poll(async () => (await storedIn(phone)).text.includes(recording.hash)).toBe(/closed/.test(title));
      await phone.close();
    };
    await Promise.all(Object.entries(endings).map(obeys));
  });
}

test("every page of a pupil's phone falls silent, whether it was open, closed or offline", async ({
  visit,
  server,
}) => {
  const { invitation, setPlan } = await newStudy(server, { classroom: true });
  const phone = await visit(joinLink(server, invitation), { viewport: PHONE, room: {} });
  const silence = (silenced) => setPlan({ silenced });
  await joinInBrowser(phone);
  const pupil = await participantAt(phone, server);
  const isKnown = async (silenced) => {
    const says = async (response) =>
      response.url().endsWith("/status") && (await response.json()).silenced === silenced;
    // Once the page asks again, it has taken in the first answer.
    await phone.waitForResponse(says);
    await phone.waitForResponse(says);
  };

  for (const address of [joinLink(server, pupil), ...SOUNDING_PAGES]) {
    for (const moment of MOMENTS) {
      await silence(false);
      await phone.goto("about:blank");
      await Promise.all([isKnown(false), phone.goto(new URL(address, server.url).href)]);
      const start = () => phone.getByRole("button", { name: /^(Start|Resume)$/ }).click();
      if (moment !== "closed") {
        await start();
        await expect.poll(isSounding(phone), { intervals: [50] }).toBe(true);
      }
      await during(moment, [phone], () => silence(true));
      if (moment === "closed") await start();
      await told(phone, /^Silenced$|Your teacher has silenced this phone|^Wait for your turn$/m);
      await expect.poll(isSounding(phone), { message: `${address}, ${moment}` }).toBe(false);
    }
  }
});

test("a withdrawal reaches an annotator's open editor and their models, and a revoked link empties the page", async ({
  visit,
  server,
}) => {
  const { owner, invitation, classes } = await newStudy(server);
  const [leaver, stayer, link] = [await invitation.join(), await invitation.join(), await owner.invite("annotator")];
  const takes = [await leaver.take(classes[0], takeWav(1)).send(), await stayer.take(classes[1], takeWav(1.5)).send()];
  const annotator = await visit(`${server.url}#key=${link.key}`);
  await expect(annotator.locator(".cell canvas[data-drawn]")).toHaveCount(2);
  await go(annotator, "Train");
  await press(annotator, "Train");
  await expect(annotator.getByRole("link", { name: "Use on Live" })).toBeVisible();
  await go(annotator, "Label");
  await cells(annotator).first().click();
  await keys(annotator, "Shift+E");
  await expect(annotator.getByRole("application")).toBeVisible();
  const traces = async () => {
    const { text } = await storedIn(annotator);
    return [leaver.person, takes[0].hash, takes[0].clip, stayer.person].map((trace) => text.includes(trace));
  };
  expect(await traces()).toEqual([true, true, true, true]);

  const page = await visit(`${server.url}join.html#withdraw=${leaver.key}`, { viewport: PHONE });
  await told(page, "You have given it 1 take");
  await confirm(page, "Withdraw", "Erase my data for good");
  await heading(page, "You have withdrawn");
  await expect(annotator.getByRole("alert")).toContainText("was deleted, since it held takes");
  await expect(annotator.getByRole("application")).toBeHidden();
  await expect.poll(traces).toEqual([false, false, false, true]);
  await expect(annotator.locator(".cell canvas[data-drawn]")).toHaveCount(1);
  await owner.ask("DELETE", `links/${link.id}`);
  await heading(annotator, "This study is no longer open to you");
  await expect.poll(async () => (await storedIn(annotator)).recordings).toBe(0);
  expect(await traces()).toEqual([false, false, false, false]);
});

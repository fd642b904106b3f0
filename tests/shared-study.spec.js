// A shared study, from its creation to its export, in real browsers.
import fs from "node:fs";
import path from "node:path";

import { changesOf, newStudy } from "./support/api.js";
import { handwave, rejectionDb, scratch, serve, simulatedClips } from "./support/handwave.js";
import { cells, counts, importFolder, keys, saved, tags } from "./support/labeling.js";
import { download, drop, expect, exported, fileWith, go, press, startSimulated, test, told } from "./support/page.js";
import { caddy, freePort } from "./support/services.js";
import { codeOf, consent, followPrompts, joinLink, PHONE } from "./support/studies.js";

const PUSH_ONLY = (classes) => ({ tasks: [{ class: classes[0], title: "push" }] });
const ONE_PIXEL = Buffer.from("47494638396101000100800000ff00000000002c00000000010001000002024401003b", "hex");

async function create(page, name) {
  await page.getByLabel("Name of the study").fill(name);
  await press(page, "Create the study");
  await expect(page.getByRole("heading", { name, level: 1 })).toBeVisible();
  await saved(page);
}

async function linkFor(owner, name, role) {
  await owner.getByLabel("Who it is for").fill(name);
  await owner.getByLabel("Role").selectOption(role);
  await press(owner, "Make a link");
  await expect(owner.getByText(`For ${name}.`)).toBeVisible();
  return owner.getByLabel("New link").inputValue();
}

test("the whole journey: create, three participants, two annotators, review, train, export", async ({
  visit,
  server,
}) => {
  const owner = await visit(server.adminLink, { viewport: { width: 1440, height: 900 } });
  await create(owner, "Push & <pull>");
  expect(owner.url()).not.toContain("key=");
  const invitation = await owner.getByLabel("Participants' link").inputValue();
  await press(owner, "Plan");
  for (const number of [4, 3])
    await owner
      .getByRole("group", { name: `Prompt ${number}` })
      .getByRole("button", { name: "Remove" })
      .click();
  await owner.getByLabel("Picture or video").first().setInputFiles(fileWith("push.gif", ONE_PIXEL));
  for (const [name, value] of Object.entries({
    "Takes of each label": "1",
    "Seconds for a take": "2",
    Contact: "lab@example.org",
  })) {
    await owner.getByRole(name === "Contact" ? "textbox" : "spinbutton", { name }).fill(value);
  }
  await press(owner, "Add a question");
  await owner.getByRole("textbox", { name: "Question" }).fill("Which hand?");
  await owner.getByLabel("Kind of answer").selectOption("Choice");
  await owner.getByRole("textbox", { name: "Answers" }).fill("left\nright");
  await press(owner, "Save the plan");
  await expect(owner.getByRole("button", { name: "Save the plan" })).toBeDisabled();
  await saved(owner);
  await press(owner, "Progress");

  const takePart = async (options, number) => {
    const page = await visit(invitation, { viewport: PHONE, room: {}, ...options });
    await expect(page.getByText("lab@example.org")).toBeVisible();
    await consent(page, { isPublic: number === 0 });
    await page.getByLabel("right").check();
    await press(page, "Continue");
    // The second keeps still once after the practice, and again in the last take until they have reloaded.
    await followPrompts(page, number === 1 ? [1, 3, 4, 5] : []);
    await press(page, "Start");
    await expect(page.locator(".prompted img")).toHaveJSProperty("naturalWidth", 1);
    if (number === 1) {
      await expect(page.getByText("Nothing was picked up")).toBeVisible();
      await expect(page.getByTestId("progress")).toHaveText("Take 2 of 2");
      await page.reload();
      await followPrompts(page);
      await press(page, "Resume");
    }
    const code = await codeOf(page);
    await expect(page.getByRole("status")).toContainText("Everything has arrived");
    await expect.poll(page.room.state).toMatchObject({ isSounding: false, listeners: 0 });
    await page.close();
    return code;
  };
  const codes = await Promise.all([{ isMobile: true, hasTouch: true }, {}, { inFirefox: true }].map(takePart));
  await expect(owner.getByTestId("tally")).toContainText(/3 joined3 finished0 screened out6 good takes/);
  await expect(owner.getByRole("region", { name: "By participant" })).toContainText(codes[2]);
  await expect(owner.getByRole("region", { name: "By device" })).toContainText(/Chrome.*2 of 2.*Firefox.*1 of 1/);

  await go(owner, "Label");
  await press(owner, "Review");
  await owner.getByLabel("Overlap").selectOption({ label: "Everyone labels 100% unaided" });
  await saved(owner);
  const truth = (await exported(owner)).table("metadata.csv");
  const disputed = truth.findIndex((row) => !row.spoilt);
  await go(owner, "Study");
  await press(owner, "Invite");
  for (const name of ["Ann", "Bob"]) {
    const page = await visit(await linkFor(owner, name, "annotator"));
    await expect(cells(page)).toHaveCount(truth.length);
    expect((await tags(page).allTextContents()).filter((tag) => /push|pull|another/.test(tag))).toEqual([]);
    const wrong = (at) => name === "Bob" && at === disputed;
    await keys(
      page,
      ...truth.map((row, at) => (row.spoilt ? "ArrowRight" : (row.label === "push") !== wrong(at) ? "1" : "2")),
    );
    await expect(counts(page)).toContainText("0 left");
    await saved(page);
  }
  await go(owner, "Label");
  await expect(owner.getByRole("row", { name: /Ann and Bob|Bob and Ann/ }).getByRole("cell")).toHaveText([
    "6",
    "83%",
    "0.67",
    "–",
  ]);
  await expect(cells(owner)).toHaveCount(1);
  await owner.getByRole("listbox").focus();
  await keys(owner, truth[disputed].label === "push" ? "1" : "2");
  await expect(counts(owner)).toContainText("0 left");

  await go(owner, "Train");
  await expect(owner.getByText("6 clips picked")).toBeVisible();
  await press(owner, "Train");
  await press(owner, "Share with participants");
  await told(owner, "Participants can now try this model");
  await go(owner, "Study");
  await press(owner, "Data");
  const { file, files, table } = await exported(owner);
  expect(table("metadata.csv").map((row) => row.label)).toEqual(truth.map((row) => row.label));
  expect(
    table("participants.csv")
      .map((row) => row.completion_code)
      .sort(),
  ).toEqual(codes.sort());
  expect(table("answers.csv").map((row) => row.answer)).toEqual(Array(3).fill("right"));
  const good = table("metadata.csv").filter((row) => row.label);
  expect(
    handwave("predict", "gestures", ...good.map((row) => fileWith("take.wav", files[row.file_name]))).map(
      (it) => it.label,
    ),
  ).toEqual(good.map((row) => row.label));
  expect(handwave("train", file, "--out", path.join(scratch(), "model"))[0].clips).toBe(6);
  const released = await exported(owner, "Data set", () => owner.getByLabel("For public release").check());
  expect(released.table("participants.csv")).toHaveLength(1);
});

test("takes leave with nothing but the sonar band, wait for a server that is away, and can be saved as a file", async ({
  visit,
}) => {
  let server = await serve({ port: await freePort() });
  const study = await newStudy(server);
  await study.setPlan(PUSH_ONLY(study.classes));
  const page = await visit(joinLink(server, study.invitation), { viewport: PHONE, room: { noise: 0.002 } });
  await consent(page);
  await followPrompts(page);
  // Only the practice take gets to the server before that goes away.
  let [uploads, onStopped] = [0];
  const stopped = new Promise((done) => (onStopped = done));
  await page.route("**/recordings/*", async (route) => (uploads++ > 0 && (await stopped), route.continue()));
  await press(page, "Start");
  await expect.poll(async () => changesOf(await study.owner.pull(), "recording-added")).toHaveLength(1);
  const [{ recording }] = changesOf(await study.owner.pull(), "recording-added");
  expect(
    rejectionDb(await study.owner.ask("GET", `recordings/${recording.hash}`), recording.carrier_hz),
  ).toBeGreaterThan(80);

  await server.stop();
  onStopped();
  await codeOf(page);
  await expect(page.getByTestId("saved")).toHaveText(/Saved here; \d changes waiting, as the server cannot be reached/);
  const unsent = await download(page, "Save them as a file");
  await page.context().setOffline(true);
  server = await serve({ data: server.data, port: server.port });
  const owner = await visit(`${server.url}#key=${study.owner.key}`);
  await expect(owner.getByTestId("tally")).toContainText("0 finished");
  await drop(owner, unsent);
  await expect(owner.getByTestId("tally")).toContainText("1 finished");
  await saved(owner);
  const events = await study.owner.pull();
  await page.context().setOffline(false);
  await saved(page);
  expect(await study.owner.pull()).toEqual(events);
  await server.stop();
});

test("a failed sound check ends with a screened-out code, and a recruiter's id resumes on another device", async ({
  visit,
  server,
}) => {
  const { owner, invitation } = await newStudy(server);
  const link = joinLink(server, invitation).replace("#", "?PROLIFIC_PID=R7#");
  const page = await visit(link, { viewport: PHONE, room: { gain: 0 } });
  await expect(page.getByText("Talk and other sounds are removed")).toBeVisible();
  expect((await page.room.state()).listeners).toBe(0);
  await consent(page);
  await press(page, "Start");
  expect(await codeOf(page)).toMatch(/^S-/);
  await saved(page);
  const other = await visit(link);
  await consent(other);
  await expect(other.getByRole("heading", { name: "Get ready" })).toBeVisible();
  await saved(other);
  const events = await owner.pull();
  expect([
    new Set(events.filter((it) => it.change.joined).map((it) => it.author)).size,
    changesOf(events, "checked")[0].fault,
    changesOf(events, "clip-added"),
  ]).toEqual([1, "The microphone cannot hear the tone", []]);
});

test("scratch takes can be heard and discarded before they are sent", async ({ visit, server }) => {
  const { owner, invitation, classes, setPlan } = await newStudy(server);
  await setPlan({
    signal: "scratch",
    take_secs: 1,
    takes: 2,
    tasks: [{ class: classes[0], title: "hush", idle: true }],
  });
  const page = await visit(joinLink(server, invitation), { viewport: PHONE, room: {} });
  await consent(page);
  await press(page, "Start");
  await expect(page.getByRole("heading", { name: "Listen, if you like" })).toBeVisible();
  await expect(page.getByRole("listitem")).toHaveCount(2);
  await page.getByRole("button", { name: "Play" }).first().click();
  await expect.poll(() => page.locator("audio").evaluate((audio) => audio.currentTime)).toBeGreaterThan(0.2);
  await page.getByRole("button", { name: "Discard" }).first().click();
  await press(page, "Resume");
  await expect(page.getByRole("heading", { name: "Listen, if you like" })).toBeVisible();
  expect(changesOf(await owner.pull(), "recording-added")).toEqual([]);
  await press(page, "Send them");
  await codeOf(page);
  expect([
    changesOf(await owner.pull(), "clip-added").length,
    fs.readdirSync(path.join(server.data, "recordings", owner.study)).length,
  ]).toEqual([2, 2]);
});

test("what Live keeps while a shared study is open stays in this browser's own study", async ({ visit, server }) => {
  const { owner } = await newStudy(server);
  const page = await visit(`${server.url}#key=${owner.key}`);
  await expect(page.getByRole("heading", { name: "A test" })).toBeVisible();
  await go(page, "Live");
  await startSimulated(page);
  await press(page, "Keep what just happened");
  await expect(page.getByRole("article")).toContainText("Saved");
  await go(page, "Label");
  await expect(page.getByTestId("saved")).toHaveText("Saved on the server");
  expect([await cells(page).count(), changesOf(await owner.pull(), "recording-added")]).toEqual([0, []]);
  await page.goto(`${server.url}#label`);
  await expect(cells(page)).toHaveCount(1);
});

for (const handle of ["handle", "handle_path"]) {
  test(`a browser's own study is published behind a proxy that uses ${handle}, under a sub-path`, async ({ visit }) => {
    const port = await freePort();
    const server = await serve({ args: ["--public-url", `https://localhost:${port}/lab/handwave`] });
    const proxy = await caddy(port, server.port, handle);
    try {
      const page = await visit(`${server.url}#label`, { ignoreHTTPSErrors: true });
      await importFolder(page, simulatedClips("--people", 1, "--takes", 1));
      await keys(page, "2");
      await saved(page);
      await page.goto(server.adminLink);
      await page.getByLabel("Publish this browser's 4 clips").check();
      await create(page, "Published");
      await press(page, "Invite");
      await expect(page.getByLabel("Participants' link")).toHaveValue(new RegExp(`^${server.url}join.html#key=`));
      const viewer = await visit(await linkFor(page, "a reader", "view only"), { ignoreHTTPSErrors: true });
      await expect(viewer.getByTestId("tally")).toContainText("4 clips in all");
      await go(viewer, "Label");
      await expect(tags(viewer)).toHaveText(["pull", "pull", "double-tap", "wave"]);
      await expect(viewer.locator(".cell canvas[data-drawn]")).toHaveCount(4);
    } finally {
      await Promise.all([proxy.stop(), server.stop()]);
    }
  });
}

test("--lan serves HTTPS with a certificate that it keeps, and says what to try when no phone comes", async ({
  visit,
}) => {
  const certificates = [];
  for (let data; certificates.length < 2;) {
    const server = await serve({ data, args: ["--lan", "--patience", 0] });
    const page = await visit(server.url, { ignoreHTTPSErrors: true });
    expect([new URL(page.url()).protocol, await page.evaluate(() => isSecureContext)]).toEqual(["https:", true]);
    await expect.poll(() => server.log.join()).toContain("may isolate");
    certificates.push(fs.readFileSync(path.join((data = server.data), "certificate.pem"), "utf8"));
    await server.stop();
  }
  expect(certificates[1]).toBe(certificates[0]);
});

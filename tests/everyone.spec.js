// Every page for everyone: by axe-core's rules, at every width, by keyboard alone, and in Firefox.
import { createRequire } from "node:module";

import { newStudy } from "./support/api.js";
import { startClass } from "./support/classroom.js";
import { cells, counts, keys, saved } from "./support/labeling.js";
import { expect, go, logged, logItems, perform, press, startSimulated, status, test } from "./support/page.js";
import { caughtUp, heardUntil } from "./support/stream.js";
import { codeOf, consent, followPrompts, PHONE } from "./support/studies.js";
import { teach } from "./support/teaching.js";

const AXE = createRequire(import.meta.url).resolve("axe-core/axe.min.js");
const LESSONS = ["doppler", "spectrogram", "ruler", "network", "warping", "neighbour", "taps", "guide", "worksheet"];
const LOOKS = [
  [360, "dark"],
  [768, "light"],
  [1920, "dark"],
  [1920, "light"],
];

/** Adds to `found` what is seriously wrong with the page as it stands, or wider than its window. */
async function audit(page, name, found) {
  if (!(await page.evaluate(() => "axe" in window))) await page.addScriptTag({ path: AXE });
  for (const [width, colorScheme] of LOOKS) {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ colorScheme });
    const faults = await page.evaluate(async () => {
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      const { violations } = await window.axe.run({ iframes: false, resultTypes: ["violations"] });
      const serious = violations
        .filter((it) => ["serious", "critical"].includes(it.impact))
        .map((it) => `${it.id} at ${it.nodes[0].target}`);
      return document.documentElement.scrollWidth > innerWidth ? [...serious, "too wide"] : serious;
    });
    found.push(...faults.map((fault) => `${name}, ${width} ${colorScheme}: ${fault}`));
  }
}

async function openSample(page) {
  await page.getByRole("link", { name: "Open a sample study" }).click();
  await expect(cells(page).first()).toBeVisible();
}

test("axe-core finds nothing serious on the pages that need no server", async ({ visit }) => {
  const [page, found] = [await visit(), []];
  const at = async (hash) => {
    await page.evaluate((hash) => (location.hash = hash), hash);
    await expect(page.getByRole("heading", { level: 1 })).toHaveCount(1);
    await audit(page, hash, found);
  };
  for (const hash of [
    "live",
    "teach",
    "lessons",
    ...LESSONS.map((it) => `lessons/${it}`),
    "play",
    "play/slides",
    "write",
    "label",
    "study",
  ])
    await at(hash);
  await openSample(page);
  for (const tab of ["Queue", "Map", "Labels", "Review", "Recordings"]) {
    await press(page, tab);
    await audit(page, tab, found);
  }
  await press(page, "Queue");
  await page.getByRole("listbox").press("Shift+E");
  await expect(page.getByRole("application")).toBeVisible();
  await audit(page, "the editor", found);
  await press(page, "Export");
  await audit(page, "export", found);
  await page.keyboard.press("Escape");
  await at("train");
  await go(page, "Live");
  await startSimulated(page);
  await press(page, "Freeze");
  await audit(page, "frozen", found);
  expect(found).toEqual([]);
});

test("axe-core finds nothing serious on a study's pages", async ({ visit, server }) => {
  const [page, found] = [await visit(server.adminLink), []];
  await expect(page.getByRole("button", { name: "Start a class" })).toBeVisible();
  await audit(page, "studies", found);
  await startClass(page, server);
  for (const tab of ["Class", "Progress", "Invite", "Plan", "Data"]) {
    await press(page, tab);
    await audit(page, tab, found);
  }
  const { invitation } = await newStudy(server, {
    // So many that they outlast the audit.
    takes: 50,
    questions: [
      { text: "Hand?", form: { choice: ["left", "right"] } },
      { text: "Ease?", form: "scale" },
    ],
  });
  const phone = await visit(`join.html#key=${invitation.key}`, { room: {} });
  await expect(phone.getByRole("checkbox")).toHaveCount(3);
  await audit(phone, "consent", found);
  await consent(phone);
  await expect(phone.getByText("Hand?")).toBeVisible();
  await audit(phone, "questions", found);
  await press(phone, "Continue");
  await press(phone, "Start");
  await expect(phone.getByTestId("cue")).toBeVisible();
  await audit(phone, "takes", found);
  expect(found).toEqual([]);
});

/** Tabs to a control, and presses a key on it. */
async function reach(page, role, name, key = "Enter") {
  const control = page.getByRole(role, { name, exact: typeof name === "string" }).first();
  await expect(control).toBeEnabled();
  for (let tabs = 0; !(await control.evaluate((it) => it === document.activeElement)); tabs++) {
    expect(tabs, `Tab reaches ${name}`).toBeLessThan(150);
    await page.keyboard.press("Tab");
  }
  if (key) await page.keyboard.press(key);
}

test("by keyboard alone: label, export, train, listen, teach, a lesson and the game", async ({ visit }) => {
  const page = await visit();
  await reach(page, "link", "Label");
  await reach(page, "link", /sample study/);
  await expect(counts(page)).toContainText("48");
  const before = await counts(page).textContent();
  await reach(page, "listbox", "Clips", "1");
  await expect(counts(page)).not.toHaveText(before);
  await reach(page, "button", "Export");
  await Promise.all([page.waitForEvent("download"), reach(page, "button", "Export ZIP")]);
  await reach(page, "link", "Train");
  await reach(page, "checkbox", /^teach/, "Space");
  await reach(page, "checkbox", /^ensemble A Mag/, "Space");
  await reach(page, "button", "Train");
  await reach(page, "link", "Use on Live");
  await reach(page, "button", "Simulated hand");
  await reach(page, "button", "Start");
  await reach(page, "button", "push", "");
  await heardUntil(page, 1);
  await page.keyboard.press("Enter");
  await expect(logItems(page)).toHaveText([/^push /]);

  await reach(page, "link", "Teach");
  await page.getByText("Teach your own gestures").focus();
  await page.keyboard.press("Enter");
  for (const number of [1, 2]) await reach(page, "textbox", `Gesture ${number}`, `${number}`);
  await page.keyboard.press("Enter");
  await expect(page.getByText("Now show “1”, 1 of 3")).toBeVisible();
  await reach(page, "button", "push");
  await expect(page.getByText("“1”, 2 of 3")).toBeVisible();

  await reach(page, "link", "Lessons");
  await reach(page, "link", /Doppler/);
  await reach(page, "button", "Freeze");
  for (const mark of ["From", "To"]) await reach(page, "slider", mark, "End");
  await expect(page.getByRole("region", { name: "Readings" })).toContainText("0.00 s");
  await reach(page, "button", "It doubles");
  await expect(page.getByText("Yes.")).toBeVisible();
  await reach(page, "link", "Play");
  await expect(page.getByRole("region", { name: "Game" }).locator(".pad")).toBeVisible();
  await page.keyboard.press("ArrowUp");
  await expect(page.locator(".bat")).not.toHaveAttribute("transform", /50\.00/);
});

test("by keyboard alone: make a study, and take part in one", async ({ visit, server }) => {
  const page = await visit(server.adminLink);
  await reach(page, "textbox", "Name of the study", "K");
  await page.keyboard.press("Enter");
  await reach(page, "button", "Copy");
  await expect(page.getByLabel("Participants' link")).toHaveValue(/join\.html/);

  const { invitation, setPlan, classes } = await newStudy(server);
  await setPlan({ tasks: [{ class: classes[0], title: "push" }] });
  const phone = await visit(`join.html#key=${invitation.key}`, { viewport: PHONE, room: {} });
  await reach(phone, "checkbox", /18 or older/, "Space");
  await reach(phone, "checkbox", /agree to take part/, "Space");
  await reach(phone, "button", "Continue");
  await followPrompts(phone);
  await reach(phone, "button", "Start");
  expect(await codeOf(phone)).toMatch(/^C-/);
});

test("Live, Teach and Label work in Firefox, without WebGPU", async ({ visit }) => {
  const page = await visit("", { inFirefox: true, room: {} });
  expect(await page.evaluate(async () => (await navigator.gpu?.requestAdapter()) ?? null)).toBeNull();
  await press(page, "Start");
  await expect(status(page)).toContainText("Listening with");
  await page.room.routine(["push", "wave"]);
  await caughtUp(page);
  expect(await logged(page)).toEqual(["push", "wave"]);

  await press(page, "Stop");
  page.room = undefined;
  await go(page, "Teach");
  await startSimulated(page);
  await teach(page, { go: "push", knock: "double-tap" });
  await expect(page.getByText("It knows 6 examples")).toBeVisible();
  await perform(page, "double-tap");
  await expect(logItems(page)).toHaveText([/^knock /]);
  await press(page, "Stop");

  await go(page, "Label");
  await expect(cells(page).locator("[data-drawn]")).toHaveCount(6);
  await cells(page).first().click();
  await keys(page, "2");
  await saved(page);
  await page.reload();
  await expect(cells(page).first()).toContainText("knock");
});

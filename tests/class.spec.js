// Class mode. tests/bench/classroom.js does the same with thirty.
import { newStudy, tracesIn } from "./support/api.js";
import {
  clashes,
  joinInBrowser,
  scriptedPupil,
  simulatedPupils,
  startClass,
  watchSpeaker,
} from "./support/classroom.js";
import { expect, logItems, press, status, test } from "./support/page.js";
import { PHONE, storedIn } from "./support/studies.js";

test("a class takes turns, is silenced, gets its model and is erased", async ({ visit, server }) => {
  test.setTimeout(200_000);
  const teacher = await visit(server.adminLink, { viewport: { width: 1440, height: 900 } });
  const { link, invitation } = await startClass(teacher, server);
  await press(teacher, "Plan");
  await teacher.getByRole("spinbutton", { name: "Takes of each label" }).fill("1");
  await press(teacher, "Save the plan");
  await expect
    .poll(async () => (await invitation.ask("GET", "notice")).plan)
    .toMatchObject({ takes: 1, classroom: true });
  await press(teacher, "Class");

  const [phone, sounded] = [await visit(link, { viewport: PHONE, loop: {} }), []];
  await expect(phone.getByRole("checkbox")).toHaveCount(2);
  await expect(phone.getByRole("textbox")).toHaveCount(0);
  const unwatch = watchSpeaker(phone, sounded);
  const scripted = Promise.all(simulatedPupils(4, 1).map((takes) => scriptedPupil(invitation, takes, sounded)));
  await joinInBrowser(phone);
  await expect(phone.getByTestId("progress")).toHaveText("Take 3 of 4", { timeout: 70_000 });

  await press(teacher, "Silence all phones");
  await expect(phone.getByTestId("cue")).toHaveText("Silenced", { timeout: 3000 });
  await phone.waitForTimeout(600);
  const before = JSON.stringify(sounded.filter((it) => it.isReal));
  await phone.waitForTimeout(7000);
  expect(JSON.stringify(sounded.filter((it) => it.isReal))).toBe(before);
  await press(teacher, "Let the phones sound");
  await expect(phone.getByRole("status")).toContainText("Everything has arrived", { timeout: 50_000 });
  const pupils = await scripted;
  unwatch();
  expect(clashes(sounded)).toEqual([]);
  expect(sounded.filter((it) => it.isReal && it.hz).length).toBeGreaterThanOrEqual(4);
  expect(Math.max(...sounded.map((it) => it.to - it.from))).toBeLessThan(3600);

  await expect(teacher.getByRole("list", { name: "Latest takes" }).locator("[data-drawn]")).toHaveCount(20);
  await press(teacher, "Train on the class");
  await expect(teacher.getByTestId("accuracy")).toContainText(
    /^([7-9]\d|100)% right on pupils that it had not seen, of 5 pupils/,
  );
  await phone.getByRole("link", { name: "Try the class's model" }).click();
  await press(phone, "Start");
  await expect(status(phone)).toContainText("Listening with");
  await phone.waitForTimeout(2000);
  await phone.loop.perform("wave");
  await expect(logItems(phone)).toHaveText([/^wave /]);
  await phone.goto(link);
  await expect(phone.getByRole("heading", { name: "Thank you" })).toBeVisible();

  await press(teacher, "Erase everything");
  await press(teacher, "Erase it all for good");
  await expect(phone.getByRole("heading", { name: "This study has been deleted" })).toBeVisible();
  expect(
    tracesIn(
      server.data,
      pupils.map((it) => it.person),
    ),
  ).toEqual([]);
  for (const page of [teacher, phone])
    await expect.poll(async () => (await storedIn(page)).text).not.toMatch(/double-tap|Class of/);
});

test("a class takes no sound but sonar and asks no questions", async ({ server }) => {
  const { setPlan } = await newStudy(server, { classroom: true });
  await expect(setPlan({ signal: "scratch" })).rejects.toThrow("sonar only");
  await expect(setPlan({ questions: [{ text: "Your name?" }] })).rejects.toThrow("asks no questions");
});

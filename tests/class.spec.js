// Class mode. tests/bench/classroom.js does the same with thirty.
import { tracesIn } from "./support/api.js";
import { joinInBrowser, simulatedPupils, startClass } from "./support/classroom.js";
import { confirm, expect, logItems, press, status, test, told } from "./support/page.js";
import { PHONE, storedIn } from "./support/studies.js";

test("a class takes turns, is silenced, gets its model and is erased", async ({ visit, server }) => {
  const teacher = await visit(server.adminLink, { viewport: { width: 1440, height: 900 } });
  const { link, invitation } = await startClass(teacher, server);
  await press(teacher, "Plan");
  await teacher.getByRole("spinbutton", { name: "Takes of each label" }).fill("1");
  await press(teacher, "Save the plan");
  await expect
    .poll(async () => (await invitation.ask("GET", "notice")).plan)
    .toMatchObject({ takes: 1, classroom: true });
  await press(teacher, "Class");

  const [{ plan }, pupils] = [await invitation.ask("GET", "notice"), []];
  for (const takes of simulatedPupils(4, 1)) {
    pupils.push(await invitation.join());
    for (const { label, wav, carrierHz } of takes) {
      await pupils
        .at(-1)
        .take(plan.tasks.find((task) => task.title === label).class, wav, carrierHz)
        .send();
    }
  }

  const [phone, granted] = [await visit(link, { viewport: PHONE, room: {} }), []];
  await expect(phone.getByRole("checkbox")).toHaveCount(2);
  await expect(phone.getByRole("textbox")).toHaveCount(0);
  // As if others were sounding, the server is only ever offered one of the phone's carriers, each time another.
  let letThrough;
  const silenced = new Promise((done) => (letThrough = done));
  await phone.route("**/turns", async (route) => {
    const offered = route.request().postDataJSON()?.carriers_hz ?? [];
    if (offered.length === 0) return route.continue();
    granted.push(offered[granted.length % offered.length]);
    if (granted.length === 3) await silenced;
    return route.continue({ postData: { carriers_hz: [granted.at(-1)] } });
  });
  await joinInBrowser(phone);
  await expect.poll(() => granted).toHaveLength(3);

  // It gets its third turn while the class is silenced, and lets that pass.
  await press(teacher, "Silence all phones");
  await expect.poll(async () => (await invitation.ask("GET", "notice")).plan.silenced).toBe(true);
  await expect(phone.getByTestId("cue")).toHaveText("Silenced");
  const { bursts } = await phone.room.state();
  letThrough();
  await phone.room.pass(5);
  expect(await phone.room.state()).toMatchObject({ bursts, isSounding: false });
  await press(teacher, "Let the phones sound");
  await expect(phone.getByRole("status")).toContainText("Everything has arrived");
  const sounded = (await phone.room.state()).bursts.flatMap((burst) => burst.hz ?? []);
  expect(sounded).toEqual(granted.toSpliced(2, 1));
  expect(new Set(sounded).size).toBeGreaterThan(1);

  await expect(teacher.getByRole("list", { name: "Latest takes" }).locator("[data-drawn]")).toHaveCount(20);
  await press(teacher, "Train on the class");
  await expect(teacher.getByTestId("accuracy")).toContainText(
    /^([7-9]\d|100)% right on pupils that it had not seen, of 5 pupils/,
  );
  await phone.getByRole("link", { name: "Try the class's model" }).click();
  await press(phone, "Start");
  await expect(status(phone)).toContainText("Listening with");
  // Five takes of each, one of them cut as the turns fell, do not always tell a wave from a double tap.
  await phone.room.perform("push");
  await expect(logItems(phone)).toHaveText([/^push /]);
  await expect(teacher.getByTestId("accuracy")).not.toContainText("Every phone has the model");
  await press(teacher, "Silence all phones");
  await told(phone, "Your teacher has silenced this phone.");
  await expect.poll(phone.room.state).toMatchObject({ isSounding: false, listeners: 0 });

  await confirm(teacher, "Erase everything", "Erase it all for good");
  await told(phone, "The study's model is no longer shared");
  await expect.poll(async () => (await storedIn(phone)).recordings).toBe(0);
  await phone.goto(link);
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

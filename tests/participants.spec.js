// Participants and their study's owner, one step beside the straight path.
import { changesOf, newStudy, takeWav } from "./support/api.js";
import { serve } from "./support/handwave.js";
import { cells, counts, keys, saved } from "./support/labeling.js";
import { confirm, expect, go, press, test, told } from "./support/page.js";
import { freePort } from "./support/services.js";
import { codeOf, consent, heading, joinLink, participantAt, PHONE } from "./support/studies.js";

const NEXT_PERSON = "Someone else wants to take part on this device";
const asOwner = async (visit, server, owner) => {
  const page = await visit(`${server.url}#key=${owner.key}`, { viewport: { width: 1440, height: 900 } });
  await heading(page, "A test");
  await saved(page);
  return page;
};

test("people who share a phone each give their own consent, also after one has withdrawn", async ({
  visit,
  server,
}) => {
  const { owner, invitation } = await newStudy(server);
  const link = joinLink(server, invitation);
  const before = (page) =>
    page.addInitScript(() => {
      if (isSecureContext)
        MediaDevices.prototype.getUserMedia = () => Promise.reject(new DOMException("", "NotAllowedError"));
    });
  const phone = await visit(link, { viewport: PHONE, before });
  await consent(phone);
  await press(phone, "Start");
  await codeOf(phone);
  await expect(phone.getByRole("alert")).toContainText("Allow the microphone");
  await expect(phone.getByRole("main")).not.toContainText("leaves this device");
  await saved(phone);

  const comeBack = async () => (await phone.goto("about:blank"), phone.goto(link));
  await comeBack();
  await press(phone, "That was me: carry on");
  await heading(phone, "Get ready");
  await comeBack();
  await heading(phone, "Was that you?");
  await press(phone, NEXT_PERSON);
  await consent(phone);
  await saved(phone);
  const second = await participantAt(phone, server);

  await phone.getByRole("link", { name: "Withdraw from this study" }).click();
  await confirm(phone, "Withdraw", "Erase my data for good");
  await heading(phone, "You have withdrawn");
  await comeBack();
  await press(phone, NEXT_PERSON);
  await consent(phone);
  await saved(phone);
  const authors = (await owner.pull()).filter((event) => event.change.joined).map((event) => event.author);
  expect([new Set(authors).size, authors.includes(second.person)]).toEqual([2, false]);
});

test("a revoked link says so, and still withdraws what it gave", async ({ visit, server }) => {
  const { owner, classes } = await newStudy(server);
  const link = await owner.invite("participant");
  const phone = await visit(joinLink(server, link), { viewport: PHONE });
  await consent(phone);
  await saved(phone);
  await link.take(classes[0]).send();
  await owner.ask("DELETE", `links/${link.id}`);
  await heading(phone, "This link has been revoked");
  await phone.getByRole("link", { name: "you can still withdraw them" }).click();
  await confirm(phone, "Withdraw", "Erase my data for good");
  await heading(phone, "You have withdrawn");
  expect(changesOf(await owner.pull(), "recording-added")).toEqual([]);
  await phone.goto(joinLink(server, { key: `${link.key.slice(1)}0` }));
  await heading(phone, "This link does not work");
});

test("a run that was paused resumes while the server is away", async ({ visit }) => {
  const server = await serve({ port: await freePort() });
  const { invitation, classes, setPlan } = await newStudy(server);
  await setPlan({ take_secs: 1, tasks: [{ class: classes[0], title: "rest", idle: true }] });
  const phone = await visit(joinLink(server, invitation), { viewport: PHONE, room: {} });
  await Promise.all([phone.waitForResponse("**/capture*.js"), consent(phone)]);
  await saved(phone);
  await server.stop();
  await press(phone, "Start");
  expect(await codeOf(phone)).not.toMatch(/^S-/);
});

test("Progress finds anyone among hundreds, and the owner erases one who never finished", async ({ visit, server }) => {
  const { owner, invitation, classes } = await newStudy(server);
  const first = await invitation.join({ device: "an odd phone" });
  await first.take(classes[0]).send();
  await Promise.all(Array.from({ length: 204 }, () => invitation.join()));
  const page = await asOwner(visit, server, owner);
  const list = page.getByRole("region", { name: "By participant" });
  await told(page, "Showing 200 of 205");
  await page.getByLabel("Find a participant").fill("ODD");
  await expect(list.locator("tbody tr")).toHaveText([/not finished.*an odd phone/]);
  await confirm(list, "Erase", "Erase for good");
  await expect(page.getByTestId("tally")).toContainText("204 joined");
  expect(changesOf(await owner.pull(), "recording-added")).toEqual([]);
});

test("a double click, or Enter after it, passes no confirmation", async ({ visit, server }) => {
  const { owner, invitation } = await newStudy(server);
  const participant = await invitation.join();
  const phone = await visit(`${server.url}join.html#withdraw=${participant.key}`, { viewport: PHONE });
  const page = await asOwner(visit, server, owner);
  await press(page, "Data");
  for (const [where, name, link] of [
    [phone, "Withdraw", participant],
    [page, "Delete the study", owner],
  ]) {
    await where.getByRole("button", { name, exact: true }).dblclick();
    await expect(where.getByRole("alertdialog")).toBeVisible();
    await keys(where, "Enter", "Escape");
    await expect(where.getByRole("alertdialog")).toBeHidden();
    expect((await link.raw("GET", "notice")).status).toBe(200);
  }
});

test("a plan's edits outlive a reload, its numbers stay as typed, and a renamed prompt keeps its label", async ({
  visit,
  server,
}) => {
  const { owner, invitation, classes } = await newStudy(server);
  await (await invitation.join()).take(classes[0]).send();
  const page = await asOwner(visit, server, owner);
  await press(page, "Plan");
  const [secs, cap] = ["Seconds for a take", "Most participants"].map((name) => page.getByRole("spinbutton", { name }));
  await secs.fill("1.2");
  await page.getByRole("group", { name: "Prompt 1" }).getByRole("textbox").first().fill("shove");
  await page.reload();
  await expect(secs).toHaveValue("1.2");
  await cap.fill("-3");
  await press(page, "Save the plan");
  await expect(page.getByRole("alert")).toContainText("needs a number of 0 or more");
  await cap.fill("3");
  await press(page, "Save the plan");
  await expect.poll(async () => (await invitation.ask("GET", "notice")).plan.tasks[0].title).toBe("shove");
  expect((await invitation.ask("GET", "notice")).plan.tasks[0].class).toBe(classes[0]);
  await expect(secs).toHaveValue("1.2");
});

test("two annotators with one name stay two, are given an overlap, and cannot delete takes", async ({
  visit,
  server,
}) => {
  const { owner, invitation, classes } = await newStudy(server);
  const participant = await invitation.join();
  for (const label of classes) await participant.take(label, takeWav(0.3)).send();
  const [page, links] = [await asOwner(visit, server, owner), new Set()];
  await press(page, "Invite");
  await expect(page.getByLabel("Overlap")).toBeEnabled();
  for (const count of [1, 2]) {
    await page.getByLabel("Who it is for").fill("Kim");
    await page.getByLabel("Role").selectOption("annotator");
    await press(page, "Make a link");
    await expect.poll(async () => links.add(await page.getByLabel("New link").inputValue()).size).toBe(count);
    await expect(page.getByLabel("Annotator who needs another link")).toContainText(count === 1 ? "Kim" : "Kim (2)");
  }
  await told(page, "everyone now labels 20% of the clips unaided");
  const annotators = (await owner.ask("GET", "links")).filter((link) => link.role === "annotator");
  expect(new Set(annotators.map((link) => link.person)).size).toBe(2);

  const annotator = await visit([...links][0]);
  await cells(annotator).first().click();
  await keys(annotator, "Control+a", "Delete");
  await told(annotator, "Only the study's owner can delete");
  await go(page, "Label");
  await expect(counts(page)).toContainText("of 3 clips");
});

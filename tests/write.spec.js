// Handwriting in the browser, with real trajectories as the hand.
import { call, changesOf, client } from "./support/api.js";
import { handwave } from "./support/handwave.js";
import { cells, importFolder, saved } from "./support/labeling.js";
import { expect, exported, fileWith, go, press, real, test } from "./support/page.js";
import { codeOf, consent, PHONE } from "./support/studies.js";
import { draw, FMKIT, someOf, trajectory, wave } from "./support/writing.js";

// They come from the same folder as the recordings.
test.beforeEach(() => real(""));

const DESK = { viewport: { width: 1440, height: 900 } };
const tab = (page, name) => page.getByRole("link", { name, exact: true }).click();
const best = (page) => page.getByRole("list", { name: "Likeliest" }).getByRole("listitem");

// The weights were fitted on the first ten signers.
test("a signature is enrolled on the pad, its writer gets in, and a skilled forger does not", async ({ visit }) => {
  const page = await visit("#write", DESK);
  const verdict = page.getByRole("region", { name: "Account" }).getByRole("status");
  await page.getByRole("img", { name: "Writing pad" }).click();
  await expect(page.getByText("That was too little")).toBeVisible();
  for (const seq of [0, 1, 2, 3, 4]) {
    await draw(page, `signatures/user11_sign11_${seq}.csv`);
    await expect(verdict).toContainText(seq < 4 ? `${seq + 1} of 5` : "Enrolled");
  }
  await page.reload();
  await expect(page.getByRole("figure", { name: "Template" }).locator("polygon")).toHaveCount(18);
  await draw(page, "signatures/user11_sign11_12.csv");
  await expect(verdict).toContainText("Accepted");
  await page.getByLabel("Show the forger a replay").check();
  await expect(page.locator(".replay polyline")).toBeVisible();
  await draw(page, "signatures/spoof_sign11_3.csv");
  await expect(verdict).toContainText("Refused");
  await expect(page.getByRole("figure", { name: "Alignment" })).toBeVisible();
});

test("the phone in the air asks for its permission, and a take ends by itself", async ({ visit }) => {
  const before = (page) =>
    page.addInitScript(() => {
      const answers = ["denied", "granted"];
      DeviceMotionEvent.requestPermission = async () => answers.shift();
    });
  const page = await visit("#write", { viewport: PHONE, before });
  await press(page, "In the air");
  await press(page, "Start the motion sensors");
  await expect(page.getByText("may not use the motion sensors")).toBeVisible();
  await press(page, "Start the motion sensors");
  await wave(page);
  await expect(page.getByText("1 of 5")).toBeVisible();
  await expect(page.getByRole("figure", { name: "The 18 axes" })).not.toContainText("not measured");
});

test("a Leap file turns and replays with its hand, and a wrong file names the layouts", async ({ visit }) => {
  const page = await visit("#write/files", DESK);
  await page.getByLabel("Open files").setInputFiles(fileWith("odd.csv", "1,2,3,4,5\n".repeat(9)));
  await expect(page.getByText(/odd.csv: it has 5 columns.*85 \(raw Leap\)/)).toBeVisible();
  await page
    .getByLabel("Open files")
    .setInputFiles(
      ["raw/user0_jisuanji_0.csv", "raw/user0_jisuanji_1.npy", "template.npy"].map((name) => `${FMKIT}/leap/${name}`),
    );
  for (const name of ["Alignment", "Template", "The 18 axes"])
    await expect(page.getByRole("figure", { name })).toBeVisible();
  const [hand, drawn] = [page.locator(".skeleton"), page.locator(".drawn")];
  const [pose, whole] = [await hand.getAttribute("d"), await drawn.getAttribute("d")];
  expect(pose.match(/[ML]/g)).toHaveLength(35);
  await page.getByLabel("Tilt").press("End");
  await expect(drawn).not.toHaveAttribute("d", whole);
  await drawn.evaluate((path) => {
    const note = () => (window.shortest = Math.min(window.shortest ?? Infinity, path.getAttribute("d").length));
    new MutationObserver(note).observe(path, { attributes: true });
  });
  await press(page, "▶ Replay");
  await expect.poll(() => page.evaluate(() => window.shortest)).toBeLessThan(whole.length / 2);
});

test("imported handwriting is labelled, verified and identified as on the command line, and words are learnt", async ({
  visit,
}) => {
  const [page, folder] = [
    await visit("#label", DESK),
    someOf("signatures", (_, content, seq) => /^sign1[1-4]$/.test(content) && seq < 8),
  ];
  await importFolder(page, folder);
  await expect(cells(page).first().locator("[data-drawn]")).toBeVisible();
  await press(page, "View");
  await expect(page.getByRole("dialog").getByRole("img", { name: "The path" })).toBeVisible();
  await press(page, "Close");
  const lines = handwave("evaluate", folder, "--task", "verify");
  expect(handwave("evaluate", (await exported(page)).file, "--task", "verify")).toEqual(lines);

  await go(page, "Write");
  await tab(page, "Writers");
  await press(page, "Test verifying");
  await expect(page.frameLocator("iframe").getByRole("row", { name: "skilled forgers" })).toContainText(
    `${(100 * lines[1].eer).toFixed(2)}%`,
  );
  await press(page, "Test identifying");
  await expect(page.frameLocator("iframe").getByRole("cell").first()).toHaveText("100.00%");
  await press(page, "Enrol its writers");
  await expect(page.getByText("4 accounts enrolled")).toBeVisible();
  await page.reload();
  await expect(page.getByText("4 accounts enrolled")).toBeVisible();
  await page.getByLabel("File", { exact: true }).setInputFiles(trajectory("signatures/user13_sign13_15.csv"));
  await expect(best(page).first()).toContainText("sign13 by user13");

  await tab(page, "Words");
  for (const [count, word] of ["ADDR", "ARCH"].entries()) {
    await page.getByLabel("Keep what I write as").fill(word);
    await draw(page, `words/C1_${word}_0.csv`);
    await expect(page.getByText(`${65 + count} examples`)).toBeVisible();
  }
  await press(page, "Train on them");
  await expect(page.getByLabel("Model for words")).toBeVisible();
  await draw(page, "words/C4_ARCH_0.csv");
  await expect(best(page)).toHaveText([/^ARCH/, /./, /./, /./, /./]);
});

test("a study enrols a writer on two days, shows an impostor the replay, and loses it on withdrawal", async ({
  visit,
  server,
}) => {
  const owner = await visit(server.adminLink, DESK);
  await owner.getByLabel("Name of the study").fill("Words");
  await owner.getByLabel("Preset").selectOption({ label: "Handwriting: one word on four days" });
  await press(owner, "Create the study");
  const link = await owner.getByLabel("Participants' link").inputValue();
  const write = async (page, name, seqs) => {
    for (const seq of seqs) {
      const before = await page.getByTestId("progress").textContent();
      await draw(page, `signatures/${name}_${seq}.csv`);
      await expect(page.getByText(before, { exact: true })).toBeHidden();
    }
  };

  const writer = await visit(link, { viewport: PHONE });
  await expect(writer.getByText(/Handwriting can identify a person.*Never write a real password/)).toBeVisible();
  await consent(writer);
  await expect(writer.getByTestId("progress")).toHaveText("Take 1 of 5");
  const word = await writer.getByRole("heading", { level: 1 }).textContent();
  await write(writer, "user12_sign12", [0, 1, 2, 3, 4]);
  await writer.getByLabel("yes").check();
  await press(writer, "Continue");
  await expect(writer.getByText("come back on 3 more days")).toBeVisible();
  await codeOf(writer);
  await writer.addInitScript(() => {
    const { getFullYear } = Date.prototype;
    Date.prototype.getFullYear = function () {
      return getFullYear.call(this) + 1;
    };
  });
  await writer.reload();
  await expect(writer.getByRole("heading", { name: word })).toBeVisible();
  await write(writer, "user12_sign12", [10, 11, 12, 13, 14]);
  await expect(writer.getByText("come back on 2 more days")).toBeVisible();
  const withdrawal = await writer.getByLabel("Withdrawal link").inputValue();

  await press(owner, "Plan");
  await press(owner, "Ask impostors for the enrolled words instead");
  await owner.getByRole("spinbutton", { name: "Takes of each label" }).fill("2");
  await press(owner, "Save the plan");
  await expect(owner.getByRole("button", { name: "Save the plan" })).toBeDisabled();
  await saved(owner);
  const forger = await visit(link, { viewport: PHONE });
  await consent(forger);
  await expect(forger.getByRole("heading", { name: word })).toBeVisible();
  await write(forger, "user15_sign15", [0, 1]);
  await expect(forger.locator(".replay polyline")).toBeVisible();
  await write(forger, "spoof_sign12", [0, 1]);
  await codeOf(forger);

  await press(owner, "Data");
  const lines = handwave("evaluate", (await exported(owner)).file, "--task", "verify");
  expect(lines.map((it) => [it.against, it.genuine, it.impostors, it.eer, it.sittings[0].sitting])).toEqual([
    ["impostors who know the text", 5, 2, 0, 2],
    ["skilled forgers", 5, 2, 0, 2],
  ]);

  const key = (await forger.getByLabel("Withdrawal link").inputValue()).split("=")[1];
  const impostor = client(server.url, { key, ...(await call(server.url, key, "GET", "seat")).json });
  const replay = `recordings/${(await impostor.ask("GET", "notice")).plan.tasks[1].media.hash}`;
  expect([(await impostor.raw("GET", replay)).status, changesOf(await impostor.pull(), "clip-added").length]).toEqual([
    200, 4,
  ]);
  await writer.goto(withdrawal);
  await press(writer, "Withdraw");
  await press(writer, "Erase my data for good");
  await expect.poll(async () => (await impostor.raw("GET", replay)).status).toBe(404);
});

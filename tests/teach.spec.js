// Teaching, correcting and calibrating with the simulated hand.
import { expect, logItems, perform, press, startSimulated, test } from "./support/page.js";
import { watchStream } from "./support/stream.js";
import { show, teach } from "./support/teaching.js";

test("taught gestures are recognised, others are not until one tap adds them, and the model outlives a reload and a second tab", async ({
  visit,
}) => {
  const page = await visit("#teach");
  await press(page, "Show them");
  await expect(page.getByRole("alert")).toHaveText("Name at least two gestures.");
  await startSimulated(page);
  await teach(page, { "<go>": "push", knock: "double-tap" });
  const corrections = page.getByRole("region", { name: "Corrections" });
  await expect(corrections).toContainText("It knows 6 examples");
  await expect(corrections).not.toContainText("too alike");

  await perform(page, "double-tap");
  await expect(logItems(page)).toHaveText([/^knock /]);
  await corrections.getByRole("button", { name: "knock" }).click();
  await expect(corrections).toContainText("It knows 7 examples");

  await page.reload();
  await page.getByLabel("Model", { exact: true }).selectOption("<go>, knock");
  const other = await page.context().newPage();
  await watchStream(other);
  await other.goto(page.url());
  await other.getByLabel("Model", { exact: true }).selectOption("<go>, knock");
  await startSimulated(other);
  await perform(other, "double-tap");
  await other.getByRole("region", { name: "Corrections" }).getByRole("button", { name: "knock" }).click();
  await expect(other.getByText("It knows 8 examples")).toBeVisible();
  await other.close();
  await startSimulated(page);
  await perform(page, "push");
  await expect(logItems(page)).toHaveText([/^<go> /]);
  await press(page, "Stop");
  await startSimulated(page);
  await perform(page, "pull");
  await corrections.getByRole("button", { name: "<go>" }).click();
  await expect(corrections).toContainText("It knows 9 examples");
  await expect(logItems(page)).toHaveCount(0);
  // The simulated hand starts over, so this is the same pull.
  await press(page, "Stop");
  await startSimulated(page);
  await perform(page, "pull");
  await expect(logItems(page)).toHaveText([/^<go> /]);
});

test("two names for one tap are too alike", async ({ visit }) => {
  const page = await visit("?model=taps#teach");
  await startSimulated(page);
  await teach(page, { one: "Knuckle", two: "Knuckle" });
  await expect(page.getByText("“one” and “two” are too alike")).toBeVisible();
});

test("calibration shows the accuracy before and after, and its model takes over", async ({ visit }) => {
  const page = await visit("?model=taps#teach");
  await startSimulated(page);
  await page.getByText("Calibrate the chosen model").click();
  await press(page, "Calibrate");
  // This person's knuckle sounds like a pad, and the other way round.
  await show(page, { Knuckle: "Pad", "Nail tap": "Nail tap", "Nail tip tap": "Nail tip tap", Pad: "Knuckle" });
  const figures = page.getByRole("region", { name: "Calibration" });
  await expect(figures).toContainText(/\d+% before\d+% after/);
  const [before, after] = (await figures.textContent()).match(/\d+(?=%)/g).map(Number);
  expect(after).toBeGreaterThan(before);
  await expect(page.getByLabel("Model", { exact: true })).toHaveValue("taps, calibrated");
});

// The game and the slides.
import { expect, fileWith, perform, press, startSimulated, status, test } from "./support/page.js";
import { depth, startGame } from "./support/playing.js";

const ONE_PIXEL = Buffer.from("47494638396101000100800000ff00000000002c00000000010001000002024401003b", "hex");

test("the bat follows the hand through gates, crashes without it, and the best score stays", async ({ visit }) => {
  const page = await visit("#play");
  await startGame(page);
  const gapAhead = () =>
    page.evaluate(() => {
      const bat = document.querySelector(".bat").getBoundingClientRect();
      const rock = [...document.querySelectorAll(".rock")].find(
        (it) => it.getBoundingClientRect().right > bat.left + bat.width / 2,
      );
      const [upper, lower] = [...rock.getAttribute("d").matchAll(/L[\d.]+ ([\d.]+)L/g)].map((it) => Number(it[1]));
      return (upper + lower) / 2;
    });
  while (Number(await page.getByTestId("score").textContent()) < 2) {
    const off = (await gapAhead()) - (await depth(page));
    if (Math.abs(off) > 6) await page.keyboard.press(off > 0 ? "ArrowDown" : "ArrowUp");
    await page.waitForTimeout(150);
    await expect(page.getByRole("alert")).toBeHidden({ timeout: 1 });
  }
  for (let presses = 0; presses < 10; presses++) await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("alert")).toContainText(/You passed [2-9] gates/, { timeout: 40_000 });
  await press(page, "Fly again");
  await expect(page.getByRole("img", { name: "3 of 3 lives" })).toBeVisible();
  expect(await page.evaluate(() => Number(localStorage["handwave-best-1"]))).toBeGreaterThanOrEqual(2);
});

test("a push through the air lifts the bat", async ({ visit }) => {
  const page = await visit("#play", { loop: {} });
  await press(page, "Start");
  await expect(status(page)).toContainText("Listening with");
  await page.waitForTimeout(2500);
  expect(Math.abs((await depth(page)) - 50)).toBeLessThan(5);
  await page.loop.perform("push");
  await expect.poll(() => depth(page), { intervals: [50] }).toBeLessThan(20);
});

test("gestures and keys turn slides, in the order of their numbers", async ({ visit }) => {
  const page = await visit();
  await startSimulated(page);
  await page.goto(new URL("#play/slides", page.url()).href);
  const chooser = page.getByLabel("Choose your slides");
  await chooser.setInputFiles(fileWith("talk.pdf", "%PDF"));
  await expect(page.getByText("talk.pdf is not a picture")).toBeVisible();
  await chooser.setInputFiles(["Slide10.gif", "slide2.gif", "Slide1.gif"].map((name) => fileWith(name, ONE_PIXEL)));
  const slide = page.getByRole("region", { name: "Slides" }).getByRole("img");
  await perform(page, "push");
  await expect(slide).toHaveAttribute("alt", "slide2.gif");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByTestId("slide")).toHaveText("3 of 3");
  await perform(page, "pull");
  await expect(slide).toHaveAttribute("alt", "slide2.gif");
});

// The game and the slides.
import { expect, fileWith, perform, press, startSimulated, status, test } from "./support/page.js";
import { depth, startGame } from "./support/playing.js";
import { hear } from "./support/stream.js";

const ONE_PIXEL = Buffer.from("47494638396101000100800000ff00000000002c00000000010001000002024401003b", "hex");

test("the bat follows the hand through gates, crashes without it, and the best score stays", async ({ visit }) => {
  // The game runs on the page's clock, which only moves when it is told to. The hand is in the worker.
  const before = async (page) => (await page.clock.install({ time: 0 }), page.clock.pauseAt(3_600_000));
  const page = await visit("#play", { before });
  await startGame(page);
  const steer = async (key, presses) => {
    for (let done = 0; done < presses; done++) await page.keyboard.press(key);
    await hear(page, 0.8);
  };
  const gapAhead = () =>
    page.evaluate(() => {
      const bat = document.querySelector(".bat").getBoundingClientRect();
      const rock = [...document.querySelectorAll(".rock")].find(
        (it) => it.getBoundingClientRect().right > bat.left + bat.width / 2,
      );
      const [upper, lower] = [...rock.getAttribute("d").matchAll(/L[\d.]+ ([\d.]+)L/g)].map((it) => Number(it[1]));
      return (upper + lower) / 2;
    });
  await page.clock.runFor(20);
  while (Number(await page.getByTestId("score").textContent()) < 2) {
    // One press moves the bat by 10.
    const presses = Math.round(((await gapAhead()) - (await depth(page))) / 10);
    if (presses !== 0) await steer(presses > 0 ? "ArrowDown" : "ArrowUp", Math.abs(presses));
    await page.clock.runFor(300);
    expect(await page.getByRole("img", { name: "3 of 3 lives" }).isVisible()).toBe(true);
  }
  await steer("ArrowUp", 10);
  while (!(await page.getByRole("alert").isVisible())) await page.clock.runFor(1000);
  await expect(page.getByRole("alert")).toContainText(/You passed \d+ gates/);
  await press(page, "Fly again");
  await expect(page.getByRole("img", { name: "3 of 3 lives" })).toBeVisible();
  expect(await page.evaluate(() => Number(localStorage["handwave-best-1"]))).toBeGreaterThanOrEqual(2);
});

test("a push through the air lifts the bat", async ({ visit }) => {
  const page = await visit("#play", { room: {} });
  await press(page, "Start");
  await expect(status(page)).toContainText("Listening with");
  await page.room.steady();
  expect(Math.abs((await depth(page)) - 50)).toBeLessThan(5);
  await page.room.perform("push");
  await expect.poll(() => depth(page)).toBeLessThan(20);
});

test("gestures and keys turn slides, in the order of their numbers, and a reload keeps the place", async ({
  visit,
}) => {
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
  await page.reload();
  await expect(slide).toHaveAttribute("alt", "slide2.gif");
});

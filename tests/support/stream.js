// The listening worker's stream has a clock of its own, in seconds of audio. Tests wait by that, and never by the wall's.

/** Keeps the stream's time in `window.heardSecs`, and its answers, with more digits than the page shows, in `window.answers`. */
export function watchStream(page) {
  return page.addInitScript(() => {
    Object.assign(window, { heardSecs: 0, answers: [] });
    const note = ({ data }) => {
      const { Started, Columns, Answer } = data?.Source?.news ?? {};
      if (Started || Columns) window.heardSecs = Columns?.secs ?? 0;
      if (Answer) window.answers.push(Answer);
    };
    window.Worker = class extends Worker {
      constructor(...args) {
        super(...args);
        this.addEventListener("message", note);
      }
    };
  });
}

/** Waits until the stream is this old. */
export const heardUntil = (page, secs) =>
  page.waitForFunction((secs) => window.heardSecs >= secs, secs, { polling: 50 });

/** Waits until the page has heard this much more. */
export const hear = async (page, secs) => heardUntil(page, secs + (await page.evaluate(() => window.heardSecs)));

/** Waits until the page has heard all that its room has played, and a second more. The sound check took 2 s of that. */
export const caughtUp = async (page) => heardUntil(page, (await page.room.state()).secs - 1);

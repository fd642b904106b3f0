// Pupils who keep to their turns, and who sounded when, by the wall's clock.
import { setTimeout } from "node:timers/promises";

/** How long a phone sounds for a take, beyond the take itself, and for its check. */
const [TUNING_MS, CHECK_MS] = [900, 1600];

/** Joins, and waits out a check and a turn for each take. `sounded` gets each turn's carrier and times. */
export async function scriptedPupil(invitation, takes, sounded) {
  const [pupil, { plan }] = [await invitation.join(), await invitation.ask("GET", "notice")];
  const turn = async (carriers, ms) => {
    const { carrier_hz: hz, wait_ms: wait } = await pupil.ask("POST", "turns", { carriers_hz: carriers });
    sounded.push({ hz, from: Date.now() + wait, to: Date.now() + wait + ms });
    await setTimeout(wait + ms);
  };
  await turn([], CHECK_MS);
  for (const { label, wav, carrierHz } of takes) {
    await turn([20_000, 19_000, 18_000], TUNING_MS + 1000 * plan.take_secs);
    await pupil.take(plan.tasks.find((task) => task.title === label).class, wav, carrierHz).send();
  }
  return pupil;
}

/** Adds to `sounded` whatever a browser's speaker plays, until the result is called. Carrier 0 is a sound check. */
export function watchSpeaker(page, sounded) {
  let [open, isChecked] = [undefined, false];
  const timer = setInterval(() => {
    const { hz, dbfs } = page.loop.state();
    if (dbfs < -60) return ([isChecked, open] = [isChecked || Boolean(open), undefined]);
    if (!open) sounded.push((open = { from: Date.now(), isReal: true, seen: [] }));
    open.seen.push(hz);
    Object.assign(open, { to: Date.now(), hz: isChecked ? open.seen[open.seen.length >> 1] : 0 });
  }, 20);
  return () => clearInterval(timer);
}

/** Pairs that sounded at once on one carrier, by more than the loop's own delay. */
export function clashes(sounded) {
  const overlapMs = (a, b) => Math.min(a.to, b.to) - Math.max(a.from, b.from);
  return sounded.flatMap((a, at) =>
    sounded
      .slice(0, at)
      .filter((b) => (a.hz === b.hz || !a.hz || !b.hz) && overlapMs(a, b) > 250)
      .map((b) => [a, b]),
  );
}

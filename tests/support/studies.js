// The Join page, as a participant works it.
import { call, client } from "./api.js";
import { expect, press } from "./page.js";

export const PHONE = { width: 360, height: 740 };

export const joinLink = (server, { key }) => `${server.url}join.html#key=${key}`;
export const heading = (page, name) => expect(page.getByRole("heading", { name })).toBeVisible();

/** The link that a participant's page has been given, as a client. */
export async function participantAt(page, server) {
  const remembered = () => page.evaluate(() => Object.entries(localStorage).find(([name]) => name.includes("joined")));
  const key = JSON.parse((await remembered())[1]);
  return client(server.url, { key, ...(await call(server.url, key, "GET", "seat")).json });
}

export async function consent(page, { isPublic = false } = {}) {
  await page.getByLabel("I am 18 or older").check();
  await expect(page.getByRole("button", { name: "Continue" })).toBeDisabled();
  await page.getByLabel("I agree to take part").check();
  await page.getByLabel("may be published").setChecked(isPublic);
  await press(page, "Continue");
}

/** Has the hand do whatever the page asks for on each "Go", except in the takes with these numbers, counted from 0. */
export async function followPrompts(page, skipped = []) {
  if (page.loop) await page.exposeFunction("performInLoop", page.loop.perform);
  await page.evaluate((skipped) => {
    let [before, takes] = [undefined, 0];
    new MutationObserver(() => {
      const cue = document.querySelector("[data-testid=cue]")?.textContent;
      const perform = window.room?.perform ?? window.performInLoop;
      if (cue === "Go" && before !== cue && !skipped.includes(takes++))
        perform(document.querySelector("h1").textContent);
      before = cue;
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
  }, skipped);
}

export async function codeOf(page) {
  await page.getByTestId("code").waitFor({ timeout: 0 });
  return page.getByTestId("code").textContent();
}

/** The bytes of everything that a page has asked its server for, as Brotli. */
export async function downloaded(addresses) {
  const size = async (address) =>
    Number(
      (await fetch(address, { method: "HEAD", headers: { "accept-encoding": "br" } })).headers.get("content-length"),
    );
  return (await Promise.all([...new Set(addresses)].map(size))).reduce((sum, bytes) => sum + bytes, 0);
}

/** Everything that a page has stored, as text, and how many recordings are among it. */
export function storedIn(page) {
  return page.evaluate(async () => {
    const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const found = { text: JSON.stringify([localStorage, sessionStorage]), recordings: 0 };
    for (const { name } of await indexedDB.databases()) {
      const database = await result(indexedDB.open(name));
      // All at one moment, since a change that has been sent moves from one store to another.
      const moment = database.transaction(database.objectStoreNames);
      for (const store of database.objectStoreNames) {
        const values = await result(moment.objectStore(store).getAll());
        found.text += await result(moment.objectStore(store).getAllKeys());
        found.text += values.map((value) =>
          value instanceof Uint8Array ? new TextDecoder().decode(value) + value.toHex() : JSON.stringify(value),
        );
        if (store === "recordings") found.recordings += values.length;
      }
      database.close();
    }
    return found;
  });
}

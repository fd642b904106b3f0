// What is stored, in forms that can be kept in a file and compared.
import fs from "node:fs";
import path from "node:path";

import { handwave, scratch } from "./handwave.js";

/** The table of every clip's label, note and place that a study archive gives. */
export function labelsIn(archive) {
  const folder = path.join(scratch(), "clips");
  handwave("convert", archive, folder);
  const [header, ...rows] = fs.readFileSync(path.join(folder, "metadata.csv"), "utf8").trim().split("\n");
  return { header, rows: rows.sort() };
}

const OWN_DATABASE = "handwave-local";

/** One of the browser's databases. Bytes become `{ bytes }` or `{ blob }`, in Base64. */
export function storageOf(page, name = OWN_DATABASE) {
  return page.evaluate(async (name) => {
    const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const plain = async (value) => {
      if (value instanceof Blob) return { blob: (await value.bytes()).toBase64() };
      if (value instanceof Uint8Array) return { bytes: value.toBase64() };
      if (typeof value !== "object" || value === null) return value;
      const entries = await Promise.all(Object.entries(value).map(async ([key, it]) => [key, await plain(it)]));
      return Array.isArray(value) ? entries.map(([, it]) => it) : Object.fromEntries(entries);
    };
    const [database, stores] = [await result(indexedDB.open(name)), {}];
    for (const name of database.objectStoreNames) {
      const store = database.transaction(name).objectStore(name);
      const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
      stores[name] = { autoIncrement: store.autoIncrement, keys: await plain(keys), values: await plain(values) };
    }
    return { version: database.version, stores };
  }, name);
}

/** Makes that database again, from a page of the site that has not opened it. */
export function restoreStorage(page, storage, name = OWN_DATABASE) {
  return page.evaluate(
    async ([text, name]) => {
      const { version, stores } = JSON.parse(text, (_, value) => {
        const bytes = (value?.bytes ?? value?.blob) && Uint8Array.fromBase64(value.bytes ?? value.blob);
        return value?.blob ? new Blob([bytes]) : bytes || value;
      });
      const request = indexedDB.open(name, version);
      request.onupgradeneeded = () => {
        for (const [name, { autoIncrement, keys, values }] of Object.entries(stores)) {
          const store = request.result.createObjectStore(name, { autoIncrement });
          keys.forEach((key, at) => store.put(values[at], key));
        }
      };
      await new Promise((done) => (request.onsuccess = () => done(request.result.close())));
    },
    [JSON.stringify(storage), name],
  );
}

/** Returns a function that gives a new page all that this one's browser has stored. Call that before the page loads. */
export async function copierOf(page) {
  const [databases, saved] = await page.evaluate(async () => [await indexedDB.databases(), { ...localStorage }]);
  const storages = await Promise.all(databases.map(({ name }) => storageOf(page, name)));
  const address = new URL("example.html", page.url()).href;
  return async (other) => {
    await other.goto(address);
    await other.evaluate((saved) => void Object.assign(localStorage, saved), saved);
    for (const [at, { name }] of databases.entries()) await restoreStorage(other, storages[at], name);
  };
}

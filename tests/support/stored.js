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

/** The browser's own database. Bytes become `{ bytes }` or `{ blob }`, in Base64. */
export function storageOf(page) {
  return page.evaluate(async () => {
    const result = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const plain = async (value) => {
      if (value instanceof Blob) return { blob: (await value.bytes()).toBase64() };
      if (value instanceof Uint8Array) return { bytes: value.toBase64() };
      if (typeof value !== "object" || value === null) return value;
      const entries = await Promise.all(Object.entries(value).map(async ([key, it]) => [key, await plain(it)]));
      return Array.isArray(value) ? entries.map(([, it]) => it) : Object.fromEntries(entries);
    };
    const [database, stores] = [await result(indexedDB.open("handwave-local")), {}];
    for (const name of database.objectStoreNames) {
      const store = database.transaction(name).objectStore(name);
      const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
      stores[name] = { autoIncrement: store.autoIncrement, keys: await plain(keys), values: await plain(values) };
    }
    return { version: database.version, stores };
  });
}

/** Makes that database again, from a page of the site that has not opened it. */
export function restoreStorage(page, storage) {
  return page.evaluate(async (text) => {
    const { version, stores } = JSON.parse(text, (_, value) => {
      const bytes = (value?.bytes ?? value?.blob) && Uint8Array.fromBase64(value.bytes ?? value.blob);
      return value?.blob ? new Blob([bytes]) : bytes || value;
    });
    const request = indexedDB.open("handwave-local", version);
    request.onupgradeneeded = () => {
      for (const [name, { autoIncrement, keys, values }] of Object.entries(stores)) {
        const store = request.result.createObjectStore(name, { autoIncrement });
        keys.forEach((key, at) => store.put(values[at], key));
      }
    };
    await new Promise((done) => (request.onsuccess = () => done(request.result.close())));
  }, JSON.stringify(storage));
}

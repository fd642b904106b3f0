// Serves one version of the site, and nothing of any other. The build puts VERSION and FILES, the SHA-256 of each
// file, before this. It never touches what the user has stored.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const CACHE = `handwave ${scope} ${VERSION}`;
/** These are large, and only kept once they have been used. */
const isOptional = (/** @type {string} */ path) => path.startsWith("engine-gpu");

/** The cache has this once the host has moved on, so that this version can never be whole. */
const INCOMPLETE = `${scope}.incomplete`;

class Replaced extends Error {}

/** @param {string} path */
async function obtain(path) {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(scope + path);
  if (kept) return kept;
  const response = await fetch(scope + path, { cache: "no-cache" });
  if (!response.ok && response.status !== 404) return response;
  const bytes = await response.arrayBuffer();
  const digest = [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))];
  if (digest.map((byte) => byte.toString(16).padStart(2, "0")).join("") !== FILES[path]) throw new Replaced(path);
  const copy = new Response(bytes, { headers: { "content-type": response.headers.get("content-type") ?? "" } });
  // A full disk only costs the offline copy.
  await cache.put(scope + path, copy.clone()).catch(() => {});
  return copy;
}

async function keep() {
  for (const path of Object.keys(FILES)) if (!isOptional(path) && !(await obtain(path)).ok) throw new Error(path);
}

/**
 * @param {Request} request
 * @param {string} path
 */
async function answer(request, path) {
  const [cache, isLoad] = [await caches.open(CACHE), request.mode === "navigate"];
  try {
    if (isLoad && (await cache.match(INCOMPLETE))) throw new Replaced(path);
    return await obtain(path);
  } catch (error) {
    if (!(error instanceof Replaced)) throw error;
    // The next load starts afresh. Until then this stays, or the page's next worker would be of the new version.
    if (isLoad) await Promise.all([worker.registration.unregister(), caches.delete(CACHE)]);
    else await cache.put(INCOMPLETE, new Response());
    // A Refresh header would only scroll, where the address has a fragment.
    const page = "Handwave has been updated. Reload the page.<script>location.reload()</script>";
    return new Response(page, { status: 503, headers: { "content-type": "text/html" } });
  }
}

/** Only for a page that is alone, since any other still runs the old version. */
async function takeOver() {
  const pages = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (pages.filter((page) => page.url.startsWith(scope)).length <= 1) await worker.skipWaiting();
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(`handwave ${scope} `) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

// An update is whole before it can replace a version that works offline.
worker.addEventListener("install", (event) => worker.registration.active && event.waitUntil(keep()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("message", (event) => event.waitUntil(event.data === "keep" ? keep() : takeOver()));
worker.addEventListener("fetch", (event) => {
  const address = event.request.url.replace(/[?#].*/, "");
  const path = address.slice(scope.length) || "index.html";
  if (event.request.method === "GET" && address.startsWith(scope) && Object.hasOwn(FILES, path)) {
    event.respondWith(answer(event.request, path));
  }
});

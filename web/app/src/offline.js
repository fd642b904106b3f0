/** The rest of the site is only fetched once a first visit has had the line to itself for this long. */
const QUIET_MS = 10_000;

/** Has the service worker keep the site, and moves on to a newer one if that waits and no other tab is open. */
export async function keepOffline() {
  const workers = navigator.serviceWorker;
  // A browser may refuse one, as it does behind a self-made certificate. The site then needs its server.
  const registration = await workers?.register("offline.js").catch(() => undefined);
  if (!registration) return;
  if (registration.waiting && workers.controller) {
    workers.addEventListener("controllerchange", () => location.reload());
    registration.waiting.postMessage("take over");
  }
  setTimeout(async () => (await workers.ready).active?.postMessage("keep"), QUIET_MS);
}

/** Fetches and starts the binary that draws the Write, Label, Train and Study pages. */
export async function startStudio() {
  const studio = await import(new URL("studio.js", document.baseURI).href);
  await studio.default();
}

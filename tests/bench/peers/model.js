// In the page: the model and the clips that both sides of a race are given.
import init, { Steps } from "../stopwatch/stopwatch.js";

export const bytesOf = async (name) => new Uint8Array(await (await fetch(name)).arrayBuffer());

/** Handwave's steps, and the recipe and weights that nets.py wrote. */
export async function loadModel() {
  await init();
  return { steps: new Steps(await bytesOf("model.safetensors")), ...(await (await fetch("model.json")).json()) };
}

/** A mono WAV file's samples, at its own rate. */
export async function loadClip(name) {
  const { buffer } = await bytesOf(name);
  const rateHz = new DataView(buffer).getUint32(24, true);
  return { rateHz, samples: (await new OfflineAudioContext(1, 1, rateHz).decodeAudioData(buffer)).getChannelData(0) };
}

export const largestDifference = (a, b) => a.reduce((most, value, at) => Math.max(most, Math.abs(value - b[at])), 0);

export const loadScript = (src) =>
  new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  );

// In the page: wavesurfer.js draws the chosen file as the Label page does, 20 s wide, with a frame every 10 ms.
// Its other way, which draws the whole file, is far slower.
import Spectrogram from "../node_modules/wavesurfer.js/dist/plugins/spectrogram.esm.js";
import WaveSurfer from "../node_modules/wavesurfer.js/dist/wavesurfer.esm.js";

/** The milliseconds until its first spectrogram has pixels. */
export async function time() {
  const band = { frequencyMin: 18_600, frequencyMax: 19_400, scale: "linear", height: 256 };
  const plugins = [Spectrogram.create({ rendering: "windowed", fftSamples: 4096, noverlap: 4096 - 480, ...band })];
  const surfer = WaveSurfer.create({ container: "main", sampleRate: 48_000, minPxPerSec: innerWidth / 20, plugins });
  const isDrawn = (canvas) =>
    !canvas.closest(".canvases, .progress") &&
    canvas.width > 10 &&
    canvas.getContext("2d").getImageData(10, 10, 1, 1).data[3] > 0;
  const began = performance.now();
  surfer.loadBlob(document.querySelector("input").files[0]);
  while (![...surfer.getWrapper().querySelectorAll("canvas")].some(isDrawn)) await new Promise(requestAnimationFrame);
  return performance.now() - began;
}

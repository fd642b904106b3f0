/** The settings that bear on sonar. The others name the device, and could identify it. */
const SETTINGS = [
  "sampleRate",
  "channelCount",
  "latency",
  "echoCancellation",
  "noiseSuppression",
  "autoGainControl",
  "voiceIsolation",
];

/**
 * @param {object} measured
 * @param {Record<string, unknown> | undefined} settings The microphone's.
 * @returns {Promise<Blob>}
 */
export async function deviceReport(measured, settings) {
  const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
  const report = {
    format: 1,
    ...measured,
    microphone: settings && Object.fromEntries(SETTINGS.map((name) => [name, settings[name]])),
    browser: navigator.userAgent,
    secure: isSecureContext,
    cores: navigator.hardwareConcurrency,
    webgpu: adapter ? { vendor: adapter.info.vendor, architecture: adapter.info.architecture } : null,
  };
  return new Blob([JSON.stringify(report, (_, value) => value ?? null, 2)], { type: "application/json" });
}

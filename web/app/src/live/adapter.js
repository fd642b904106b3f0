/** Whether this is a computer with a hardware WebGPU adapter. Phones save their battery and their data plan. */
export async function hasFastGpu() {
  if (matchMedia("(pointer: coarse)").matches) return false;
  const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
  return Boolean(adapter && !adapter.info?.isFallbackAdapter);
}

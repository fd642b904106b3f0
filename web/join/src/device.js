/** The kind of device and browser, in a few words. */
export async function describeDevice() {
  const agent = navigator.userAgent;
  const hints =
    /** @type {{ userAgentData?: { getHighEntropyValues(names: string[]): Promise<{ model?: string }> } }} */ (
      navigator
    ).userAgentData;
  const model = (await hints?.getHighEntropyValues(["model"]).catch(() => undefined))?.model;
  const system = ["iPhone", "iPad", "Android", "CrOS", "Windows", "Mac", "Linux"].find((name) => agent.includes(name));
  const browsers = {
    Edg: "Edge",
    SamsungBrowser: "Samsung",
    Firefox: "Firefox",
    FxiOS: "Firefox",
    Chrome: "Chrome",
    CriOS: "Chrome",
    Version: "Safari",
  };
  const [mark, browser] = Object.entries(browsers).find(([mark]) => agent.includes(`${mark}/`)) ?? [
    "",
    "another browser",
  ];
  return `${model?.slice(0, 20) || system || "another device"}, ${browser} ${agent.match(`${mark}/(\\d+)`)?.[1] ?? ""}`.trim();
}

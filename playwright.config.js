import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  testMatch: "*.spec.js",
  // Most of the time goes to sound that plays in real time, so two fit on two cores.
  workers: 2,
  fullyParallel: true,
  // A stalled machine drops real-time audio. A test that needed its second try is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: "list",
});

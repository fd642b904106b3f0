import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  testMatch: "*.spec.js",
  // Much of the time goes to sound that plays in real time, so six fit on two cores.
  workers: 6,
  fullyParallel: true,
  // These only end a hang. No test passes or fails by being quick.
  timeout: 900_000,
  expect: { timeout: 240_000 },
  forbidOnly: true,
  reporter: "list",
});

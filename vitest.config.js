import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    globalSetup: "test/support/global-setup.js",
    // Only a guard against a hang: no test measures time.
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});

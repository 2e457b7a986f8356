import { defineConfig } from "vitest/config";
import { summary } from "./test/support/summary.js";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests import "searchwright", which resolves to the built package, as it does for users.
    globalSetup: ["test/support/build.ts"],
    server: { deps: { external: [/\/dist\//] } },
    reporters: ["default", summary],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});

import { defineConfig } from "vitest/config";
import { groupOf, testFiles } from "./test/support/groups.js";
import { summary } from "./test/support/summary.js";

export default defineConfig({
  test: {
    // `npm run test:unit` sets the variable.
    include: testFiles.filter((file) => !process.env.UNIT_TESTS_ONLY || groupOf(file) === "unit"),
    // Tests import "searchwright", which resolves to the built package, as it does for users.
    globalSetup: ["test/support/build.ts"],
    server: { deps: { external: [/\/dist\//] } },
    reporters: ["default", summary],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});

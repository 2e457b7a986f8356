import { defineConfig } from "vitest/config";
import { groupOf, testFiles } from "./test/support/groups.js";
import { summary } from "./test/support/summary.js";

// Set by `npm run test:unit`.
const unitOnly = Boolean(process.env.UNIT_TESTS_ONLY);

export default defineConfig({
  test: {
    include: testFiles.filter((file) => !unitOnly || groupOf(file) === "unit"),
    // Tests import "searchwright", which resolves to the built package, as it does for users.
    globalSetup: ["test/support/build.ts"],
    server: { deps: { external: [/\/dist\//] } },
    reporters: ["default", summary],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The default of 1 s is less than a busy machine can pause.
    expect: { poll: { timeout: 30_000 } },
    // Each browser needs a core of its own, while unit tests often wait on timers.
    maxWorkers: unitOnly ? 3 : 2,
  },
});

// npm test [-- FILTER...]: sets up what is missing, then runs the tests whose paths match.
// npm run test:unit does the same for the unit tests (see test/support/groups.ts), and installs no browser.
import { ensureBuild, ensureEverything, run, tool } from "./setup.mjs";

const isUnit = process.argv[2] === "--unit";
const filters = process.argv.slice(isUnit ? 3 : 2);

if (isUnit) ensureBuild();
else ensureEverything();
const env = { ...process.env, UNIT_TESTS_ONLY: isUnit ? "1" : "" };
process.exitCode = run([...tool("vitest"), "run", ...filters], { env }) ? 0 : 1;

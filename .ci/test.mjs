// npm test [-- FILTER...]: sets up what is missing, then runs the tests whose paths match.
import { ensureEverything, run, tool } from "./setup.mjs";

ensureEverything();
process.exitCode = run([...tool("vitest"), "run", ...process.argv.slice(2)]) ? 0 : 1;

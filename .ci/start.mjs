// npm start -- "query": sets up what is missing, then runs the command line.
import { ensureBrowser, ensureBuild } from "./setup.mjs";

const args = process.argv.slice(2);
const NEEDS_NO_BROWSER = /^(-h|-v|--(help|version|host|port|executable-path|cdp-url)(=.*)?)$/;

ensureBuild();
const isOffline = ["help", "parse", "doctor", "install", "extension", undefined].includes(args[0]);
if (!isOffline && !args.some((arg) => NEEDS_NO_BROWSER.test(arg))) ensureBrowser();

// npm runs scripts in the package's folder, but the user's paths start from where they stand.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../dist/cli.js");

import { readdirSync, readFileSync } from "node:fs";

export const testFiles = readdirSync("test", { recursive: true, encoding: "utf8" })
  .map((file) => `test/${file.replaceAll("\\", "/")}`)
  .filter((file) => file.endsWith(".test.ts"));

const INTEGRATION_FOLDERS = /^test\/(browser|deploy|relay|sessions)\//;
/** What starts a browser, the command line or Redis. */
const LAUNCHERS =
  /\b(stealth|patchright|mockAndClient|sharedBrowser|useWeb|BrowserSessions)\b|support\/(person|cli|redis)\.js|src\/browser\//;

/** A file is a unit test unless its folder or one of its imports says that it starts another program. */
export function groupOf(file: string): "unit" | "integration" {
  const imports = readFileSync(file, "utf8").match(/^import [^;]*;/gm) ?? [];
  const launches = /\/stealth-/.test(file) || imports.some((line) => LAUNCHERS.test(line));
  return launches || INTEGRATION_FOLDERS.test(file) ? "integration" : "unit";
}

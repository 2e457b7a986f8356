import { execSync } from "node:child_process";

/** Builds the package, without its type declarations, so that the tests run what users run. */
export default function build() {
  execSync("npx tsup --silent", { stdio: "inherit", env: { ...process.env, SKIP_TYPES: "1" } });
}

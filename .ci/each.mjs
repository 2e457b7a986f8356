// npm run corpus|bench|examples [-- NAME...]: runs each script of that kind, or those named, one at a time.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ensureEverything, root, run, tool } from "./setup.mjs";

const KINDS = {
  corpus: { folder: "test/corpus", ending: ".corpus.ts", minutes: 30 },
  bench: { folder: "test/bench", ending: ".bench.ts", minutes: 120 },
  examples: { folder: "examples", ending: ".ts", minutes: 3, types: true },
};

const [kind, ...words] = process.argv.slice(2);
const { folder, ending, minutes, types } = KINDS[kind];
// The first flag and all after it go to the scripts.
const flagsAt = [...words, "-"].findIndex((word) => word.startsWith("-"));
const [wanted, flags] = [words.slice(0, flagsAt), words.slice(flagsAt)];

const files = existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [];
const all = files.filter((file) => file.endsWith(ending)).map((file) => file.slice(0, -ending.length));
const unknown = wanted.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no ${folder}/${unknown}${ending}. The names are: ${all.join(", ")}.`);
  process.exit(2);
}

ensureEverything({ types });
const failed = types && !run([...tool("typescript", "tsc"), "-p", folder]) ? ["the type check"] : [];
for (const name of wanted.length > 0 ? wanted : all) {
  const file = `${folder}/${name}${ending}`;
  console.log(`\n== ${file}`);
  const options = { stdio: ["ignore", "inherit", "inherit"], timeout: minutes * 60_000 };
  if (!run([...tool("tsx"), file, ...flags], options)) failed.push(file);
}
if (failed.length > 0) {
  console.error(`\nFailed: ${failed.join(", ")}`);
  process.exitCode = 1;
}

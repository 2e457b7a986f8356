// What a fresh clone needs. Each step does nothing when it is not needed and writes only to stderr.
// This runs before any dependency is installed, so it imports only from Node.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const manifest = readJson("package.json");

/** The names of the package's entry points, as `exports` lists them; the main one is `index`. */
export const entryPoints = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith(".json"))
  .map((path) => path.slice(2) || "index");

const TO_STDERR = ["ignore", 2, 2];

function readJson(path) {
  const file = join(root, path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** Runs a command line, given as a list, and returns whether it succeeded. */
export function run([program, ...args], options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (error) console.error(error.message);
  return status === 0;
}

/** The start of a command line for a dependency's program. It needs no shell, so it works on Windows. */
export function tool(dependency, name = dependency) {
  const { bin } = readJson(`node_modules/${dependency}/package.json`);
  return [process.execPath, join(root, "node_modules", dependency, bin[name] ?? bin)];
}

export const npm = /npm-cli\.js$/.test(process.env.npm_execpath ?? "")
  ? [process.execPath, process.env.npm_execpath]
  : [...(process.platform === "win32" ? ["cmd", "/c"] : []), "npm"];

function step(title, command, env) {
  console.error(`${title}…`);
  if (run(command, { stdio: TO_STDERR, env: { ...process.env, ...env } })) return;
  console.error(`${title} failed; the reason is above.`);
  process.exit(1);
}

export function ensureDependencies() {
  // A linked node_modules belongs to someone else, and `npm ci` would empty it.
  if (lstatSync(join(root, "node_modules"), { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const { packages } = readJson("package-lock.json");
  const isCurrent = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })
    .map((name) => `node_modules/${name}`)
    .every((path) => readJson(`${path}/package.json`)?.version === packages[path]?.version);
  if (isCurrent) return;
  const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  step("Installing dependencies", [...npm, "ci", ...flags]);
}

/** Builds `dist` if a source is newer. Type declarations take most of the time, so they are optional. */
export function ensureBuild({ types = false } = {}) {
  ensureDependencies();
  const changed = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = readdirSync(join(root, "src"), { recursive: true }).map((path) => join("src", path));
  const outputs = ["dist/cli.js", "dist/index.js", "dist/index.cjs", ...(types ? ["dist/index.d.ts"] : [])];
  const newest = Math.max(...[...sources, "package.json", "tsup.config.ts"].map(changed));
  if (outputs.every((path) => changed(path) > newest)) return;
  step("Building", [...tool("tsup"), "--silent"], { SKIP_TYPES: types ? "" : "1" });
}

/** A failure is reported and no more: whatever needs the browser will say so itself. */
export function ensureBrowser() {
  run([process.execPath, "dist/cli.js", "install", "--quiet"], { stdio: TO_STDERR });
}

const TEST_PROGRAMS = [
  { program: "Xvfb", debian: "xvfb", tests: "visible windows", linuxOnly: true },
  { program: "xauth", debian: "xauth", tests: "visible windows", linuxOnly: true },
  { program: "redis-server", debian: "redis-server", tests: "the Redis store" },
];

function missingTestPrograms() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return TEST_PROGRAMS.filter(({ linuxOnly }) => !linuxOnly || process.platform === "linux").filter(
    ({ program }) => !folders.some((folder) => existsSync(join(folder, program))),
  );
}

/** All that tests, examples and benchmarks need. */
export function ensureEverything(build) {
  ensureBuild(build);
  ensureBrowser();
  const packages = missingTestPrograms().map(({ debian }) => debian);
  if (packages.length > 0 && process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
    console.error(`Installing ${packages.join(", ")}…`);
    const options = { stdio: TO_STDERR, env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
    run(["apt-get", "-q", "update"], options);
    run(
      ["apt-get", "-qy", "-o", "DPkg::Lock::Timeout=120", "install", "--no-install-recommends", ...packages],
      options,
    );
  }
  for (const { program, debian, tests } of missingTestPrograms()) {
    console.error(
      `${program} is missing, so the tests of ${tests} will skip. Debian's package is ${debian}.`,
    );
  }
}

// npm run check-package: lints the tarball, then uses the package from outside the checkout in each way
// that people get it. The git install and the fresh clone see only what is committed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { ensureBrowser, ensureBuild, entryPoints, manifest, npm, root, run, tool } from "./setup.mjs";

const scratch = mkdtempSync(join(tmpdir(), "searchwright-package-"));
const INSTALL = [...npm, "install", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"];

function stdoutOf(cwd, [program, ...args]) {
  console.log(`$ ${[program, ...args].join(" ")}`);
  const options = { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], timeout: 15 * 60_000 };
  return execFileSync(program, args, options);
}

function assertDemo(json) {
  const { results, warnings } = JSON.parse(json);
  assert.ok(results.length > 0, "The demo found nothing.");
  assert.match(JSON.stringify(warnings), /made up/);
}

function useInNewProject(name, source) {
  const project = join(scratch, name);
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "commonjs" }');
  cpSync(join(root, "test/package/consumer"), project, { recursive: true });
  cpSync(join(root, "test/content/files"), join(project, "files"), { recursive: true });
  stdoutOf(project, [...INSTALL, source]);
  // The scripts assert for themselves. No optional peer is installed yet, so none may be needed.
  stdoutOf(project, [process.execPath, "import.mjs"]);
  stdoutOf(project, [process.execPath, "require.cjs"]);
  assertDemo(stdoutOf(project, [...npm, "exec", "--no", "--", "searchwright", "--demo", "raft vs paxos"]));
  return project;
}

/** Runs the README's first sample unchanged, as a CommonJS and as an ES module, against the mock engine. */
function runReadmeSample(project) {
  const readme = readFileSync(join(project, "node_modules/searchwright/README.md"), "utf8");
  const [, sample] = /```[jt]s\n(.*?)```/s.exec(readme);
  for (const file of ["sample.js", "sample.mjs"]) {
    writeFileSync(join(project, file), sample);
    assert.match(stdoutOf(project, [process.execPath, "offline.mjs", file]), /raft vs paxos/i);
  }
}

function printInstalledSize(project) {
  const modules = join(project, "node_modules");
  const entries = readdirSync(modules, { recursive: true }).map((entry) => lstatSync(join(modules, entry)));
  const bytes = entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
  console.log(`Installed with its dependencies, the package takes ${(bytes / 2 ** 20).toFixed(1)} MiB.`);
}

/** The fragments that GitHub gives a page's headings. */
function anchorsOf(file) {
  const headings =
    readFileSync(file, "utf8")
      .replace(/```.*?```/gs, "")
      .match(/(?<=^#+ ).+/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function assertLinksResolve(installed) {
  const pages = ["README.md", ...readdirSync(join(installed, "docs")).map((page) => `docs/${page}`)];
  const broken = pages.flatMap((page) => {
    const prose = readFileSync(join(installed, page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
    return [...prose.matchAll(/\]\((?![a-z]+:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const file = path ? join(installed, dirname(page), path) : join(installed, page);
        return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
      })
      .map(([link]) => `${page}: ${link.slice(1)}`);
  });
  assert.deepEqual(broken, [], "These links lead nowhere in the installed package.");
}

try {
  ensureBuild({ types: true });
  assert.ok(
    run([...tool("typescript", "tsc"), "-p", "test/package/types"]),
    "The types do not suit exactOptionalPropertyTypes.",
  );
  ensureBrowser();
  stdoutOf(root, [...npm, "pack", "--ignore-scripts", "--silent", "--pack-destination", scratch]);
  const tarball = join(scratch, `${manifest.name}-${manifest.version}.tgz`);
  assert.ok(run([...tool("publint"), "run", tarball, "--strict"]), "publint found problems.");
  assert.ok(
    run([...tool("@arethetypeswrong/cli", "attw"), tarball, "--format", "table-flipped"]),
    "attw found problems.",
  );

  const project = useInNewProject("from-tarball", tarball);
  printInstalledSize(project);
  runReadmeSample(project);
  assertLinksResolve(join(project, "node_modules/searchwright"));
  stdoutOf(project, [...INSTALL, `@langchain/core@${manifest.devDependencies["@langchain/core"]}`]);
  stdoutOf(project, [process.execPath, "entry-points.mjs", ...entryPoints]);

  const clone = join(scratch, "clone");
  stdoutOf(scratch, ["git", "clone", "--quiet", root, clone]);
  useInNewProject("from-git", `git+${pathToFileURL(clone)}`);
  assertDemo(stdoutOf(clone, [...npm, "start", "--silent", "--", "--demo", "raft vs paxos"]));
  console.log("The package works from a tarball, from git and in a fresh clone.");
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
}

// Fetches each case of the fidelity corpus with the default driver, and exits 1 if too few pass.
// npm run corpus -- fidelity [--only PART,PART] [--show]: the cases with a PART in their id, and their content.
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { parseArgs } from "node:util";
import { isSearchwrightError, SearchClient } from "searchwright";
import { type FidelityCase, failedChecks } from "../support/fidelity.js";

const TARGET = 49;
const FOLDER = new URL("../../../shared/corpus/fidelity/", import.meta.url);
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".json": "application/json",
  ".pdf": "application/pdf",
};

const { only, show } = parseArgs({
  options: { only: { type: "string" }, show: { type: "boolean" } },
}).values;
const all: FidelityCase[] = JSON.parse(readFileSync(new URL("cases.json", FOLDER), "utf8"));
const cases = all.filter(({ id }) => !only || only.split(",").some((part) => id.includes(part)));

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://site");
  const file = new URL(`.${pathname}`, FOLDER);
  const type = TYPES[extname(pathname)];
  const answer = () =>
    type && existsSync(file)
      ? response.writeHead(200, { "content-type": type }).end(readFileSync(file))
      : response.writeHead(404).end();
  setTimeout(answer, Number(searchParams.get("delay")));
});
await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const stateDir = mkdtempSync(join(tmpdir(), "searchwright-corpus-"));
const web = new SearchClient({ stateDir, network: { allowHosts: ["127.0.0.1"], allowPrivate: true } });

async function problemsOf(expected: FidelityCase): Promise<string[]> {
  try {
    const page = await web.fetch(`${origin}/${expected.file}`);
    const value = page[expected.field ?? "content"] ?? "";
    if (show) console.log(`\n--- ${expected.id}\n${value}`, ...page.warnings);
    return expected.orWarning && page.warnings.length > 0 ? [] : failedChecks(expected, value);
  } catch (error) {
    const isNamed = isSearchwrightError(error) && error.code === "unsupported_content";
    return expected.orWarning && isNamed ? [] : [String(error)];
  }
}

const failed: string[] = [];
try {
  for (const expected of cases) {
    const problems = await problemsOf(expected);
    if (problems.length === 0) continue;
    failed.push(expected.id);
    console.log(`  ${expected.id}: ${problems.join("; ")}`);
  }
} finally {
  await web.close();
  server.close();
  rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
}

const passed = cases.length - failed.length;
const target = only ? cases.length : TARGET;
const passes = cases.length > 0 && passed >= target && !failed.some((id) => id.startsWith("hidden-"));
console.log(`fidelity: ${passed} of ${cases.length} cases, target ${target}${passes ? "" : ", FAILED"}`);
if (!passes) process.exitCode = 1;

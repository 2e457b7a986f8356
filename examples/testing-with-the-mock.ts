// Tests code that searches, offline: the mock plays the engines, and fails as it is told to.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SearchClient } from "searchwright";
import { startMockEngine } from "searchwright/testing";

const mock = await startMockEngine();
const stateDir = mkdtempSync(join(tmpdir(), "searchwright-example-"));
const web = new SearchClient({ ...mock.clientOptions, stateDir, pacing: false, cache: false });

try {
  mock.setMode("google", "blocked");
  const answer = await web.search("raft vs paxos");

  assert.equal(answer.engine, "duckduckgo");
  assert.equal(answer.results[0]?.url, mock.resultsFor("raft vs paxos")[0]?.url);
  console.table(mock.searches(), ["engine", "query", "page", "mode"]);
} finally {
  await web.close();
  await mock.close();
  rmSync(stateDir, { recursive: true, force: true });
}

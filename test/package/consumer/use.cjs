const assert = require("node:assert/strict");
const { mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");

/** Searches the mock through the browser and reads a result, with the modules as the caller loaded them. */
module.exports = async function use({ SearchClient, google, isSearchwrightError }, { startMockEngine }) {
  const stateDir = mkdtempSync(join(tmpdir(), "searchwright-consumer-"));
  const mock = await startMockEngine();
  const engines = [google({ baseUrl: mock.baseUrls.google })];
  const web = new SearchClient({ ...mock.clientOptions, engines, stateDir });
  try {
    const { results } = await web.search("raft vs paxos");
    const expected = mock.resultsFor("raft vs paxos").slice(0, 10);
    assert.deepEqual(
      results.map(({ url }) => url),
      expected.map(({ url }) => url),
    );
    for (const driver of ["stealth", "http"]) {
      assert.match((await web.fetch(results[0].url, { driver })).content, /made up/);
    }
    await assert.rejects(web.search(" "), (error) => isSearchwrightError(error, "invalid_input"));
  } finally {
    await web.close();
    await mock.close();
    rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
  }
};

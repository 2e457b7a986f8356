import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SearchClient } from "searchwright";
import { type MockEngine, startMockEngine } from "searchwright/testing";

/** Runs an example offline. In your own program, `new SearchClient()` is all of this. */
export async function withMockClient(
  run: (web: SearchClient, mock: MockEngine) => Promise<void>,
): Promise<void> {
  const mock = await startMockEngine();
  const stateDir = mkdtempSync(join(tmpdir(), "searchwright-example-"));
  const web = new SearchClient({ ...mock.clientOptions, stateDir, pacing: false });
  try {
    await run(web, mock);
  } finally {
    await web.close();
    await mock.close();
    rmSync(stateDir, { recursive: true, force: true });
  }
}

// Lets the examples run with no network: a mock plays the engines, and state goes to a temporary folder.
// In your own code, leave these options out.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { SearchClientOptions } from "searchwright";
import { type MockEngine, startMockEngine } from "searchwright/testing";

interface Offline extends AsyncDisposable {
  mock: MockEngine;
  options: SearchClientOptions & { stateDir: string };
}

export async function offline(): Promise<Offline> {
  const mock = await startMockEngine();
  const stateDir = mkdtempSync(join(tmpdir(), "searchwright-example-"));
  return {
    mock,
    options: { ...mock.clientOptions, stateDir },
    async [Symbol.asyncDispose]() {
      await mock.close();
      rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

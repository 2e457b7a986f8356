// node offline.mjs FILE: runs FILE unchanged, with its `SearchClient` pointed at a mock engine.
import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { startMockEngine } from "searchwright/testing";

const mock = await startMockEngine();
const { baseUrls, clientOptions } = mock;
const options = { baseUrls, network: clientOptions.network, stateDir: resolve("state") };
const env = { ...process.env, OFFLINE_OPTIONS: JSON.stringify(options) };
try {
  const args = ["--import", "./offline-client.mjs", process.argv[2]];
  console.log((await promisify(execFile)(process.execPath, args, { env, timeout: 120_000 })).stdout);
} finally {
  await mock.close();
}

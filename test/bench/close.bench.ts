// How long close() takes when the client is idle, mid-search and mid-challenge. It must be under 5 s.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { handOff, SearchClient } from "searchwright";
import { startMockEngine } from "searchwright/testing";

const LIMIT_MS = 5000;
const mock = await startMockEngine();

for (const [state, mode] of [
  ["idle", "ok"],
  ["mid-launch", "ok"],
  ["mid-search", "stall"],
  ["mid-challenge", "challenge"],
] as const) {
  let worst = 0;
  for (let round = 0; round < 5; round++) {
    const stateDir = mkdtempSync(join(tmpdir(), "searchwright-bench-"));
    const web = new SearchClient({ ...mock.clientOptions, stateDir, captcha: handOff({ waitMs: 60_000 }) });
    mock.reset();
    mock.setMode("google", mode);
    const asked = new Promise((resolve) => web.on("challenge", resolve));
    const search = web.search("raft vs paxos", { engine: "google" }).catch((error) => error);
    if (state === "idle") await search;
    if (state === "mid-launch") await sleep(150 * (round + 1));
    if (state === "mid-challenge") await asked;
    while (state === "mid-search" && mock.searches().length === 0) await sleep(20);
    const began = performance.now();
    await web.close();
    worst = Math.max(worst, performance.now() - began);
    rmSync(stateDir, { recursive: true, force: true, maxRetries: 10 });
  }
  console.log(
    `close(), ${state}: ${Math.round(worst)} ms at worst of 5, ${(worst / LIMIT_MS).toFixed(2)}× the limit`,
  );
}
await mock.close();

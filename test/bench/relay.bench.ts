// A warm search through the relay beside one through the stealth driver, in turns, on the mock engine.
import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { relay, SearchClient, stealth } from "searchwright";
import { startMockEngine } from "searchwright/testing";
import { Chrome } from "../relay/chrome.js";

const WARM_UP = 3;
const ROUNDS = 15;
/** Lets one browser fall idle before the other is timed. */
const PAUSE_MS = 300;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

const chrome = await new Chrome().setUp();
const mock = await startMockEngine();
const web = new SearchClient({
  ...mock.clientOptions,
  drivers: [stealth(), relay({ port: chrome.port })],
  stateDir: chrome.stateDir,
  pacing: false,
  cache: false,
});

try {
  for (const engine of web.engines) {
    const times = { stealth: [] as number[], relay: [] as number[] };
    for (let round = -WARM_UP; round < ROUNDS; round++) {
      for (const driver of ["stealth", "relay"] as const) {
        const query = `${driver} round ${round + WARM_UP}`;
        await sleep(PAUSE_MS);
        const start = performance.now();
        const { results } = await web.search(query, { engine, driver, limit: 10 });
        if (round >= 0) times[driver].push(performance.now() - start);
        const urls = (rows: { url: string }[]) => rows.slice(0, 10).map(({ url }) => url);
        deepStrictEqual(urls(results), urls(mock.resultsFor(query)));
      }
    }
    const [ours, theirs] = [median(times.relay), median(times.stealth)];
    const figures = `relay ${ours.toFixed(0)} ms, stealth ${theirs.toFixed(0)} ms`;
    console.log(`Warm search, ${engine}: ${(ours / theirs).toFixed(2)}x (aim: 1.5x); ${figures}`);
  }
} finally {
  await web.close();
  await mock.close();
  await chrome.close();
}

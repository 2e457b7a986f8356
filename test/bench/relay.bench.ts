// A warm search through the relay beside one through the stealth driver, in turns, on the mock engine.
import { deepStrictEqual } from "node:assert";
import { relay, SearchClient, stealth } from "searchwright";
import { startMockEngine } from "searchwright/testing";
import { Chrome } from "../relay/chrome.js";
import { inTurns, report } from "./support/measure.js";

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
    const through = (driver: string) => async (round: number) => {
      const query = `${driver} round ${round}`;
      const { results } = await web.search(query, { engine, driver });
      const urls = (rows: { url: string }[]) => rows.slice(0, 10).map(({ url }) => url);
      deepStrictEqual(urls(results), urls(mock.resultsFor(query)));
    };
    report(
      `Warm relay search, ${engine}, against stealth`,
      await inTurns([through("relay"), through("stealth")]),
      1.5,
    );
  }
} finally {
  await web.close();
  await mock.close();
  await chrome.close();
}

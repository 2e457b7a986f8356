import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SearchClient, type SearchClientOptions, stealth, yahoo } from "searchwright";
import { type MockEngine, type MockEngineOptions, startMockEngine } from "searchwright/testing";
import { afterAll } from "vitest";
import { closing, removeDir, tempDir } from "./resources.js";

/** A mock engine and a client on it, with no pacing or cache unless asked for. Both last for the current test. */
export async function mockAndClient(options: SearchClientOptions = {}, mockOptions?: MockEngineOptions) {
  const stateDir = tempDir();
  const mock = closing(await startMockEngine(mockOptions));
  const all: SearchClientOptions = {
    ...mock.clientOptions,
    stateDir,
    pacing: false,
    cache: false,
    ...options,
  };
  return { mock, options: all, web: closing(new SearchClient(all)) };
}

/** A stealth driver whose browser stays up for the whole test file, for tests that need no fresh profile. */
export function sharedBrowser() {
  const profileDir = mkdtempSync(join(tmpdir(), "searchwright-test-"));
  const drivers = [stealth({ profileDir })];
  const keeper = new SearchClient({ drivers, stateDir: profileDir });
  afterAll(async () => {
    await keeper.close();
    await removeDir(profileDir);
  });
  return drivers;
}

/** Each engine with each of its categories but the web, and Yahoo. */
export const CATEGORY_SEARCHES = [
  ["google", "news"],
  ["bing", "news"],
  ["bing", "images"],
  ["bing", "videos"],
  ["duckduckgo", "news"],
  ["duckduckgo", "images"],
  ["duckduckgo", "videos"],
  ["yahoo", "web"],
] as const;

export const withYahoo = (mock: MockEngine) => [
  ...mock.clientOptions.engines,
  yahoo({ baseUrl: mock.baseUrls.yahoo }),
];

/** Pacing that never makes a test wait, but keeps cooldowns. */
export const COOLDOWNS_ONLY = { minGapMs: 0, burst: 1000, refillMs: 0 };

export const urlsOf = (rows: readonly { url: string }[]) => rows.map(({ url }) => url);
export const codesOf = (answer: { warnings: { code: string }[] }) => answer.warnings.map(({ code }) => code);
export const triesOf = (answer: { attempts: { engine: string; outcome: string }[] }) =>
  answer.attempts.map(({ engine, outcome }) => `${engine} ${outcome}`);

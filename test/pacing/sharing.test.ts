import { fork } from "node:child_process";
import { once } from "node:events";
import { Redis } from "ioredis";
import { bing, SearchClient, type SearchClientOptions } from "searchwright";
import { redisStore } from "searchwright/redis";
import { type MockEngine, startMockEngine } from "searchwright/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { hasRedis, startRedis } from "../support/redis.js";
import { closing, failure, tempDir } from "../support/resources.js";

const pacing = { minGapMs: 150, burst: 4, refillMs: 500 };
/** Both sides read the clock in whole milliseconds. */
const ROUNDING_MS = 1;
const overHttp = { driver: "http", limit: 5 };

/** Has a process for each folder make four searches at once, and checks the times that the engine saw. */
async function expectOnePace(stateDirs: string[], redisUrl?: string) {
  const mock = closing(await startMockEngine());
  const children = stateDirs.map((stateDir, index) => {
    const queries = [1, 2, 3, 4].map((number) => `process ${index} query ${number}`);
    const options = { ...mock.clientOptions, stateDir, pacing };
    const job = JSON.stringify({ baseUrl: mock.baseUrls.bing, redisUrl, queries, options });
    const child = fork(new URL("searcher.mjs", import.meta.url), [job], { execArgv: [] });
    onTestFinished(() => void child.kill());
    return child;
  });
  await Promise.all(children.map((child) => once(child, "message")));
  for (const child of children) child.send("go");
  const exits = await Promise.all(children.map((child) => once(child, "exit")));
  expect(exits.map(([code]) => code)).toEqual(stateDirs.map(() => 0));

  const times = mock.searches("bing").map((request) => request.at);
  expect(times).toHaveLength(4 * stateDirs.length);
  for (const [first, from] of times.entries()) {
    for (const [steps, to] of times.slice(first).entries()) {
      const leastMs = Math.max(steps * pacing.minGapMs, (steps + 1 - pacing.burst) * pacing.refillMs);
      expect(to - from).toBeGreaterThanOrEqual(leastMs - ROUNDING_MS);
    }
  }
}

function clientOf(mock: MockEngine, options: SearchClientOptions) {
  const engines = [bing({ baseUrl: mock.baseUrls.bing })];
  return closing(new SearchClient({ ...mock.clientOptions, stateDir: tempDir(), engines, ...options }));
}

test("two processes that share a folder keep one pace", () => expectOnePace(Array(2).fill(tempDir())));

test("the gap holds at the engine while a browser has to start first", async () => {
  const mock = closing(await startMockEngine());
  const web = clientOf(mock, { pacing: { minGapMs: 400 } });
  await Promise.all(["raft", "paxos", "gossip"].map((query) => web.search(query, { limit: 15 })));
  const times = mock.searches().map((request) => request.at);
  const gaps = times.slice(1).map((time, index) => time - (times[index] ?? 0));
  expect(times).toHaveLength(6);
  expect(Math.min(...gaps)).toBeGreaterThanOrEqual(400 - ROUNDING_MS);
});

test("a spent burst survives a restart", async () => {
  const mock = closing(await startMockEngine());
  const options = { stateDir: tempDir(), pacing: { burst: 1, refillMs: 3_600_000 } };
  const first = clientOf(mock, options);
  await first.search("raft consensus", overHttp);
  await first.close();
  const error = await failure(clientOf(mock, options).search("paxos made simple", overHttp));
  expect(error).toMatchObject({ code: "rate_limited", retryAfterMs: expect.closeTo(3_600_000, -6) });
  expect(mock.searches()).toHaveLength(1);
});

test("after a block, the waiting calls of every client send nothing", async () => {
  const mock = closing(await startMockEngine());
  mock.setMode("bing", "blocked");
  const options = { stateDir: tempDir(), pacing: { minGapMs: 1000 } };
  const calls = [clientOf(mock, options), clientOf(mock, options)].flatMap((web, index) =>
    ["raft", "paxos"].map((word) => failure(web.search(`${word} ${index}`, overHttp))),
  );
  for (const error of await Promise.all(calls)) expect(["blocked", "rate_limited"]).toContain(error.code);
  expect(mock.searches()).toHaveLength(1);
});

describe.skipIf(!hasRedis())("with Redis", () => {
  test("three processes keep one pace", async () => {
    await expectOnePace([tempDir(), tempDir(), tempDir()], closing(await startRedis()).url);
  });

  test("clients share the cache, and send nothing once Redis is down", async () => {
    const mock = closing(await startMockEngine());
    const server = closing(await startRedis());
    const redis = new Redis(server.url).on("error", () => {});
    onTestFinished(() => redis.disconnect());
    const open = (timeoutMs: number) => clientOf(mock, { store: redisStore(redis, { timeoutMs }) });
    await open(30_000).search("raft consensus", overHttp);
    expect((await open(30_000).search("raft consensus", overHttp)).cached).toBe(true);
    await server.close();
    expect((await failure(open(200).search("paxos made simple", overHttp))).code).toBe("store_unavailable");
    expect(mock.searches()).toHaveLength(1);
  });
});

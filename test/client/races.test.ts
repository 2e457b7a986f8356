import { setTimeout as sleep } from "node:timers/promises";
import { type CaptchaStrategy, fileStore, handOff, SearchClient, type Store } from "searchwright";
import { describe, expect, test, vi } from "vitest";
import { codesOf, triesOf } from "../support/client.js";
import { closing, failure, LOOPBACK, serve, tempDir } from "../support/resources.js";
import { fakeWeb } from "./fake-web.js";

const QUERY = "raft versus paxos";
const SOON = { timeout: 20_000 };
const never = () => new Promise<never>(() => {});
const givesUpAtOnce: CaptchaStrategy = { askFirst: true, handle: async () => "given_up" };

describe("what was found before a challenge", () => {
  test("is not asked for again when a merge is resumed", async () => {
    const captcha = handOff({ askFirst: true });
    const { web, modes, requests } = fakeWeb({ a: "results", b: "captcha" }, { captcha });
    const { resumeToken } = await failure(web.search(QUERY, { merge: true }));
    modes.b = "results";
    const answer = await web.resume(resumeToken);
    expect(answer).toMatchObject({ results: { length: 6 }, warnings: [] });
    expect(requests.sort()).toEqual(["a", "b"]);
  });

  test("answers a merge whose challenge is given up", async () => {
    const { web } = fakeWeb({ a: "results", b: "captcha" }, { captcha: givesUpAtOnce });
    const answer = await web.search(QUERY, { merge: true });
    expect(answer.results).toHaveLength(3);
    expect(codesOf(answer)).toEqual(["engine_challenged", "partial"]);
  });

  test("is reported when the challenge is given up with no time left to read the cache", async () => {
    const files = fileStore({ dir: tempDir() });
    const store: Store = {
      get: (...args) => sleep(30).then(() => files.get(...args)),
      set: (...args) => files.set(...args),
      update: (...args) => files.update(...args),
    };
    const captcha: CaptchaStrategy = { handle: async () => "given_up" };
    const { web } = fakeWeb({ a: "captcha", b: "stall" }, { captcha, store, cache: {} });
    const { attempts = [] } = await failure(web.search(QUERY, { timeoutMs: 1000 }));
    expect(triesOf({ attempts })).toEqual(["a blocked", "b timeout"]);
  });

  test("is still the last resort", async () => {
    const { web } = fakeWeb({ a: "off_topic", b: "captcha" }, { captcha: givesUpAtOnce });
    const answer = await web.search(QUERY);
    expect(triesOf(answer)).toEqual(["a off_topic", "b blocked"]);
    expect(codesOf(answer)).toContain("off_topic");
  });
});

test("a challenge outlives the token that is cancelled while another search counts on it", async () => {
  const { web, modes, hooks, tabs } = fakeWeb({ a: "captcha", b: "blocked" });
  const first = await failure(web.search("first", { engine: "a" }));
  hooks.navigate = async (engine) => engine === "b" && web.cancel(first.resumeToken);
  const second = await failure(web.search(QUERY));
  expect(second.code).toBe("action_required");
  modes.a = "results";
  expect(await web.resume(second.resumeToken)).toMatchObject({ engine: "a" });
  expect(tabs.size).toBe(0);
});

test("calls that meet a challenge in the same instant share it", async () => {
  const onAction = vi.fn();
  const { web, tabs } = fakeWeb({ a: "captcha" }, { captcha: handOff({ onAction }) });
  const errors = await Promise.all(Array.from({ length: 20 }, (_, n) => failure(web.search(`query ${n}`))));
  expect(new Set(errors.map(({ code }) => code))).toEqual(new Set(["action_required"]));
  expect(onAction).toHaveBeenCalledOnce();
  expect(tabs.size).toBe(1);
});

test("a challenge that turns into a block leaves the other engines to try", async () => {
  const { web, modes } = fakeWeb({ a: "captcha", b: "results" }, { captcha: handOff({ askFirst: true }) });
  const { resumeToken } = await failure(web.search(QUERY));
  modes.a = "blocked";
  const answer = await web.resume(resumeToken);
  expect(answer.kind === "search" && triesOf(answer)).toEqual(["a blocked", "b ok"]);
});

test("searchAndFetch waits for late content only as long as its own deadline allows", async () => {
  const waits: number[] = [];
  const tab = {
    navigate: async (url: string) => ({ url, status: 200 }),
    settle: async ({ timeoutMs }) => void waits.push(timeoutMs),
    read: async () => ({ url: "http://127.0.0.1/", html: "", status: 404 }),
    press: async () => false,
    close: async () => {},
  };
  const results = [{ title: "A page", url: "http://127.0.0.1/", snippet: "" }];
  const { web } = fakeWeb(
    {},
    {
      engines: [{ name: "api", search: async () => ({ results }) }],
      drivers: [{ name: "fake", scripts: true, open: async () => tab }],
      network: { ...LOOPBACK, allowPrivate: true },
    },
  );
  await web.searchAndFetch(QUERY, { timeoutMs: 7000 });
  expect(waits[0]).toBeLessThanOrEqual(3500);
});

describe("waiting for a person", () => {
  test("is not wasted on a search whose time had run out", async () => {
    const { web, modes, hooks } = fakeWeb({ a: "captcha", b: "stall" });
    const onAction = () => {
      modes.a = "results";
      hooks.read = () => new Promise((resolve) => setTimeout(resolve, 20));
    };
    const captcha = handOff({ waitMs: 20_000, onAction });
    expect(await web.search(QUERY, { timeoutMs: 1500, captcha })).toMatchObject({ engine: "a" });
  });

  test("may take longer than a token lives", async () => {
    const { web, modes } = fakeWeb({ a: "captcha" }, { tokenTtlMs: 100 });
    setTimeout(() => Object.assign(modes, { a: "results" }), 1500);
    expect(await web.search(QUERY, { waitMs: Number.MAX_SAFE_INTEGER })).toMatchObject({ engine: "a" });
  });

  test("ends though onAction does not", SOON, async () => {
    const { web } = fakeWeb({ a: "captcha" }, { captcha: handOff({ waitMs: 100, onAction: never }) });
    expect(await failure(web.search(QUERY))).toMatchObject({ code: "action_required" });
  });

  test("keeps to withinMs when the held tab hangs", { timeout: 14_000 }, async () => {
    const { web, hooks } = fakeWeb({ a: "captcha" });
    const { resumeToken } = await failure(web.search(QUERY));
    hooks.read = never;
    expect(await failure(web.resume(resumeToken, { withinMs: 500 }))).toMatchObject({
      code: "action_required",
      resumeToken,
    });
  });
});

describe("a deadline", () => {
  test("holds when the store hangs", SOON, async () => {
    const store = { update: never, get: never, set: never };
    const { web } = fakeWeb({ a: "results" }, { store, pacing: {} });
    expect(await failure(web.search(QUERY, { timeoutMs: 100 }))).toMatchObject({ code: "timeout" });
  });

  test("is not inherited from an identical search that began earlier", async () => {
    const { web, modes, requests } = fakeWeb({ a: "stall" });
    const first = failure(web.search(QUERY, { timeoutMs: 4000 }));
    await vi.waitFor(() => expect(requests).toHaveLength(1), SOON);
    await new Promise((resolve) => setTimeout(resolve, 2000));
    modes.a = "results";
    expect(await web.search(QUERY, { timeoutMs: 4000 })).toMatchObject({ engine: "a" });
    expect((await first).code).toBe("timeout");
  });

  test("ends an API engine's request that has a signal of its own", async () => {
    let isOpen = false;
    const { url } = await serve((_, response) => {
      isOpen = true;
      response.on("close", () => {
        isOpen = false;
      });
      controller.abort("enough");
    });
    const controller = new AbortController();
    const search = async (_, { fetch }) =>
      (await fetch(url, { signal: new AbortController().signal })).json();
    const engines = [{ name: "api", baseUrl: url, search }];
    const web = closing(new SearchClient({ engines, network: LOOPBACK, stateDir: tempDir() }));
    expect(await failure(web.search(QUERY, { signal: controller.signal }))).toBe("enough");
    await vi.waitFor(() => expect(isOpen).toBe(false), { timeout: 10_000 });
  });
});

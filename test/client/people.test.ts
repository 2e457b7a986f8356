import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { failFast, handOff, reveal, SearchClient } from "searchwright";
import { afterEach, describe, expect, test, vi } from "vitest";
import { COOLDOWNS_ONLY, codesOf, mockAndClient, sharedBrowser, triesOf, urlsOf } from "../support/client.js";
import { solveAt } from "../support/person.js";
import { closing, failure, tempDir } from "../support/resources.js";

const drivers = sharedBrowser();
const QUERY = "raft vs paxos";
const LONG = { timeout: 60_000 };

afterEach(() => vi.unstubAllEnvs());

/** A client whose Google asks for a CAPTCHA. */
async function challenged(options = {}) {
  const setup = await mockAndClient({ drivers, pacing: COOLDOWNS_ONLY, ...options });
  setup.mock.setMode("google", "challenge");
  const pause = (query = QUERY, more = {}) => failure(setup.web.search(query, { engine: "google", ...more }));
  const pending = async () => (await setup.web.health()).pendingActions;
  return { ...setup, pause, pending };
}

describe("handOff", () => {
  test.each(["google", "duckduckgo", "bing"] as const)(
    "%s: a person solves it on the solve page, and later searches are not challenged",
    async (engine) => {
      const { mock, web } = await mockAndClient({ drivers, pacing: COOLDOWNS_ONLY });
      mock.setMode(engine, "challenge");
      const events: string[] = [];
      for (const type of ["cooldown", "challenge", "solved"] as const) web.on(type, () => events.push(type));
      const error = await failure(web.search(QUERY, { engine, limit: 15 }));
      expect(error).toMatchObject({ code: "action_required", action: "solve_captcha", retryable: true });
      expect(error.solveUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/solve\//);
      expect(Date.parse(error.expiresAt) - Date.now()).toBeGreaterThan(240_000);

      expect(await failure(web.resume(error.resumeToken))).toMatchObject({
        code: "action_required",
        resumeToken: error.resumeToken,
      });
      expect(mock.searches()).toHaveLength(1);
      expect(await solveAt(error.solveUrl)).toBe("Cleared");
      const answer = await web.resume(error.resumeToken, { waitMs: 30_000 });
      expect(answer.kind === "search" && urlsOf(answer.results)).toEqual(
        urlsOf(mock.resultsFor(QUERY).slice(0, 15)),
      );
      expect(triesOf(answer as never)).toEqual([`${engine} action_required`, `${engine} ok`]);
      expect(events).toEqual(["cooldown", "challenge", "solved"]);

      expect((await failure(web.resume(error.resumeToken))).code).toBe("token_expired");
      expect(triesOf(await web.search("a later query", { engine }))).toEqual([`${engine} ok`]);
    },
  );

  test("with waitMs the call waits, and calls that meet one challenge share one request for help", async () => {
    const onAction = vi.fn();
    const { mock, web } = await challenged({
      captcha: handOff({ waitMs: 90_000, onAction }),
      pacing: { ...COOLDOWNS_ONLY, minGapMs: 50 },
    });
    const queries = ["first topic", "second topic", "third topic", "first topic"];
    const searches = Promise.all(queries.map((query) => web.search(query, { engine: "google" })));
    await vi.waitFor(() => expect(onAction).toHaveBeenCalled(), LONG);
    expect((await web.search("other engines work", { engine: "bing" })).results).toHaveLength(10);
    expect(mock.searches("google")).toHaveLength(1);
    mock.solve("google");
    expect((await searches).map(({ results }) => results[0]?.url)).toEqual(
      queries.map((query) => mock.resultsFor(query)[0]?.url),
    );
    expect(onAction).toHaveBeenCalledExactlyOnceWith(
      expect.objectContaining({ engine: "google", solveUrl: expect.any(String) }),
    );
  });

  test("a person is asked only when no engine is left, even about a challenge met earlier", async () => {
    const { mock, web, pending } = await challenged();
    expect(codesOf(await web.search(QUERY))).toEqual(["engine_challenged"]);
    expect(await pending()).toEqual([]);
    mock.setMode("duckduckgo", "blocked");
    mock.setMode("bing", "blocked");
    const error = await failure(web.search("second topic"));
    expect(triesOf(error)).toEqual(["duckduckgo blocked", "bing blocked", "google action_required"]);
    expect(mock.searches("google")).toHaveLength(1);
    mock.solve("google");
    expect(await web.resume(error.resumeToken, { waitMs: 60_000 })).toMatchObject({
      query: "second topic",
      engine: "google",
    });
  });

  test("askFirst asks at once", async () => {
    const { mock, web } = await challenged({ captcha: handOff({ askFirst: true }) });
    expect((await failure(web.search(QUERY))).code).toBe("action_required");
    expect(mock.searches()).toHaveLength(1);
  });

  test("the tab is freed when its last token is cancelled", async () => {
    const { web, pause, pending } = await challenged();
    const [first, second] = [await pause(), await pause("second topic")];
    expect(second.solveUrl).toBe(first.solveUrl);
    const waiting = failure(web.resume(first.resumeToken, { waitMs: 60_000 }));
    await web.cancel(first.resumeToken);
    expect((await waiting).code).toBe("token_expired");
    expect(await pending()).toHaveLength(1);
    await web.cancel(second.resumeToken);
    expect(await pending()).toEqual([]);
    expect((await fetch(first.solveUrl)).status).toBe(404);
    expect((await pause()).code).toBe("rate_limited");
  });

  test("a token expires unless resumed, and in the end even then", async () => {
    const { web, pause, pending } = await challenged({ tokenTtlMs: 2000, pacing: false });
    const left = await pause();
    await vi.waitFor(async () => expect(await pending()).toEqual([]), LONG);
    expect((await failure(web.resume(left.resumeToken))).code).toBe("token_expired");
    const kept = await pause();
    expect((await failure(web.resume(kept.resumeToken, { waitMs: 100_000 }))).code).toBe("token_expired");
    expect(await pending()).toEqual([]);
  });

  test("an aborted resume keeps its token, and withinMs bounds the wait", async () => {
    const { web, pause } = await challenged();
    const { resumeToken } = await pause();
    const signal = AbortSignal.timeout(200);
    expect(await failure(web.resume(resumeToken, { waitMs: 600_000, signal }))).toBe(signal.reason);
    expect((await failure(web.resume(resumeToken, { waitMs: 600_000, withinMs: 1500 }))).code).toBe(
      "action_required",
    );
  });

  test("held tabs are capped", async () => {
    const { mock, web, pause } = await challenged({ maxHeldTabs: 1 });
    await pause();
    const error = await failure(web.fetch(`${mock.siteUrl}/members`));
    expect(error).toMatchObject({
      code: "blocked",
      action: "login",
      message: expect.stringContaining("maxHeldTabs"),
    });
  });

  test("close ends a call that waits for a person", async () => {
    const { web, pause, pending } = await challenged({ captcha: handOff({ waitMs: 600_000 }) });
    const waiting = pause();
    await vi.waitFor(async () => expect(await pending()).toHaveLength(1), LONG);
    await web.close();
    expect((await waiting).code).toBe("closed");
  });

  test.runIf(process.platform === "linux")("open hands the address to the desktop", async () => {
    const bin = tempDir();
    writeFileSync(join(bin, "xdg-open"), `#!/bin/sh\nprintf %s "$1" > ${bin}/opened\n`);
    chmodSync(join(bin, "xdg-open"), 0o755);
    vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
    const { solveUrl } = await (await challenged({ captcha: handOff({ open: true }) })).pause();
    const opened = join(bin, "opened");
    await vi.waitFor(() => expect(existsSync(opened) && readFileSync(opened, "utf8")).toBe(solveUrl), LONG);
  });
});

test("failFast tries the other engines, then is blocked and holds nothing", async () => {
  const { mock, web, pending } = await challenged({ captcha: failFast(), pacing: false });
  expect((await web.search(QUERY)).engine).toBe("duckduckgo");
  mock.setMode("all", "challenge");
  const error = await failure(web.search(QUERY));
  expect(error).toMatchObject({ code: "blocked", action: "solve_captcha" });
  expect(error.resumeToken).toBeUndefined();
  expect(triesOf(error)).toEqual(["google blocked", "duckduckgo blocked", "bing blocked"]);
  expect(await pending()).toEqual([]);
});

describe("a user's own strategy", () => {
  test("can wait by itself", async () => {
    const { mock, web } = await challenged();
    const handle = async (challenge) => {
      expect(challenge).toMatchObject({ kind: "captcha", engine: "google", solveUrl: expect.any(String) });
      mock.solve("google");
      await vi.waitFor(async () => expect(await challenge.isCleared()).toBe(true), LONG);
      return "cleared" as const;
    };
    expect((await web.search(QUERY, { engine: "google", captcha: { handle } })).results).toHaveLength(10);
  });

  test("is not believed when the challenge is still there, and its failure is the call's", async () => {
    const { pause } = await challenged();
    expect((await pause(QUERY, { captcha: { handle: async () => "cleared" } })).code).toBe("action_required");
    const broken = new Error("The webhook is down");
    expect(await pause(QUERY, { captcha: { handle: () => Promise.reject(broken) } })).toBe(broken);
  });

  test("that gives up early leaves the other engines to try", async () => {
    const { web } = await challenged({ captcha: { askFirst: true, handle: async () => "given_up" } });
    expect(triesOf(await web.search(QUERY))).toEqual(["google blocked", "duckduckgo ok"]);
  });
});

test.runIf(process.platform === "linux")("reveal says at once that there is no display", async () => {
  vi.stubEnv("DISPLAY", "");
  vi.stubEnv("WAYLAND_DISPLAY", "");
  const error = await (await challenged({ captcha: reveal() })).pause();
  expect(error).toMatchObject({ code: "browser_unavailable", message: expect.stringMatching(/display/i) });
});

describe("login", () => {
  test("clears an engine's challenge and lifts its cooldown", async () => {
    const { mock, web, options } = await challenged();
    await web.search(QUERY);
    await web.close();
    const later = closing(new SearchClient(options));
    await later.login("google", { window: false, onAction: () => mock.solve("google") });
    expect(triesOf(await later.search(QUERY))).toEqual(["google ok"]);
  });

  test("ends when the person says so, where there is no wall to watch", async () => {
    const { mock, web } = await challenged();
    const onAction = vi.fn();
    const done = vi.waitFor(() => expect(onAction).toHaveBeenCalled(), LONG);
    await web.login(mock.siteUrl, { window: false, onAction, done });
    expect(onAction).toHaveBeenCalledWith(
      expect.objectContaining({ action: "login", solveUrl: expect.any(String) }),
    );
  });

  test("with nobody to tell, it pauses like any call", async () => {
    const { mock, web } = await challenged();
    const error = await failure(web.login("google", { window: false }));
    expect(error).toMatchObject({ code: "action_required", action: "solve_captcha" });
    mock.solve("google");
    expect(await web.resume(error.resumeToken, { waitMs: 60_000 })).toMatchObject({
      kind: "search",
      engine: "google",
    });
  });

  test("names a target that is neither an engine nor a URL", async () => {
    const { web } = await challenged();
    expect((await failure(web.login("gogle"))).message).toContain('Did you mean "google"?');
  });
});

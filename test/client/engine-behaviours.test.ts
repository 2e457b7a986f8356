import { failFast, SearchClient } from "searchwright";
import { type MockEngine, startMockEngine } from "searchwright/testing";
import { describe, expect, test } from "vitest";
import { cliEnv, mockFlags, runCli } from "../support/cli.js";
import { COOLDOWNS_ONLY, codesOf, mockAndClient, sharedBrowser, triesOf, urlsOf } from "../support/client.js";
import { solveAt } from "../support/person.js";
import { closing, failure } from "../support/resources.js";

const drivers = sharedBrowser();
const paced = { drivers, pacing: COOLDOWNS_ONLY };
const QUERY = "raft vs paxos";
const top = (mock: MockEngine, count = 10, query = QUERY) => urlsOf(mock.resultsFor(query).slice(0, count));
const linksOf = (mock: MockEngine) => mock.requests.filter(({ kind }) => kind === "link");

function expectSignInAdvice(message = "") {
  expect(message).toMatch(/searchwright login google.*relay/s);
  expect(message).not.toMatch(/captcha/i);
}

describe("Google's sign-in wall", () => {
  test("on a first page starts a cooldown and fails over, and later clients know why", async () => {
    const { mock, web, options } = await mockAndClient(paced);
    mock.setMode("google", "sign_in");
    const answer = await web.search(QUERY);
    expect(triesOf(answer)).toEqual(["google action_required", "duckduckgo ok"]);
    expect(answer.attempts[0]?.action).toBe("login");
    expectSignInAdvice(answer.warnings[0]?.message);

    const later = closing(new SearchClient(options));
    expectSignInAdvice((await later.search(QUERY)).warnings[0]?.message);
    const error = await failure(later.search(QUERY, { engine: "google" }));
    expect(error).toMatchObject({ code: "rate_limited", action: "login" });
    expectSignInAdvice(error.message);
    expect(mock.searches("google")).toHaveLength(1);
  });

  test("with no other engine, a person signs in and the call resumes", async () => {
    const { mock, web } = await mockAndClient(paced);
    mock.setMode("google", "sign_in");
    const error = await failure(web.search(QUERY, { engine: "google" }));
    expect(error).toMatchObject({ code: "action_required", action: "login" });
    expectSignInAdvice(error.message);
    expect(await solveAt(error.solveUrl)).toContain("Cleared");
    const answer = await web.resume(error.resumeToken, { waitMs: 60_000 });
    expect(answer).toMatchObject({ results: top(mock).map((url) => ({ url })), warnings: [] });
    expect(triesOf(await web.search("another query"))).toEqual(["google ok"]);
  });

  test("with failFast it is a block that says how to sign in", async () => {
    const { mock, web } = await mockAndClient({ ...paced, captcha: failFast() });
    mock.setMode("google", "sign_in");
    const error = await failure(web.search(QUERY, { engine: "google" }));
    expect(error).toMatchObject({ code: "blocked", action: "login" });
    expectSignInAdvice(error.message);
  });

  test("on page 4 gives the results so far, and after login() the search reaches 100", async () => {
    const { mock, web } = await mockAndClient(paced, { google: { links: "inline" } });
    mock.setMode("google", "sign_in", { page: 4 });
    const some = await web.search(QUERY, { limit: 100 });
    expect(urlsOf(some.results)).toEqual(top(mock, 30));
    expect(codesOf(some)).toEqual(["partial"]);
    expectSignInAdvice(some.warnings[0]?.message);
    expect(triesOf(await web.search("another query"))).toEqual(["google ok"]);

    await web.login("google", { window: false, onAction: () => mock.solve("google") });
    const all = await web.search(QUERY, { limit: 100 });
    expect(urlsOf(all.results)).toEqual(top(mock, 100));
    expect(all.warnings).toEqual([]);
  });
});

describe("held links", () => {
  test("short holds are waited out, and each held link is requested twice", async () => {
    const { mock, web } = await mockAndClient(paced, { google: { holdAfter: 3, holdMs: 1000 } });
    const answer = await web.search(QUERY);
    expect(answer).toMatchObject({ engine: "google", warnings: [] });
    expect(urlsOf(answer.results)).toEqual(top(mock));
    expect(linksOf(mock)).toHaveLength(17);
  });

  test("when holds grow, the top results are the ones that are resolved", async () => {
    const google = { holdAfter: 5, holdMs: 1000, holdStepMs: 20_000 };
    const { mock, web } = await mockAndClient(paced, { google });
    const { results } = await web.search(QUERY);
    expect(urlsOf(results.filter(({ unresolved }) => !unresolved))).toEqual(top(mock, 6));
    expect(linksOf(mock)).toHaveLength(8);
    expect((await web.search("another query")).engine).toBe("google");
  });

  test("after a mostly held page other engines go first, also for a later client", async () => {
    const { mock, web, options } = await mockAndClient(paced, { google: { holdAfter: 3 } });
    expect(triesOf(await web.search(QUERY))).toEqual(["google ok", "duckduckgo ok"]);
    const later = closing(new SearchClient(options));
    expect(triesOf(await later.search(QUERY))).toEqual(["duckduckgo ok"]);
    mock.setMode("duckduckgo", "blocked");
    mock.setMode("bing", "blocked");
    expect(triesOf(await later.search(QUERY))).toEqual(["duckduckgo blocked", "bing blocked", "google ok"]);
  });

  test("a video's URL is taken from the page", async () => {
    const video = { title: QUERY, url: "https://video.example/watch?v=1&t=2", snippet: "", video: true };
    const { mock, web } = await mockAndClient(paced, { results: () => [video], google: { holdAfter: 0 } });
    expect(await web.search(QUERY)).toMatchObject({ engine: "google", results: [{ url: video.url }] });
    expect(linksOf(mock)).toEqual([]);
  });
});

describe("Bing's provisional first answer", () => {
  test.each([
    ["provisional", 50],
    ["provisional_empty", 50],
    ["provisional", 5000],
  ] as const)("%s, reloaded after %i ms, gives way to the real page", async (mode, delayMs) => {
    const { mock, web } = await mockAndClient({ drivers });
    mock.setMode("bing", mode, { delayMs });
    const answer = await web.search(QUERY, { engine: "bing" });
    expect(urlsOf(answer.results)).toEqual(top(mock));
    expect(answer.warnings).toEqual([]);
    await web.search("another query", { engine: "bing" });
    expect(mock.searches().map((search) => search.mode)).toEqual([mode, "ok", "ok"]);
  });

  test("a page that never reloads is returned with a warning", async () => {
    const { mock, web } = await mockAndClient({ drivers, pageTimeoutMs: 30_000 });
    mock.setMode("bing", "provisional_empty", { delayMs: 600_000 });
    expect(codesOf(await web.search(QUERY, { engine: "bing" }))).toEqual(["provisional_page"]);
  });
});

test("results under a CAPTCHA dialog are returned, and the dialog ends pagination", async () => {
  const { mock, web } = await mockAndClient(paced);
  mock.setMode("google", "captcha_dialog");
  const answer = await web.search(QUERY, { limit: 20 });
  expect(urlsOf(answer.results)).toEqual(top(mock));
  expect(answer.warnings).toEqual([{ code: "partial", message: expect.stringContaining("CAPTCHA dialog") }]);
});

test("Google's no-results page without a notice is empty", async () => {
  const { mock, web } = await mockAndClient({ drivers });
  mock.setMode("google", "empty_no_notice");
  expect(await web.search(QUERY)).toMatchObject({ engine: "google", results: [], warnings: [] });
});

describe("the command, against all of these behaviours at once", () => {
  async function start(holdMs: number) {
    const mock = closing(await startMockEngine({ google: { holdAfter: 3, holdMs } }));
    mock.setMode("google", "sign_in", { page: 4 });
    mock.setMode("bing", "provisional", { delayMs: 200 });
    const env = { SEARCHWRIGHT_STATE_DIR: cliEnv().SEARCHWRIGHT_STATE_DIR };
    const flags = mockFlags(mock, { pacing: COOLDOWNS_ONLY });
    const search = async (query: string) => {
      const { code, stdout } = await runCli([query, ...flags], { env });
      expect(code).toBe(0);
      expect(stdout.match(/http:\/\/[^\s"]+/g)).toEqual(top(mock, 10, query));
    };
    const searches = () => mock.searches().map(({ engine, mode }) => `${engine} ${mode}`);
    return { mock, search, searches };
  }

  test("gives ten real URLs from Google when its holds are short", async () => {
    const { search, searches } = await start(2000);
    await search(QUERY);
    expect(searches()).toEqual(["google ok"]);
  });

  test("gives them from Bing when holds are long, and the next run remembers both engines", async () => {
    const { mock, search, searches } = await start(30_000);
    mock.setMode("duckduckgo", "blocked");
    await search(QUERY);
    expect(searches()).toEqual(["google ok", "duckduckgo blocked", "bing provisional", "bing ok"]);
    await search("paxos made simple");
    expect(searches().slice(4)).toEqual(["bing ok"]);
  });
});

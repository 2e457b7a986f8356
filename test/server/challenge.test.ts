import { serveHttp } from "searchwright/server";
import { expect, test, vi } from "vitest";
import { mockFlags } from "../support/cli.js";
import { launchPerson, solveAt } from "../support/person.js";
import { closing, serve } from "../support/resources.js";
import { connect, SDKS, useWeb } from "../tools/support.js";

// With a display, Web_search would open a window.
vi.stubEnv("DISPLAY", "").stubEnv("WAYLAND_DISPLAY", "");

const web = useWeb({ pageTimeoutMs: 100_000 });
const patiently = { timeout: 60_000 };
const start = async (options = {}) =>
  closing(await serveHttp(web.client, { port: 0, timeoutMs: 240_000, ...options }));
const topOf = (query: string) => [{ url: web.mock.resultsFor(query)[0]?.url }];

test.each(SDKS)("%s over HTTP: search, challenge, solve, and resume on a new connection", async (sdk) => {
  const target = {
    url: (await start({ token: "secret" })).url.replace("127.0.0.1", "localhost"),
    token: "secret",
  };
  const first = await connect(sdk, target);
  expect(await first.call("search", { query: "raft", k: 1 })).toMatchObject({ results: topOf("raft") });
  web.mock.setMode("google", "challenge");
  const paused = await first.call("search", { query: "paxos", k: 1, engine: "google" });
  expect(paused).toMatchObject({ status: "action_required", query: "paxos", engine: "google" });
  expect(paused.solve_url).toMatch(`${target.url}/solve/`);
  expect(paused.message).toContain(paused.solve_url);
  await first.client.close();
  expect(await solveAt(paused.solve_url)).toBe("Cleared");
  const resumed = await (await connect(sdk, target)).call("resume", { resume_token: paused.resume_token });
  expect(resumed).toMatchObject({ status: "ok", query: "paxos", results: topOf("paxos") });
});

test.each(["v1", "v2 (2026)"] as const)("%s over stdio: search, challenge, solve and resume", async (sdk) => {
  const { call } = await connect(sdk, { args: mockFlags(web.mock) });
  expect(await call("search", { query: "raft", k: 1 })).toMatchObject({ results: topOf("raft") });
  web.mock.setMode("google", "challenge");
  const { solve_url, resume_token } = await call("search", { query: "paxos", k: 1, engine: "google" });
  expect(await solveAt(solve_url)).toBe("Cleared");
  expect(await call("resume", { resume_token })).toMatchObject({ results: topOf("paxos") });
});

test("Web_search by bare POSTs: time runs out, and the next call picks up the held tab", async () => {
  const hasty = await start({
    tools: ["web-search"],
    timeoutMs: 15_000,
    publicUrl: "https://agent.example/",
  });
  const post = async (limit?: number) => {
    const params = { name: "Web_search", arguments: { state: "raft", limit } };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const reply = await fetch(`${hasty.url}/mcp`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    return (await reply.json()).result;
  };

  web.mock.setMode("all", "blocked");
  web.mock.setMode("google", "challenge");
  expect(await post()).toMatchObject({
    isError: true,
    content: [{ text: expect.stringMatching(/https:\/\/agent\.example\/solve\/.*Web_search again/s) }],
  });
  const asked = web.mock.searches("bing").length;
  web.mock.solve("google");
  expect((await post(10)).structuredContent.result.slice(0, 1)).toMatchObject(topOf("raft"));
  expect(web.mock.searches("bing")).toHaveLength(asked);
});

test("Web_search reports the solve URL as progress, and waits", async () => {
  const server = await start({ tools: ["web-search"] });
  const messages: string[] = [];
  web.mock.setMode("all", "blocked");
  web.mock.setMode("google", "challenge");
  const onprogress = ({ message = "" }) => void messages.push(message);
  const rows = (await connect("v1", server)).call("Web_search", { state: "zab", limit: 1 }, { onprogress });
  await expect.poll(() => messages.join("\n"), patiently).toContain(`${server.url}/solve/`);
  web.mock.solve("google");
  expect(await rows).toMatchObject(topOf("zab"));
});

test("ten clients at once each get their own answers", async () => {
  const server = await start();
  const run = async (_: unknown, n: number) => {
    const { call } = await connect(SDKS[n % SDKS.length] ?? "v1", server);
    const query = `topic number ${n}`;
    const { results, error } = await call("search", { query, k: 1 });
    expect(results, error).toMatchObject(topOf(query));
    expect(await call("fetch", { url: results[0].url })).toMatchObject({ title: results[0].title });
  };
  await Promise.all(Array.from({ length: 10 }, run));
}, 300_000);

test("an image, script, frame or form on another page starts no search", async () => {
  const warn = vi.fn();
  const search = `${(await start({ logger: { warn } })).url}/search?q=`;
  const html = `<meta name=referrer content=no-referrer><img src="${search}a"><script src="${search}b"></script>
    <iframe src="${search}c"></iframe><form action="${search}d" method=post></form>`;
  const { url } = await serve((_, response) => response.setHeader("content-type", "text/html").end(html));
  const page = await closing(await launchPerson()).newPage();
  await page.goto(url);
  await page.evaluate(() => document.forms[0]?.submit());
  await expect
    .poll(() => warn.mock.calls.filter(([, { status }]) => status === 403).length, patiently)
    .toBeGreaterThanOrEqual(4);
  expect(web.mock.searches().filter(({ query }) => query?.length === 1)).toEqual([]);
});

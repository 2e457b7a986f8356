import { type OutgoingHttpHeaders, request } from "node:http";
import { type HttpServerOptions, serveHttp } from "searchwright/server";
import { expect, test, vi } from "vitest";
import { article, clientWith, site } from "../client/site.js";
import { closing, failure } from "../support/resources.js";
import { connect, echoClient, SDKS } from "../tools/support.js";

const token = "s3cret/+token";
const bearer = { authorization: `Bearer ${token}` };
const json = { "content-type": "application/json" };
const rpc = (method: string, params?: object) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
const ENGINE = {
  name: "fixed",
  search: async () => ({ results: [{ title: "Raft", url: "https://raft.example/", snippet: "" }] }),
};
const patiently = { timeout: 30_000 };

async function start(options: HttpServerOptions = {}) {
  const { client, held } = echoClient();
  const server = closing(await serveHttp(client, { port: 0, drainMs: 0, ...options }));
  /** Unlike fetch, it sends exactly these headers. */
  const send = (path: string, headers: OutgoingHttpHeaders = {}, body?: string) =>
    new Promise<{ status?: number; text: string }>((resolve, reject) => {
      const sent = request(server.url + path, { method: body ? "POST" : "GET", headers }, async (reply) =>
        resolve({ status: reply.statusCode, text: (await reply.toArray()).join("") }),
      );
      sent.on("error", reject).end(body);
    });
  const status = async (...args: Parameters<typeof send>) => (await send(...args)).status;
  const get = async (...args: Parameters<typeof send>) => JSON.parse((await send(...args)).text);
  return { server, held, status, get };
}

test("a token is needed everywhere but /healthz, and may be in the URL except for MCP", async () => {
  const { status, server } = await start({ token });
  const inUrl = encodeURIComponent(token);
  for (const path of ["/search?q=a", "/search?q=a&format=json", "/fetch?url=a", "/health", "/version"]) {
    expect(await status(path)).toBe(401);
    expect(await status(path, { authorization: "Bearer wrong" })).toBe(401);
  }
  expect(await status("/healthz", { host: "probe.example" })).toBe(200);
  expect(await status("/health", bearer)).toBe(200);
  expect(await status("/search?q=a&format=json", { "x-api-key": token })).toBe(200);
  expect(await status("/search?q=a&format=json", { "x-api-key": "wrong" })).toBe(401);
  expect(await status(`/search?q=a&token=${inUrl}`)).toBe(200);
  expect(await status(`/t/${inUrl}/search?q=a`)).toBe(200);
  expect(await status("/health", { authorization: `Basic ${btoa(`me:${token}`)}` })).toBe(200);
  expect(await status(`/mcp?token=${inUrl}`, json, rpc("ping"))).toBe(401);
  expect(await (await connect("v1", { url: server.url, token })).call("health")).toMatchObject({
    status: "ok",
  });
});

test("only the server's own names are taken as Host", async () => {
  const { status } = await start({ allowedHosts: ["search.internal", "*.apps.example", "box:81"] });
  for (const host of ["localhost:1", "[::1]", "SEARCH.internal:80", "a.apps.example", "box:81"]) {
    expect(await status("/health", { host })).toBe(200);
  }
  for (const host of [
    "evil.example",
    "localhost.evil.example",
    "evil@localhost",
    "xapps.example",
    "box:82",
  ]) {
    expect(await status("/health", { host })).toBe(403);
    expect(await status("/mcp", { host, ...json }, rpc("ping"))).toBe(403);
    expect(await status("/solve/x", { host })).toBe(403);
  }
});

test("web pages are refused, whatever gives them away", async () => {
  const { status, server } = await start({ allowedHosts: ["box"] });
  for (const headers of [
    { origin: "https://evil.example" },
    { origin: "null" },
    { origin: "http://localhost:1" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
    { referer: "https://evil.example/page" },
    { host: "box", "user-agent": "Mozilla/5.0" },
  ]) {
    expect(await status("/search?q=a", headers)).toBe(403);
    expect(await status("/mcp", { ...headers, ...json }, rpc("ping"))).toBe(403);
  }
  expect(await status("/search?q=a", { "sec-fetch-site": "none" })).toBe(200);
  expect(await status("/mcp", { origin: `http://localhost:${server.port}`, ...json }, rpc("ping"))).toBe(200);
});

test("an oversized or broken body is refused, and the server goes on", async () => {
  const { status, get } = await start();
  const big = rpc("ping", { padding: "x".repeat(5_000_000) });
  expect(await status("/mcp", json, big)).toBe(413);
  expect(await status("/search", { "transfer-encoding": "chunked" }, big)).toBe(413);
  expect(await get("/mcp", json, "{")).toMatchObject({ error: { code: -32_700 } });
  expect(await status("/mcp", json, "[1]")).toBe(400);
  expect(await status("/mcp")).toBe(405);
  expect(await status("//nothing")).toBe(404);
  expect(await status("/healthz")).toBe(200);
});

test("it will not listen beyond loopback without a token, or on a port that is taken", async () => {
  expect((await failure(start({ host: "0.0.0.0" }))).message).toContain("needs a token");
  expect((await failure(start({ token: " " }))).message).toContain("not blank");
  const { port } = (await start()).server;
  expect((await failure(start({ port }))).message).toContain(`port ${port} is already in use`);
});

test("a bare POST needs no Accept header and no session", async () => {
  const { get } = await start({ tools: ["web-search"] });
  const params = {
    protocolVersion: "2024-11-05",
    capabilities: {},
    clientInfo: { name: "curl", version: "1" },
  };
  for (const headers of [{}, { accept: "*/*", ...json }]) {
    expect((await get("/mcp", headers, rpc("initialize", params))).result.serverInfo.name).toBe("Web_search");
  }
  const called = await get(
    "/mcp",
    json,
    rpc("tools/call", { name: "Web_search", arguments: { state: "raft" } }),
  );
  expect(called.result.structuredContent.result).toHaveLength(10);
});

test.each(SDKS)("a %s call whose arguments are null has none", async (sdk) => {
  const { call } = await connect(sdk, (await start()).server);
  expect(await call("health", null as never)).toMatchObject({ status: "ok" });
  expect(await call("search", null as never)).toMatchObject({ status: "error", code: "invalid_input" });
});

test.each(SDKS)("a %s client gets progress, and cancels its own call alone", async (sdk) => {
  const { server, held } = await start();
  const [first, second] = [await connect(sdk, server), await connect(sdk, server)];
  const controller = new AbortController();
  const onprogress = vi.fn();
  const cancelled = failure(first.call("search", { query: "hold 1" }, { signal: controller.signal }));
  await expect.poll(() => held.length, patiently).toBe(1);
  const kept = second.call("search", { query: "hold 2" }, { onprogress });
  await expect.poll(() => onprogress.mock.calls.length, patiently).toBe(1);
  controller.abort();
  await cancelled;
  await expect.poll(() => held.map(({ signal }) => signal.aborted), patiently).toEqual([true, false]);
  held[1]?.release();
  expect(await kept).toMatchObject({ query: "hold 2", status: "ok" });
});

test("a cancelled call that takes no stream gets an error response", async () => {
  const { get, status, held } = await start();
  const headers = { ...json, "mcp-session-id": "mine" };
  const reply = get("/mcp", headers, rpc("tools/call", { name: "search", arguments: { query: "hold" } }));
  await vi.waitUntil(() => held[0], patiently);
  const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };
  expect(await status("/mcp", headers, JSON.stringify(cancel))).toBe(202);
  expect(await reply).toMatchObject({ id: 1, error: { message: expect.stringContaining("cancelled") } });
});

test("a session that was ended is gone", async () => {
  const { server, status } = await start();
  const session = { "mcp-session-id": "one" };
  expect((await fetch(`${server.url}/mcp`, { method: "DELETE", headers: session })).status).toBe(200);
  expect(await status("/mcp", { ...session, ...json }, rpc("ping"))).toBe(404);
});

test.each([
  ["/search?q=hold", undefined],
  ["/mcp", rpc("tools/call", { name: "search", arguments: { query: "hold" } })],
])("a dropped request to %s aborts its call", async (path, body) => {
  const { server, held } = await start();
  const sent = request(server.url + path, { method: "POST", headers: json }).on("error", () => {});
  sent.end(body);
  await expect.poll(() => held.length, patiently).toBe(1);
  sent.destroy();
  await expect.poll(() => held[0]?.signal.aborted, patiently).toBe(true);
});

test("ten times the queue limit is refused while the first calls still wait", async () => {
  const { server, status, get } = await start({ maxQueue: 4 });
  const statuses: unknown[] = [];
  for (let n = 0; n < 40; n++)
    status(`/search?q=hold+${n}`).then(
      (code) => statuses.push(code),
      () => {},
    );
  await expect.poll(() => statuses, patiently).toEqual(Array(36).fill(429));
  const refused = await (await connect("v2", server)).call("search", { query: "raft" });
  expect(refused).toMatchObject({ status: "error", code: "rate_limited", retry_after_seconds: 5 });
  expect(await get("/health")).toMatchObject({ status: "ok" });
});

test("a host that never answers fills only its own share of the queue", async () => {
  const dead = await site({ "*": () => {} });
  const live = await site({ "/": article() });
  const server = closing(
    await serveHttp(clientWith({ engines: [ENGINE] }), { port: 0, drainMs: 0, maxQueue: 8 }),
  );
  const status = async (path: string) => (await fetch(server.url + path)).status;
  const refused: number[] = [];
  for (let n = 0; n < 12; n++)
    status(`/fetch?url=${dead.url}/${n}`).then(
      (code) => refused.push(code),
      () => {},
    );
  await expect.poll(() => refused, patiently).toEqual(Array(4).fill(429));
  expect(await Promise.all([status(`/fetch?url=${live.url}`), status("/search?q=raft")])).toEqual([200, 200]);
});

test("close lets a running call finish, and takes no more", async () => {
  const { server, held, get } = await start({ drainMs: 60_000 });
  const running = get("/search?q=hold");
  await expect.poll(() => held.length, patiently).toBe(1);
  const closed = server.close();
  await expect(fetch(`${server.url}/healthz`)).rejects.toThrow();
  held[0]?.release();
  expect(await running).toMatchObject({ status: "ok" });
  await closed;
});

test("localvily's and SearXNG's paths", async () => {
  const { get, status } = await start({ tools: ["web-search"], prefix: "x_" });
  expect(await get("/search?q=a+b&k=2")).toMatchObject({
    status: "ok",
    query: "a b",
    count: 2,
    warnings: [],
  });
  expect(await get("/search", json, '{"query":"a","k":1}')).toMatchObject({ count: 1 });
  expect(await get("/resume/old", json, "{}")).toMatchObject({ status: "error", code: "token_expired" });
  expect(await status("/search")).toBe(400);
  expect(await status("//search?q=a&format=json")).toBe(200);
  const odd = { toString: 1, valueOf: 1 };
  const oddQuery = { q: "a", format: "json", pageno: odd, language: odd, safesearch: odd };
  expect(await status("/search", json, JSON.stringify(oddQuery))).toBe(200);
  expect(await status("/resume", json, JSON.stringify({ resume_token: odd }))).toBe(400);
  const page = await get(
    "/search?q=a&format=json&pageno=2&language=en-US&safesearch=1&time_range=&categories=",
  );
  expect(page.results[0]).toMatchObject({ url: "https://example.com/10", title: "a", content: "a" });
  expect(page).toMatchObject({ answers: [], infoboxes: [], suggestions: [], unresponsive_engines: [] });
  expect((await get("/", {}, "q=a&format=json&language=all")).results).toHaveLength(10);
});

import { spawn, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { startMockEngine } from "searchwright/testing";
import { expect, test } from "vitest";
import { isRunning } from "../../src/core/util/platform.js";
import { CLI, type CliOptions, cliEnv, mockFlags, runCli, startCli, tempFile } from "../support/cli.js";
import { reservePort } from "../support/ports.js";
import { hasRedis, startRedis } from "../support/redis.js";
import { closing, serve, tempDir } from "../support/resources.js";

const patiently = { timeout: 60_000 };
const initialize = {
  protocolVersion: "2024-11-05",
  capabilities: {},
  clientInfo: { name: "test", version: "1" },
};
const line = (id: number, method: string, params?: object) =>
  `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`;

async function startServe(args: string[] = [], options?: CliOptions) {
  const mock = closing(await startMockEngine());
  const cli = startCli(["serve", "--port", `${await reservePort()}`, ...mockFlags(mock), ...args], options);
  const [, url = "", port = ""] = await cli.until(/(http:\/\/127\.0\.0\.1:(\d+))\/mcp/);
  return { ...cli, mock, url, port };
}

/** Whether a process that was started with `word` among its arguments is running. */
const runsWith = (word: string) => spawnSync("ps", ["axww"], { encoding: "utf8" }).stdout?.includes(word);

test("mcp writes only protocol, starts a browser only for a call, and ends with stdin", async () => {
  const mock = closing(await startMockEngine());
  const stateDir = tempDir();
  const env = { SEARCHWRIGHT_STATE_DIR: stateDir };
  const { child, until, done } = startCli(["mcp", ...mockFlags(mock)], { env, cwd: tempDir() });
  child.stdin.write(`${line(1, "initialize", initialize)}not json\n${line(2, "tools/list")}`);
  await until(/search_and_fetch/);
  expect(readdirSync(stateDir)).toEqual([]);
  child.stdin.write(line(3, "tools/call", { name: "search", arguments: { query: "raft" } }));
  await until(/"id":3/);
  child.stdin.end();
  const { code, stdout } = await done;
  expect(code).toBe(0);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((text) => JSON.parse(text).id),
  ).toEqual([1, 2, 3]);
  await expect.poll(() => runsWith(stateDir), patiently).toBeFalsy();
});

test("mcp takes null for a call's arguments", async () => {
  const { child, until } = startCli(["mcp"]);
  child.stdin.write(line(1, "initialize", initialize));
  child.stdin.write(line(2, "tools/call", { name: "health", arguments: null }));
  const [reply] = await until(/^.*"id":2.*\n/m);
  expect(JSON.parse(JSON.parse(reply).result.content[0].text)).toMatchObject({ status: "ok" });
});

test("mcp ends when its parent dies, although its stdin stays open", async () => {
  const script = `console.log(require("child_process").spawn(process.execPath, process.argv.slice(1), { stdio: [3, 1, 2] }).pid)`;
  const parent = spawn(process.execPath, ["-e", script, CLI, "mcp"], {
    env: cliEnv(),
    stdio: ["ignore", "pipe", "ignore", "pipe"],
  });
  let output = "";
  parent.stdout?.on("data", (text) => (output += text));
  (parent.stdio[3] as NodeJS.WritableStream).write(line(1, "initialize", initialize));
  await expect.poll(() => output, patiently).toContain("serverInfo");
  parent.kill("SIGKILL");
  await expect
    .poll(() => parent.stdout?.readableEnded || !isRunning(Number.parseInt(output, 10)), patiently)
    .toBe(true);
});

test.each([
  [["--config", '{ "engines": [{ "name": "bing", "baseUrl": 3 }] }'], /baseUrl/],
  [["--allow-private", "10.0.0.0/99"], /10\.0\.0\.0\/99/],
  [["--tools", "serch"], /Did you mean "search"/],
])("mcp %j fails at the start", async ([flag = "", value = ""], message) => {
  const result = await runCli(["mcp", flag, flag === "--config" ? tempFile("config.json", value) : value]);
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
});

test("the command asks a running server, with plsearch's output and exit codes", async () => {
  const env = { MCP_BEARER_TOKEN: "secret" };
  const { mock, port, child, done } = await startServe([], { env });
  const ask = (...args: string[]) => runCli(["raft", "--port", port, ...args], { env });
  const found = await ask("--limit", "2", "--host", "0.0.0.0");
  expect(found.json).toMatchObject(
    mock
      .resultsFor("raft")
      .slice(0, 2)
      .map(({ url }) => ({ type: "web_search_result", url })),
  );
  expect(found.code).toBe(0);
  expect((await ask("--read", "--limit", "1")).json).toMatchObject([
    { text: expect.stringMatching(/raft/i) },
  ]);
  expect(await runCli(["raft", "--port", port])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("token"),
  });
  mock.setMode("bing", "blocked");
  expect(await ask("--engine", "bing")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("blocked"),
  });
  mock.setMode("google", "challenge");
  const waiting = startCli(["paxos", "--port", port, "--engine", "google", "--wait"], { env });
  await waiting.until(new RegExp(`:${port}/solve/`));
  mock.solve("google");
  expect((await waiting.done).code).toBe(0);
  child.kill();
  await done;
  expect(await ask()).toMatchObject({ code: 1, stderr: expect.stringContaining("searchwright serve") });
});

test("the command reaches a server on a port that fetch refuses", async ({ skip }) => {
  const mock = closing(await startMockEngine());
  const server = startCli(["serve", "--port", "10080", "--driver", "http", ...mockFlags(mock)]);
  skip((await server.until(/listening|in use/))[0] === "in use", "port 10080 is taken");
  expect((await runCli(["raft", "--port", "10080", "--engine", "bing"])).code).toBe(0);
});

test.runIf(hasRedis())("servers on one Redis share a cache, and outlast its outage", async () => {
  const [mock, redis] = [closing(await startMockEngine()), closing(await startRedis())];
  const flags = ["--driver", "http", "--engines", "bing", "--redis-url", redis.url];
  const start = async () => {
    const cli = startCli(["serve", "--port", "0", ...flags, ...mockFlags(mock, { pacing: { minGapMs: 1 } })]);
    const [origin] = await cli.until(/http:\/\/127\.0\.0\.1:\d+(?=\/mcp)/);
    return async (query: string) => (await fetch(`${origin}/search?q=${query}`)).json();
  };
  const [first, second] = await Promise.all([start(), start()]);
  expect(await first("raft")).toMatchObject({ status: "ok" });
  expect(await second("raft")).toMatchObject({ cached: true });
  await redis.close();
  expect(await first("paxos")).toMatchObject({ code: "store_unavailable" });
  await redis.start();
  await expect.poll(() => first("paxos"), patiently).toMatchObject({ status: "ok" });
});

test("serve drains on SIGTERM, and logs JSON with no secrets", async () => {
  const token = "the-bearer-token";
  const { mock, url, child, done } = await startServe([
    "--dotenv",
    tempFile(".env", `export MCP_BEARER_TOKEN="${token}"`),
  ]);
  mock.setMode("bing", "challenge");
  const paused = await (await fetch(`${url}/t/${token}/search?q=raft&engine=bing`)).json();
  await fetch(paused.solve_url, { headers: { origin: "https://evil.example" } });
  await fetch(`${url}/search?q=raft&token=${token}x`);
  mock.setMode("google", "slow");
  const running = fetch(`${url}/search?q=raft&engine=google&token=${token}`);
  await expect.poll(() => mock.searches("google").length, patiently).toBe(1);
  child.kill("SIGTERM");
  expect(await (await running).json()).toMatchObject({ status: "ok" });
  const { code, stdout, stderr } = await done;
  expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
  const messages = stderr
    .trim()
    .split("\n")
    .map((text) => JSON.parse(text).message);
  expect(messages).toEqual(
    expect.arrayContaining(["listening", "call", "request refused", "draining", "stopped"]),
  );
  for (const secret of [token, paused.resume_token, paused.solve_url.split("/").pop()]) {
    expect(stderr).not.toContain(secret);
  }
});

test("a log file is rotated", async () => {
  const file = join(tempDir(), "server.log");
  writeFileSync(file, "x".repeat(5 * 1024 * 1024 - 10));
  const { url, child, done } = await startServe(["--log-file", file]);
  await expect.poll(() => existsSync(`${file}.1`), patiently).toBe(true);
  await fetch(`${url}/health`);
  child.kill();
  await done;
  expect(readFileSync(file, "utf8")).toMatch(/^\{.*"tool":"health"/);
});

test("with a full disk health says so, and searches and the log come back with the room", async ({
  skip,
}) => {
  skip(Boolean(spawnSync("prlimit", ["--version"]).error), "It needs prlimit.");
  const file = join(tempDir(), "server.log");
  const mock = closing(await startMockEngine());
  const flags = mockFlags(mock, { drivers: ["http"], pacing: { minGapMs: 0 } });
  const { child, until, done } = startCli(["serve", "--port", "0", ...flags, "--log-file", file]);
  const [, url] = await until(/(http:\/\/127\.0\.0\.1:\d+)\/mcp/);
  const get = async (path: string) => (await fetch(url + path)).json();
  // A limit on the size of the server's files fails its writes as a full disk does, the last one part of the way.
  const limitFiles = (bytes: string) => spawnSync("prlimit", [`--pid=${child.pid}`, `--fsize=${bytes}:`]);
  limitFiles("20");
  expect(await get("/search?q=raft&engine=bing")).toMatchObject({ code: "store_unavailable" });
  expect(await get("/health")).toMatchObject({
    healthy: false,
    store_error: expect.stringContaining("cannot be used"),
    engines: expect.not.arrayContaining([expect.objectContaining({ state: "ready" })]),
  });
  await until(/Cannot write the log/);
  limitFiles("unlimited");
  expect(await get("/search?q=raft&engine=bing")).toMatchObject({ status: "ok" });
  expect(await get("/health")).toMatchObject({ healthy: true });
  child.kill();
  await done;
  const entries = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((text) => JSON.parse(text));
  expect(entries[0]).toMatchObject({ level: "warn", message: "log lines lost" });
  expect(entries).toContainEqual(expect.objectContaining({ tool: "search", outcome: "ok" }));
});

test("serve takes the longest query by GET, and refuses a longer URL in JSON", async () => {
  const { url } = await startServe();
  const longest = await fetch(`${url}/version?q=${"界".repeat(2000)}`);
  expect(await longest.json()).toHaveProperty("version");
  const tooLong = await fetch(`${url}/search?q=${"界".repeat(8000)}`);
  expect([tooLong.status, await tooLong.json()]).toMatchObject([431, { code: "too_large" }]);
});

test("serve names the port that is taken, also when plsearch's variable set it", async () => {
  const { port } = await serve(() => {});
  const result = await runCli(["serve"], { env: { PLSEARCH_PORT: String(port) } });
  expect(result).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`port ${port} is already in use`),
  });
});

test("LangChain's own SearXNG tool searches through serve", async ({ skip }) => {
  // Its package cannot be a dev dependency: its required peers conflict with ours. The tool needs none of them.
  const cwd = tempDir();
  const packed = spawnSync("npm pack --silent --prefer-offline @langchain/community@1.1.29", {
    cwd,
    shell: true,
    timeout: 60_000,
  });
  if (packed.status !== 0) skip("npm could not get @langchain/community");
  spawnSync("tar", ["xzf", String(packed.stdout).trim()], { cwd });
  symlinkSync(resolve("node_modules"), join(cwd, "node_modules"), "junction");
  const { SearxngSearch } = await import(
    pathToFileURL(join(cwd, "package/dist/tools/searxng_search.js")).href
  );
  const { mock, url } = await startServe(["--token", "secret"]);
  // The tool gives up after 5 s, which a first search on a busy machine may take.
  await fetch(`${url}/search?q=raft&token=secret`);
  const found = await new SearxngSearch({ apiBase: `${url}/t/secret` }).invoke("raft");
  const expected = mock.resultsFor("raft").map(({ title, url: link, snippet }) => ({ title, link, snippet }));
  expect(JSON.parse(`[${found}]`)).toEqual(expected.slice(0, 10));
});

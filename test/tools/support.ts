import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as V2Stdio } from "@modelcontextprotocol/client/stdio";
import { Client as V1Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as V1Stdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as V1Http } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type ApiEngine, SearchClient, type SearchClientOptions } from "searchwright";
import { type MockEngine, startMockEngine } from "searchwright/testing";
import { afterEach, beforeAll } from "vitest";
import { CLI, cliEnv } from "../support/cli.js";
import { closing, LOOPBACK, removeDir, tempDir } from "../support/resources.js";

/** A mock engine and a client with a real browser, shared by the tests of one file. */
export function useWeb(options: SearchClientOptions = {}) {
  const web = {} as { mock: MockEngine; client: SearchClient };
  beforeAll(async () => {
    const stateDir = mkdtempSync(join(tmpdir(), "searchwright-test-"));
    web.mock = await startMockEngine();
    web.client = new SearchClient({
      ...web.mock.clientOptions,
      stateDir,
      pacing: false,
      cache: false,
      ...options,
    });
    return async () => {
      await web.client.close();
      await web.mock.close();
      await removeDir(stateDir);
    };
  });
  afterEach(() => web.mock.reset());
  return web;
}

/** A client that needs no browser. Its engine echoes the query, but holds one that starts with "hold". */
export function echoClient(search?: ApiEngine["search"], extra: SearchClientOptions = {}) {
  const held: { signal: AbortSignal; release(): void }[] = [];
  const echo: ApiEngine["search"] = async (query, { signal, limit }) => {
    if (query.startsWith("hold")) await new Promise<void>((release) => held.push({ signal, release }));
    const row = (_: unknown, index: number) => ({
      title: query,
      url: `https://example.com/${index}`,
      snippet: query,
    });
    return { results: Array.from({ length: limit }, row) };
  };
  const engines = [{ name: "echo", search: search ?? echo }];
  const options = { engines, network: LOOPBACK, stateDir: tempDir(), pacing: false, cache: false } as const;
  return { client: closing(new SearchClient({ ...options, ...extra })), held };
}

/** The official clients: v1, v2 as it comes, and v2 speaking the 2026 protocol. */
export const SDKS = ["v1", "v2", "v2 (2026)"] as const;

type Target = { url: string; token?: string } | { args: string[]; env?: Record<string, string | undefined> };
type CallOptions = { signal?: AbortSignal; onprogress?: (progress: { message?: string }) => void };
type CallResult = { content: { text: string }[]; isError?: boolean; structuredContent?: unknown };

/** Connects an official client to a server's URL, or to `searchwright mcp` with these arguments. */
export async function connect(sdk: (typeof SDKS)[number], target: Target) {
  const info = { name: "test", version: "1" };
  const [Http, Stdio] = sdk === "v1" ? [V1Http, V1Stdio] : [v2.StreamableHTTPClientTransport, V2Stdio];
  const transport =
    "url" in target
      ? new Http(new URL(`${target.url}/mcp`), {
          requestInit: { headers: target.token ? { authorization: `Bearer ${target.token}` } : {} },
        })
      : new Stdio({
          command: process.execPath,
          args: [CLI, "mcp", ...target.args],
          env: cliEnv(target.env) as Record<string, string>,
          cwd: tempDir(),
          stderr: "ignore",
        });
  const client =
    sdk === "v1"
      ? new V1Client(info)
      : new v2.Client(info, sdk === "v2" ? {} : { versionNegotiation: { mode: "auto" } });
  await closing(client).connect(transport as never);
  return callerOf(client);
}

/** One way to call tools, for both SDKs. */
export function callerOf(client: V1Client | v2.Client) {
  const raw = (name: string, args?: Record<string, unknown>, options?: CallOptions) =>
    (client instanceof V1Client
      ? client.callTool({ name, arguments: args }, undefined, { timeout: 300_000, ...options })
      : client.callTool({ name, arguments: args }, { timeout: 300_000, ...options })) as Promise<CallResult>;
  const call = async (...args: Parameters<typeof raw>) =>
    JSON.parse((await raw(...args)).content[0]?.text ?? "");
  return { client, raw, call };
}

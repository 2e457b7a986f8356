import { execFileSync } from "node:child_process";
import { Client as V2Client } from "@modelcontextprotocol/client";
import { Client as V1Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport as V1Memory } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer as V1Server } from "@modelcontextprotocol/sdk/server/mcp.js";
import { InMemoryTransport as V2Memory, McpServer as V2Server } from "@modelcontextprotocol/server";
import { registerTools, type ToolOptions } from "searchwright/mcp";
import { describe, expect, test, vi } from "vitest";
import { closing } from "../support/resources.js";
import { callerOf, echoClient } from "../tools/support.js";

const info = { name: "test", version: "1" };

describe.each([
  ["v1", V1Server, V1Client, V1Memory],
  ["v2", V2Server, V2Client, V2Memory],
] as const)("on a user's own %s server", (_, Server, Client, Memory) => {
  async function mount(options?: ToolOptions, addOwn = (_server: V2Server) => {}) {
    const { client: web, held } = echoClient();
    const [server, client] = [new Server(info), closing(new Client(info))];
    addOwn(server as V2Server);
    registerTools(server, web, options);
    const [near, far] = Memory.createLinkedPair();
    await Promise.all([server.connect(far as never), client.connect(near as never)]);
    return { ...callerOf(client), held };
  }

  test("the five tools list small, flat, typed and read-only", async () => {
    const { tools } = await (await mount()).client.listTools();
    expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThanOrEqual(6000);
    expect(JSON.stringify(tools)).not.toMatch(/"(pattern|maxLength|exclusiveM\w+|anyOf|\$ref)"|"format":"/);
    expect(tools.map(({ annotations }) => annotations?.readOnlyHint)).toEqual(Array(5).fill(true));
    expect(tools[0]?.inputSchema).toMatchObject({
      type: "object",
      required: ["query"],
      properties: { query: { type: "string" }, k: { type: "integer" } },
    });
  });

  test("they stand beside the user's tools, under a prefix", async () => {
    const own = (server: V2Server) => void server.registerTool("search", {}, () => ({ content: [] }));
    const { client, call } = await mount({ prefix: "web_", tools: ["search", "resume"] }, own);
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(["search", "web_search", "web_resume"]);
    expect(tools[1]?.description).toContain("web_resume");
    expect(await call("web_search", { query: "raft", k: "2", engine: null })).toMatchObject({ count: 2 });
  });

  test("bad arguments are a result, and set isError only if that is asked for", async () => {
    const result = await (await mount()).raw("search", { query: [], k: {} });
    expect(result.isError).toBeUndefined();
    expect(JSON.parse(result.content[0]?.text ?? "")).toMatchObject({ status: "error" });
    expect(await (await mount({ isError: true })).raw("search")).toMatchObject({ isError: true });
  });

  test("Web_search has structured content, and its failures set isError", async () => {
    const { raw } = await mount({ tools: ["web-search"] });
    const { structuredContent } = await raw("Web_search", { state: "raft", limit: 1 });
    expect(structuredContent).toMatchObject({ result: [{ type: "web_search_result", page_age: "" }] });
    expect(await raw("Web_search", { state: " " })).toMatchObject({ isError: true });
  });

  test("progress is reported, and cancelling stops the search", async () => {
    const { call, held } = await mount();
    const onprogress = vi.fn();
    await call("search", { query: "raft" }, { onprogress });
    expect(onprogress).toHaveBeenCalledWith({ progress: 2, message: "echo: ok" });
    const controller = new AbortController();
    const cancelled = call("search", { query: "hold" }, { signal: controller.signal });
    await expect.poll(() => held.length).toBe(1);
    controller.abort();
    await expect(cancelled).rejects.toThrow();
    await expect.poll(() => held[0]?.signal.aborted).toBe(true);
  });
});

test("the main, mcp and ai entries load no SDK or framework", () => {
  const script = `for (const entry of ["", "/mcp", "/ai"]) require("searchwright" + entry);
    console.log(Object.keys(require.cache).join("\\n"))`;
  const loaded = execFileSync(process.execPath, ["-e", script], { encoding: "utf8" });
  expect(loaded).toContain("mcp.cjs");
  expect(loaded).not.toMatch(/modelcontextprotocol|langchain|ai-sdk/);
});

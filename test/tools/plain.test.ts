import { createTools as createAiTools } from "searchwright/ai";
import { serveHttp } from "searchwright/server";
import { createTools } from "searchwright/tools";
import { describe, expect, test, vi } from "vitest";
import { runCli } from "../support/cli.js";
import { closing, failure, serve } from "../support/resources.js";
import { connect, echoClient } from "./support.js";

describe("searchwright/tools", () => {
  test("gives the five tools with JSON Schema, and objects as results", async () => {
    const tools = createTools(echoClient().client);
    expect(tools.map(({ name }) => name)).toEqual([
      "search",
      "fetch",
      "search_and_fetch",
      "resume",
      "health",
    ]);
    const [search] = tools;
    expect(search.inputSchema).toMatchObject({
      type: "object",
      required: ["query"],
      properties: { k: { type: "integer" } },
    });
    for (const input of [{ query: "raft", k: 2 }, '{"query":"raft","k":2}']) {
      expect(await search.execute(input)).toMatchObject({ status: "ok", count: 2 });
    }
    expect(await search.execute("not JSON")).toMatchObject({ status: "error", code: "invalid_input" });
  });

  test("wraps a list and a failure in prose, and rejects on an abort", async () => {
    const [tool] = createTools(echoClient().client, { tools: ["web-search"] });
    expect(await tool.execute({ state: "raft", limit: 1 })).toMatchObject({ results: [{ title: "raft" }] });
    expect(await tool.execute({})).toEqual({
      status: "error",
      code: "invalid_input",
      error: expect.stringContaining("state"),
    });
    const signal = AbortSignal.abort("stop");
    expect(await failure(tool.execute({ state: "raft" }, { signal }))).toBe("stop");
  });
});

describe("fixed options", () => {
  const fixed = {
    includeDomains: ["example.com"],
    region: "DE",
    safeSearch: "strict",
    maxResults: 2,
  } as const;
  const reached = { includeDomains: ["example.com"], region: "DE", safeSearch: "strict", limit: 2 };
  const engine = () =>
    vi.fn(async () => ({ results: [{ title: "raft", url: "https://example.com/", snippet: "" }] }));

  test("are not shown to the model, and cannot be overridden under any spelling", async () => {
    const search = engine();
    const { client } = echoClient(search);
    const [tool] = createTools(client, { fixed });
    for (const name of ["include_domains", "region", "safe_search", "k"]) {
      expect(tool.inputSchema.properties).not.toHaveProperty(name);
    }
    const sent = {
      query: "raft",
      includeDomains: ["other.org"],
      region: "US",
      safe_search: "off",
      max_results: 9,
      language: "fr",
    };
    const result = await tool.execute(sent);
    expect(search).toHaveBeenLastCalledWith("raft", expect.objectContaining({ ...reached, language: "fr" }));
    expect(result.warnings).toHaveLength(4);
    await createAiTools(client, { fixed, tools: ["web-search"] }).Web_search.execute({
      state: "paxos",
      limit: 9,
    });
    expect(search).toHaveBeenLastCalledWith("paxos", expect.objectContaining(reached));
  });

  test("hold on every route of a server", async () => {
    const search = engine();
    const { url } = closing(await serveHttp(echoClient(search).client, { port: 0, drainMs: 0, fixed }));
    await (await connect("v2", { url })).call("search", { query: "raft", region: "US" });
    await fetch(`${url}/search?q=raft&region=US&k=9`);
    await fetch(`${url}/search?format=json&q=raft&language=en-US&safesearch=1`);
    await fetch(`${url}/tavily/search`, {
      method: "POST",
      body: '{"query":"raft","country":"france","max_results":9}',
    });
    expect(search.mock.calls).toEqual(Array(4).fill(["raft", expect.objectContaining(reached)]));
  });

  test("set the token budget of a fetch, from the command line too", async () => {
    const { url } = await serve((_, response) =>
      response.setHeader("content-type", "text/plain").end("Some words.\n\n".repeat(500)),
    );
    const args = [
      "--fixed",
      '{"maxTokens":50,"driver":"http"}',
      "--allow-private",
      "127.0.0.1",
      "--allow-hosts",
      "127.0.0.1",
    ];
    const { client, call } = await connect("v2", { args });
    const { tools } = await client.listTools();
    expect(JSON.stringify(tools)).not.toMatch(/"max_tokens"|"driver"/);
    const page = await call("fetch", { url, max_tokens: 5000 });
    expect(page).toMatchObject({ driver: "http", next_cursor: expect.any(String) });
    expect(page.length).toBeLessThan(300);
  });

  test("are checked under the name of their flag", async () => {
    const { stderr } = await runCli(["mcp", "--allow-hosts", "127.0.0.1", "--fixed", '{"regoin":"DE"}']);
    expect(stderr).toContain('--fixed: unknown option "regoin". Did you mean "region"?');
  });

  test("are checked when the tools are made", () => {
    const { client } = echoClient();
    expect(() => createTools(client, { fixed: { region: "Germany" } })).toThrow(
      "fixed.region must be an ISO 3166 code",
    );
    expect(() => createTools(client, { fixed: { maxToken: 5 } as never })).toThrow(
      'Did you mean "maxTokens"',
    );
  });
});

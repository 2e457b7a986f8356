import { type ApiEngine, type SearchClientOptions, SearchwrightError } from "searchwright";
import { serveHttp } from "searchwright/server";
import { expect, test, vi } from "vitest";
import { closing } from "../support/resources.js";
import { echoClient } from "../tools/support.js";

const row = { title: "raft", url: "https://example.com/", snippet: "raft" };
const found: ApiEngine["search"] = async () => ({ results: [row] });

async function start(search = found, options?: SearchClientOptions) {
  const { url } = closing(await serveHttp(echoClient(search, options).client, { port: 0, drainMs: 0 }));
  return async (parameters: string) => {
    const response = await fetch(`${url}/search?format=json&${parameters}`);
    return { ...(await response.json()), http: response.status };
  };
}

test("a snippet is not clipped to a model's budget", async () => {
  const snippet = "raft ".repeat(300).trim();
  const get = await start(async () => ({ results: [{ ...row, snippet }] }));
  expect((await get("q=raft")).results).toMatchObject([{ content: snippet, engines: ["echo"], score: 1 }]);
});

test("filters reach the engine, and bad ones get status 400", async () => {
  const search = vi.fn(found);
  const get = await start(search);
  await get("q=raft&language=de-AT&safesearch=2&time_range=week");
  const filters = { language: "de", region: "AT", safeSearch: "strict", freshness: "week" };
  expect(search).toHaveBeenCalledWith("raft", expect.objectContaining(filters));
  for (const bad of ["q=raft&pageno=11", "q=raft&pageno=x", "q=raft&time_range=soon", "q="]) {
    expect(await get(bad)).toMatchObject({ http: 400, code: "invalid_input" });
  }
});

test.each([
  ["categories=general&engines=echo", undefined],
  ["categories=general,images", '"images" in categories'],
  ["engines=bing+images,youtube", '"bing images" in engines'],
])("%s warns of %s", async (parameters, named) => {
  const { warnings } = await (await start())(`q=raft&${parameters}`);
  const warning = { code: "unsupported_option", message: expect.stringContaining(named ?? "") };
  expect(warnings).toEqual(named ? [warning] : []);
});

test("a fallback engine answers when the preferred one has no slot within 10 s", async () => {
  const engines = [
    { name: "first", search: found },
    { name: "fallback", search: found, fallbackOnly: true },
  ];
  const get = await start(found, { engines, pacing: { minGapMs: 15_000 } });
  expect((await get("q=raft")).results[0].engine).toBe("first");
  expect((await get("q=raft+log")).results[0].engine).toBe("fallback");
});

test("a search that needs more time gets it, and any other failure is not repeated", async () => {
  const search = vi.fn(found).mockRejectedValueOnce(new SearchwrightError("timeout", "Slow."));
  const get = await start(search);
  expect(await get("q=raft")).toMatchObject({ http: 200, number_of_results: 1 });
  search.mockClear().mockRejectedValue(new Error("broken"));
  const failed = await get("q=paxos");
  expect(failed).toMatchObject({ http: 503, code: "engine_error", query: "paxos" });
  expect(failed).not.toHaveProperty("results");
  expect(search).toHaveBeenCalledOnce();
});

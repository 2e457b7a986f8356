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

async function startWithCategories() {
  const asked = [];
  const media = {
    imageUrl: "https://example.com/a.png",
    thumbnailUrl: "https://example.com/s.png",
    width: 8,
    height: 6,
  };
  const engine = (name: string, categories: ApiEngine["categories"]): ApiEngine => ({
    name,
    categories,
    async search(_, { category = "web", includeDomains }) {
      asked.push([name, category, includeDomains].join(" ").trim());
      const url = includeDomains ? `https://www.${includeDomains[0]}/watch?v=abc_1` : row.url;
      return { results: [{ ...row, url, ...(category === "web" ? {} : media) }], related: ["paxos"] };
    },
  });
  const all = ["web", "news", "images", "videos"] as const;
  const engines = [engine("google", ["web", "news"]), engine("duckduckgo", all), engine("bing", all)];
  return { asked, get: await start(found, { engines }) };
}

test.each([
  ["LibreChat", "categories=general&language=all&pageno=1&engines=google,bing,duckduckgo", "google web"],
  ["LibreChat", "categories=images&engines=google,bing,duckduckgo", "duckduckgo images"],
  ["LibreChat", "categories=news&engines=google,bing,duckduckgo", "google news"],
  ["Vane", "engines=bing+images,google+images", "bing images"],
  ["Vane", "engines=bing+news&language=en", "bing news"],
  ["Vane", "engines=youtube", "duckduckgo videos youtube.com"],
  ["Vane", "engines=reddit", "google web reddit.com"],
])("%s's %s asks %s", async (_, parameters, expected) => {
  const { get, asked } = await startWithCategories();
  expect(await get(`q=raft&${parameters}`)).toMatchObject({
    http: 200,
    warnings: [],
    suggestions: ["paxos"],
  });
  expect(asked).toEqual([expected]);
});

test("pictures and videos have the fields that clients show", async () => {
  const { get } = await startWithCategories();
  expect((await get("q=raft&categories=images")).results).toMatchObject([
    {
      category: "images",
      img_src: "https://example.com/a.png",
      thumbnail_src: "https://example.com/s.png",
      resolution: "8x6",
    },
  ]);
  expect((await get("q=raft&engines=youtube")).results).toMatchObject([
    { thumbnail: "https://example.com/s.png", iframe_src: "https://www.youtube-nocookie.com/embed/abc_1" },
  ]);
});

test.each([
  ["categories=general&engines=echo", undefined],
  ["categories=general,images", '"images" in categories'],
  ["categories=science", '"science" in categories'],
  ["engines=echo,google+scholar", '"google scholar" in engines'],
])("%s warns of %s", async (parameters, named) => {
  const { warnings } = await (await start())(`q=raft&${parameters}`);
  const warning = { code: "unsupported_option", message: expect.stringContaining(named ?? "") };
  expect(warnings).toEqual(named ? [warning] : []);
});

test("a category that no engine has is refused, not answered with web results", async () => {
  expect(await (await start())("q=raft&categories=images")).toMatchObject({
    http: 400,
    code: "invalid_input",
  });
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

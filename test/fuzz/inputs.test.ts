import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { SearchClient } from "searchwright";
import { serveHttp } from "searchwright/server";
import { expect, test } from "vitest";
import { clientOptionsOf } from "../../src/cli/parts.js";
import { resolveSettings } from "../../src/cli/settings/load.js";
import { readSecretsFile } from "../../src/cli/settings/secrets-file.js";
import { article, clientWith, site } from "../client/site.js";
import { closing, tempDir } from "../support/resources.js";
import { fuzz, mutated, TIMEOUT } from "./mutate.js";

const CONFIG = `{ // A comment
  "engines": ["bing", { "name": "tavily", "apiKey": "key", "pacing": { "burst": 3 } }],
  "drivers": [{ "name": "stealth", "profileDir": "./profile" }, { "name": "relay", "port": 15552 }],
  "captcha": { "name": "handOff" }, "pacing": { "minGapMs": 3000 },
  "network": { "allowPrivate": ["10.0.0.0/8", "*.corp.example:80"], "proxy": { "url": "http://proxy.example:3128" } },
  "server": { "port": 9000, "tools": ["search"], "fixed": { "region": "DE" } },
}`;
const DOTENV = `export SEARCHWRIGHT_ENGINES="bing,google" # Two\nset PLSEARCH_PORT=9000\n$env:SEARCHWRIGHT_PROXY='proxy.example:1'\nSEARCHWRIGHT_STATE_DIR=\${HOME:-~}/state\n`;

function inFile(name: string) {
  const file = join(tempDir(), name);
  return (text: string) => {
    writeFileSync(file, text);
    return file;
  };
}

test.each([
  ["config", CONFIG],
  ["dotenv", DOTENV],
])("the file of --%s", TIMEOUT, (flag, seed) => {
  const write = inFile("settings");
  return fuzz(mutated([seed]), 300, async (text) => {
    const settings = await resolveSettings(
      ["client", "address", "tools", "http"],
      { [flag]: write(text) },
      {},
    );
    await new SearchClient(clientOptionsOf(settings)).close();
  });
});

test("the secrets file", TIMEOUT, () => {
  const write = inFile("secrets");
  const seeds = [
    'PWD_example.com="a b" # c\nexport PWD_b.example=d\n',
    '{ "example.com": "a", /* b */ "b.example": "c" }',
  ];
  return fuzz(mutated(seeds), 300, (text) => readSecretsFile(write(text)));
});

/** A client that can reach one small site, and no other port. */
async function siteAndClient(pages = {}) {
  const { url, host } = await site({ "*": article('<a href="/1">One</a> <a href="/2">Two</a>'), ...pages });
  const engines = [
    {
      name: "echo",
      search: async () => ({ results: [{ title: "raft", url: `${url}/1`, snippet: "raft" }] }),
    },
  ];
  return {
    url,
    web: clientWith({
      engines,
      pacing: false,
      cache: false,
      network: { allowHosts: ["127.0.0.1"], allowPrivate: [host] },
    }),
  };
}

test("a crawl's state", TIMEOUT, async () => {
  const { url, web } = await siteAndClient();
  const write = inFile("state.jsonl");
  const seed = readFileSync("test/crawl/fixtures/state-v1.jsonl", "utf8");
  await fuzz(mutated([seed]), 30, async (text) => {
    for await (const row of web.crawl(`${url}/`, {
      stateFile: write(text.replaceAll("ORIGIN", url)),
      limit: 5,
    })) {
      expect(row.error?.code).not.toBe("internal_error");
    }
  });
});

test("robots.txt, sitemaps and llms.txt", TIMEOUT, async () => {
  const seeds = {
    "/robots.txt": "User-agent: *\nDisallow: /2$\nAllow: /*.html\nSitemap: /sitemap.xml\n",
    "/sitemap.xml": "<urlset><url><loc>ORIGIN/3</loc><lastmod>2025-03-01</lastmod></url></urlset>",
    "/llms.txt": "# Site\n\n- [Four](/4): a page\n",
  };
  let files = seeds;
  const serveFile = (response, { url: path }) =>
    response.setHeader("content-type", "text/plain").end(files[path].replaceAll("ORIGIN", url));
  const { url, web } = await siteAndClient(
    Object.fromEntries(Object.keys(seeds).map((path) => [path, serveFile])),
  );
  const inputs = fc.record(
    Object.fromEntries(Object.entries(seeds).map(([path, seed]) => [path, mutated([seed])])),
  );
  await fuzz(inputs, 30, (next) => {
    files = next;
    return web.map(`${url}/`, { limit: 5 });
  });
});

test("the HTTP dialects", TIMEOUT, async () => {
  const { url: siteUrl, web } = await siteAndClient();
  const { url } = closing(await serveHttp(web, { port: 0, drainMs: 0 }));
  const page = "ORIGIN/1";
  const bodies = {
    search: [
      {
        query: "raft",
        k: 3,
        freshness: "2025-01-01..2025-02-01",
        include_domains: ["127.0.0.1"],
        language: "de",
      },
      {
        q: "raft",
        format: "json",
        pageno: 1,
        categories: "general",
        engines: "echo,bing news",
        language: "en-US",
        safesearch: 1,
      },
    ],
    fetch: [{ url: page, query: "quorum", max_tokens: 50, format: "text" }],
    search_and_fetch: [{ query: "raft", k: 1, max_tokens: 50 }],
    map: [{ url: page, limit: 2, include_paths: ["/*"] }],
    "tavily/search": [
      {
        query: "raft",
        topic: "general",
        days: 3,
        country: "germany",
        start_date: "2025-01-01",
        include_raw_content: true,
      },
    ],
    "tavily/extract": [
      { urls: [page], query: "quorum", chunks_per_source: 2, timeout: 30, include_images: true },
    ],
    "tavily/crawl": [
      { url: page, limit: 2, select_paths: ["^/\\d"], exclude_domains: ["x"], instructions: "one" },
    ],
    mcp: [
      {
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "search", arguments: { query: "raft" } },
      },
    ],
  };
  const requests = Object.entries(bodies).flatMap(([path, list]) =>
    list.map((body) => {
      const asText = mutated([JSON.stringify(body), `${new URLSearchParams(body)}`]);
      // Most edits of the text break its JSON, so single values are also changed inside valid JSON.
      const oneValue = fc
        .constantFrom(...Object.keys(body))
        .chain((key) =>
          fc
            .oneof(mutated([String(body[key])]), fc.jsonValue({ maxDepth: 2 }))
            .map((value) => JSON.stringify({ ...body, [key]: value })),
        );
      return fc.oneof(asText, oneValue).map((text) => ({ path, text }));
    }),
  );
  await fuzz(fc.oneof(...requests), 300, async ({ path, text }) => {
    const response = await fetch(`${url}/${path}`, {
      method: "POST",
      body: text.replaceAll("ORIGIN", siteUrl),
    });
    const answer = await response.text();
    expect([response.status, answer]).not.toEqual([500, answer]);
    expect(answer).not.toMatch(/internal_error|engine_error|failed unexpectedly/);
  });
});

/** Two engines of your own: one that reads a site's result pages, and one that calls an API. */
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "cheerio/slim";
import { type ApiEngine, http, type PageEngine, SearchClient, SearchwrightError } from "searchwright";

/** A page engine builds a URL and reads a page. Loading, pacing, paging and failover come with the client. */
function wiki(baseUrl: string): PageEngine {
  return {
    name: "wiki",
    baseUrl,
    request: (query) => ({ url: `${baseUrl}/find?${new URLSearchParams({ q: query })}` }),
    parse({ url, html }) {
      const $ = load(html);
      const results = $(".hit")
        .toArray()
        .map((hit) => ({
          title: $(hit).find("a").text(),
          url: new URL($(hit).find("a").attr("href") ?? "", url).href,
          snippet: $(hit).find("p").text(),
        }));
      if (results.length === 0) {
        // Say `empty` only when the page does. Anything else lets the client try the next engine.
        return { kind: $(".nothing").length > 0 ? "empty" : "unknown", results };
      }
      const next = { selector: "a[rel=next]" };
      return { kind: "results", results, next: $(next.selector).length > 0 ? next : undefined };
    },
  };
}

/** An API engine asks for itself, with the `fetch` that it is given. This one speaks SearXNG's JSON. */
function searxng(baseUrl: string): ApiEngine {
  return {
    name: "searxng",
    baseUrl,
    fallbackOnly: true,
    async search(query, { fetch, signal }) {
      const response = await fetch(`${baseUrl}/search?${new URLSearchParams({ q: query, format: "json" })}`, {
        signal,
      });
      const { ok, status } = response;
      if (!ok) throw new SearchwrightError("http_error", `SearXNG answered with HTTP ${status}.`, { status });
      const body: { results: { title: string; url: string; content: string }[] } = await response.json();
      return { results: body.results.map(({ title, url, content }) => ({ title, url, snippet: content })) };
    },
  };
}

// A stand-in for both sites. Its wiki knows only Raft, and is out of order for anything else.
const site = createServer(({ url = "" }, response) => {
  if (url.startsWith("/search")) {
    const results = [{ title: "Paxos", url: "https://example.org/paxos", content: "Another algorithm." }];
    response.setHeader("content-type", "application/json").end(JSON.stringify({ results }));
  } else {
    const hit = '<div class="hit"><a href="/wiki/raft">Raft</a><p>A consensus algorithm.</p></div>';
    response.setHeader("content-type", "text/html").end(url.includes("raft") ? hit : "<p>Back soon</p>");
  }
});
await new Promise<void>((resolve) => site.listen(0, "127.0.0.1", resolve));
const baseUrl = `http://127.0.0.1:${(site.address() as AddressInfo).port}`;
const stateDir = await mkdtemp(join(tmpdir(), "searchwright-example-"));

const web = new SearchClient({
  engines: [wiki(baseUrl), searxng(baseUrl)],
  drivers: [http()], // The wiki needs no browser. The same engine works with stealth().
  network: { allowHosts: ["127.0.0.1"] },
  stateDir,
});
try {
  for (const query of ["raft", "paxos"]) {
    const { results, attempts } = await web.search(query);
    console.log(
      query,
      attempts.map(({ engine, outcome }) => `${engine}: ${outcome}`),
      results,
    );
  }
} finally {
  await web.close();
  site.close();
  await rm(stateDir, { recursive: true, force: true });
}

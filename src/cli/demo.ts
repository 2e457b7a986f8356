import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SearchClient } from "../client/search-client.js";
import type { Warning } from "../core/answers.js";
import { isApiEngineName } from "../engines/names.js";
import { startMockEngine } from "../testing/mock-engine.js";
import type { Settings } from "./settings/load.js";

const MADE_UP: Warning = {
  code: "demo",
  message: "This is a demo: the results and pages are made up by a mock engine on this machine.",
};

interface Demo {
  /** The user's settings, pointed at the mock and at a temporary folder. */
  settings: Settings;
  Client: typeof SearchClient;
  close(): Promise<void>;
}

/** Starts the mock. Nothing in a demo reaches another host, or the user's profile, state or own browser. */
export async function startDemo(settings: Settings): Promise<Demo> {
  const stateDir = await mkdtemp(join(tmpdir(), "searchwright-demo-"));
  const mock = await startMockEngine();
  const { engines, drivers } = settings.client;
  const client = {
    ...settings.client,
    stateDir,
    network: mock.clientOptions.network,
    engines: engines.flatMap((engine) =>
      isApiEngineName(engine.name) ? [] : { ...engine, baseUrl: mock.baseUrls[engine.name] },
    ),
    drivers: drivers
      .filter(({ name }) => name !== "relay")
      .map(({ profileDir: _profileDir, cdpUrl: _cdpUrl, ...driver }) => driver),
  };
  return {
    settings: { ...settings, client },
    Client: demoClient(mock.siteUrl),
    async close() {
      await mock.close();
      await rm(stateDir, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

function demoClient(siteUrl: string): typeof SearchClient {
  const marked = async <T extends { warnings: Warning[] }>(pending: Promise<T>): Promise<T> => {
    const answer = await pending;
    return { ...answer, warnings: [MADE_UP, ...answer.warnings.filter((warning) => warning !== MADE_UP)] };
  };
  // The site's port differs with each run, so a URL from an earlier demo is mapped to the same path on this
  // one. Any other URL is mapped to `home`.
  const onSite = (url: string, home = "/"): string => {
    if (!/^https?:/i.test(url) || !URL.canParse(url)) return url;
    const { hostname, pathname, search } = new URL(url);
    const site = new URL(siteUrl);
    return site.origin + (hostname === site.hostname ? pathname + search : home);
  };

  type Call<Name extends "search" | "searchAndFetch" | "fetch" | "map" | "crawl" | "resume"> = Parameters<
    SearchClient[Name]
  >;
  return class extends SearchClient {
    override search(...call: Call<"search">): ReturnType<SearchClient["search"]> {
      return marked(super.search(...call));
    }
    override searchAndFetch(...call: Call<"searchAndFetch">): ReturnType<SearchClient["searchAndFetch"]> {
      return marked(super.searchAndFetch(...call));
    }
    override fetch(...[url, options]: Call<"fetch">): ReturnType<SearchClient["fetch"]> {
      return marked(super.fetch(onSite(String(url)), options));
    }
    override map(...[url, options]: Call<"map">): ReturnType<SearchClient["map"]> {
      return marked(super.map(onSite(String(url), "/docs/"), options));
    }
    override crawl(...[url, options]: Call<"crawl">): ReturnType<SearchClient["crawl"]> {
      const crawl = super.crawl(onSite(String(url), "/docs/"), options);
      return {
        next: () => crawl.next(),
        return: crawl.return?.bind(crawl),
        [Symbol.asyncIterator]: () => crawl,
        get summary() {
          return { ...crawl.summary, warnings: [MADE_UP, ...crawl.summary.warnings] };
        },
      };
    }
    override resume(...call: Call<"resume">): ReturnType<SearchClient["resume"]> {
      return marked(super.resume(...call));
    }
  };
}

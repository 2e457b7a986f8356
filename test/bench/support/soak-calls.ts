// The calls of the soak, each of which checks its own answer and gives the name of its ending.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { MockEngine } from "searchwright/testing";
import { reservePort } from "../../support/ports.js";
import { listen } from "./servers.js";

export interface SoakCall {
  client: Client;
  index: number;
  signal?: AbortSignal;
  /** Whether a browser was killed or frozen while this call ran. */
  metFault(): boolean;
}

/** A failure that is true only if the call met a fault. */
export class Failure extends Error {
  constructor(
    readonly code: string,
    answer: unknown,
  ) {
    super(JSON.stringify(answer));
  }
}

const MIB = 1024 * 1024;
const DOCUMENTS = {
  "report.pdf": "Harbour",
  "report.docx": "Harbour",
  "report.pptx": "Harbour",
  "ledger.xlsx": "|",
};
const LARGE = {
  "/at-limit.txt": "A line of a long log, with a number: 12345.\n\n".repeat(230_000),
  "/over-limit.txt": "x ".repeat(5.1 * MIB),
  "/at-limit.html": `<title>Long</title><main>${`<p>${"A long page has many words in it. ".repeat(60)}</p>`.repeat(4900)}</main>`,
};

/** Each kind of call with its share of 1,000. */
export async function soakCalls(serverUrl: string, mock: MockEngine) {
  const files = await listen(({ url = "" }, response) => {
    const type = url.endsWith(".txt")
      ? "text/plain"
      : url.endsWith(".html")
        ? "text/html"
        : "application/octet-stream";
    if (!(url in LARGE) && !(url.slice(1) in DOCUMENTS)) return void response.writeHead(404).end();
    response
      .writeHead(200, { "content-type": type })
      .end(LARGE[url] ?? readFileSync(`test/content/files${url}`));
  });
  const silent = await listen(() => {});
  const refused = `http://127.0.0.1:${await reservePort()}`;
  const docs = `${mock.siteUrl}/docs/`;

  async function text({ client, signal }: SoakCall, name: string, args: object) {
    const { content } = await client.callTool({ name, arguments: { ...args } }, undefined, {
      signal,
      timeout: 120_000,
    });
    return (content as { text: string }[])[0]?.text ?? "";
  }
  async function tool(call: SoakCall, name: string, args: object) {
    const answer = JSON.parse(await text(call, name, args));
    if (answer.error) throw new Failure(answer.code, answer);
    return answer;
  }
  async function tavily({ signal }: SoakCall, path: string, body: object) {
    const response = await fetch(`${serverUrl}/tavily/${path}`, {
      method: "POST",
      body: JSON.stringify(body),
      signal,
    });
    const answer = await response.json();
    if (!response.ok) throw new Failure(answer.detail.code, answer);
    return answer;
  }
  const failsWith = (code: string, url: string) => async (call: SoakCall) => {
    const error = await tool(call, "fetch", { url }).catch((thrown) => thrown);
    if (error.code !== code) throw error;
    return code;
  };
  const right = (isRight: unknown, answer: unknown) => {
    assert.ok(isRight, JSON.stringify(answer));
    return "right";
  };
  // One query in ten is a repeat, which the cache answers.
  const queryOf = ({ index }: SoakCall) => `soak topic ${index % 10 === 0 ? index % 70 : index}`;
  const articleOf = (call: SoakCall) => mock.resultsFor(queryOf(call))[0]?.url;
  const checkRows = (answer, call: SoakCall, count: number, category?) => {
    const truth = mock.resultsFor(queryOf(call), category);
    const isRight = answer.results.every((row, rank) => row.unresolved || row.url === truth[rank]?.url);
    right(isRight && answer.results.length >= count, answer);
    return answer.results.some((row) => row.unresolved) ? "unresolved links" : "right";
  };
  const search = (engines: string[], category?: string, driver?: string) => async (call: SoakCall) => {
    const args = { query: queryOf(call), engine: engines[call.index % engines.length], category, driver };
    return checkRows(await tool(call, "search", args), call, 10, category);
  };
  const article = (driver?: string) => async (call: SoakCall) => {
    const page = await tool(call, "fetch", { url: articleOf(call), driver });
    return right(page.url === articleOf(call) && page.text.includes(queryOf(call)), page);
  };
  /** A row of several may fail only if the call met a fault. */
  const allRead = (answer, rows: boolean[], count: number, call: SoakCall) => {
    if (rows.filter(Boolean).length !== count && call.metFault()) return "some pages failed at a fault";
    return right(rows.filter(Boolean).length === count, answer);
  };
  const all = ["google", "duckduckgo", "bing"];

  const kinds: Record<string, [share: number, run: (call: SoakCall) => Promise<string>]> = {
    web: [220, search([...all, "yahoo"])],
    news: [60, search(all, "news")],
    images: [40, search(["duckduckgo", "bing"], "images")],
    videos: [40, search(["duckduckgo", "bing"], "videos")],
    relaySearch: [20, search(all, undefined, "relay")],
    article: [130, article()],
    auto: [150, article("auto")],
    relayFetch: [20, article("relay")],
    missing: [30, failsWith("http_error", `${mock.siteUrl}/missing`)],
    refused: [15, failsWith("network_error", refused)],
    silent: [2, failsWith("timeout", silent)],
    overLimit: [2, failsWith("too_large", `${files}/over-limit.txt`)],
    atLimit: [
      2,
      async (call) => {
        const page = await tool(call, "fetch", {
          url: `${files}/at-limit.${call.index % 2 ? "txt" : "html"}`,
          query: "long",
        });
        return right(page.total_tokens > 1_000_000 && page.text.includes("long"), page);
      },
    ],
    document: [
      60,
      async (call) => {
        const [name, words] = Object.entries(DOCUMENTS)[call.index % 4] ?? [];
        const page = await tool(call, "fetch", { url: `${files}/${name}` });
        return right(page.text.includes(words), page);
      },
    ],
    searchAndFetch: [
      30,
      async (call) => {
        const answer = await tool(call, "search_and_fetch", { query: queryOf(call), k: 2 });
        checkRows(answer, call, 2);
        return allRead(
          answer,
          answer.results.map((row) => row.fetch_error === null),
          2,
          call,
        );
      },
    ],
    crawl: [
      10,
      async (call) => {
        const answer = await tool(call, "crawl", { url: docs });
        return allRead(
          answer,
          answer.pages.map((row) => row.text?.includes("made-up manual")),
          8,
          call,
        );
      },
    ],
    tavilySearch: [
      50,
      async (call) => checkRows(await tavily(call, "search", { query: queryOf(call) }), call, 5),
    ],
    tavilyExtract: [
      50,
      async (call) => {
        const answer = await tavily(call, "extract", { urls: [articleOf(call)] });
        return allRead(
          answer,
          answer.results.map((row) => row.raw_content.includes(queryOf(call))),
          1,
          call,
        );
      },
    ],
    tavilySite: [
      10,
      async (call) => {
        const answer = await tavily(call, call.index % 2 ? "map" : "crawl", {
          url: docs,
          select_paths: ["^/docs/"],
        });
        const urls = answer.results.map((row) => row.url ?? row);
        return allRead(answer, [urls.includes(`${docs}install`)], 1, call);
      },
    ],
    session: [
      9,
      async (call) => {
        // Not aborted, since a caller that never learns its session's id cannot close it.
        const kept = { ...call, signal: undefined };
        const { sessionId } = await tool(kept, "browser_start_session", {});
        try {
          await tool(call, "browser_navigate", { sessionId, url: articleOf(call) });
          const snapshot = await text(call, "browser_snapshot", { sessionId });
          return right(snapshot.includes(queryOf(call)), snapshot);
        } finally {
          await tool(kept, "browser_close", { sessionId });
        }
      },
    ],
    health: [50, async (call) => right((await tool(call, "health", {})).status === "ok", "health")],
  };
  return Object.entries(kinds).flatMap(([name, [share, run]]) =>
    Array.from({ length: share }, () => ({ name, run })),
  );
}

import type { IncomingMessage, ServerResponse } from "node:http";
import { http, SearchClient, type SearchClientOptions } from "searchwright";
import { closing, LOOPBACK, serve, tempDir } from "../support/resources.js";

export const network = { ...LOOPBACK, allowPrivate: ["127.0.0.1", "localhost"] };
export const HTML = { "content-type": "text/html; charset=utf-8" };

const PROSE =
  "A quorum of servers has to agree before an entry counts as committed, and that takes one round trip. ";

export const article = (body = "", head = "") =>
  `<!doctype html><html lang="en"><head><title>Consensus</title>${head}</head><body><nav><a href="/">Home</a></nav>
  <article><h1>Consensus</h1><p>${PROSE.repeat(6)}</p>${body}</article></body></html>`;

type Handler = (response: ServerResponse, request: IncomingMessage) => unknown;

/** A site with these pages, by path. `*` stands for every other path. */
export const site = (pages: Record<string, string | Handler>) =>
  serve((request, response) => {
    const page = pages[request.url ?? ""] ?? pages["*"];
    if (typeof page === "function") return page(response, request);
    const type = request.url?.endsWith(".css") ? { "content-type": "text/css" } : HTML;
    response.writeHead(page ? 200 : 404, type).end(page ?? "<h1>Not found</h1>");
  });

/** A client on loopback, by default with the `http` driver alone and no gap between requests. */
export const clientWith = (options: SearchClientOptions = {}) =>
  closing(
    new SearchClient({
      network,
      stateDir: tempDir(),
      drivers: [http()],
      pacing: { hostGapMs: 0 },
      ...options,
    }),
  );

/** A store as a user of the first release wrote it, with its maps in view. */
export function mapStore() {
  const records = new Map<string, string>();
  const entries = new Map<string, string>();
  const store: NonNullable<SearchClientOptions["store"]> = {
    async update(key, change) {
      const { write, result } = change(records.get(key), Date.now());
      if (write) records.set(key, write.value);
      return result;
    },
    get: async (key) => entries.get(key),
    set: async (key, value) => void entries.set(key, value),
  };
  return { store, records, entries };
}

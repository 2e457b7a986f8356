import type { FetchAnswer, FetchOptions, SearchClient, SearchClientOptions } from "searchwright";
import { clientWith, site } from "./site.js";

export const pageOf = (body: string, head = "", lang = "en") =>
  `<!doctype html><html lang="${lang}"><head><title>Manual</title>${head}</head><body><main>${body}</main></body></html>`;

/** Sections that say nothing of interest, each in words of its own. */
export const padding = (name: string, count = 12) =>
  Array.from(
    { length: count },
    (_, n) =>
      `<h2>Aside ${name}${n}</h2><p>${`Remark ${name}${n} rambles along, pleasantly enough. `.repeat(6)}</p>`,
  ).join("");

/** A client whose one engine finds these pages, in this order, for every query. */
export async function readingOf(pages: Record<string, string>, options: SearchClientOptions = {}) {
  const { url } = await site(pages);
  const search = async (query: string) => ({
    results: Object.keys(pages).map((path) => ({ title: query, url: url + path, snippet: query })),
  });
  return {
    url,
    web: clientWith({ engines: [{ name: "listed", search }], pacing: false, cache: false, ...options }),
  };
}

/** An answer, and all that its cursor leads to. */
export async function allParts(
  web: SearchClient,
  url: string,
  options: FetchOptions,
): Promise<FetchAnswer[]> {
  const parts = [await web.fetch(url, options)];
  for (let cursor = parts[0]?.nextCursor; cursor; cursor = parts.at(-1)?.nextCursor)
    parts.push(await web.fetch(url, { ...options, cursor }));
  return parts;
}

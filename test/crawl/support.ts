import type { IncomingMessage, ServerResponse } from "node:http";
import { type CrawlRow, http, SearchClient, type SearchClientOptions } from "searchwright";
import { closing, LOOPBACK, serve, tempDir } from "../support/resources.js";

export const NETWORK = { ...LOOPBACK, allowPrivate: true };

/** A page with a paragraph of its own. A link is its target, or its target and its text. */
export function page(title: string, links: (string | [string, string])[] = [], head = "") {
  const anchors = links.map((link) => (typeof link === "string" ? [link, "More"] : link));
  const nav = anchors.map(([href, text]) => `<a href="${href}">${text}</a>`).join(" ");
  const text = `This page is about ${title}, and says enough on that subject to count as an article. `.repeat(
    4,
  );
  return `<!doctype html><title>${title}</title>${head}<nav>${nav}</nav><main><h1>${title}</h1><p>${text}</p></main>`;
}

export type Route = string | Uint8Array | ((response: ServerResponse, request: IncomingMessage) => unknown);

export const redirect = (location: string) => (response: ServerResponse) =>
  response.writeHead(302, { location }).end();
export const status =
  (code: number, headers = {}) =>
  (response: ServerResponse) =>
    response.writeHead(code, headers).end();

/** Serves `routes` by path and query, with the type left for the client to find. `ORIGIN` in a body is the site's. */
export async function site(routes: Record<string, Route> | ((path: string) => Route | undefined)) {
  const server = await serve((request, response) => {
    const path = request.url ?? "";
    const route = (typeof routes === "function" ? routes(path) : routes[path]) ?? status(404);
    if (typeof route === "function") return void route(response, request);
    if (typeof route !== "string") return void response.end(route);
    response.setHeader(
      "content-type",
      route.startsWith("<!doctype") ? "text/html; charset=utf-8" : "text/plain",
    );
    response.end(route.replaceAll("ORIGIN", `http://${request.headers.host}`));
  });
  const pagePaths = () => server.paths.filter((path) => !/(robots|llms)\.txt$|sitemap|favicon/.test(path));
  return { ...server, pagePaths };
}

/** A client with plain HTTP alone and no pacing. */
export function client(options: SearchClientOptions = {}) {
  const usual = { drivers: [http()], network: NETWORK, pacing: false as const, stateDir: tempDir() };
  return closing(new SearchClient({ ...usual, ...options }));
}

export async function rowsOf(crawl: AsyncIterable<CrawlRow>) {
  const rows: CrawlRow[] = [];
  for await (const row of crawl) rows.push(row);
  return rows;
}

export const pathsOf = (rows: { url: string }[]) => rows.map(({ url }) => url.replace(/^http:\/\/[^/]+/, ""));
export const messagesOf = ({ warnings }: { warnings: { message: string }[] }) =>
  warnings.map(({ message }) => message);

/** `/` links to `/1` to `/count`. */
export function flatSite(count: number): Record<string, Route> {
  const paths = Array.from({ length: count }, (_, index) => `/${index + 1}`);
  return {
    "/": page("Home", paths),
    ...Object.fromEntries(paths.map((path) => [path, page(`Page ${path.slice(1)}`)])),
  };
}

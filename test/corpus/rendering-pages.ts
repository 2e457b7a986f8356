import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { listen } from "../bench/support/servers.js";
import { DEBIAN_SITES, debianSite } from "./debian-docs.js";
import { readSet } from "./extraction-sets.js";

/** A real page on a loopback server. */
export interface ServedPage {
  set: string;
  name: string;
  url: string;
  /** Selects the main content, where the site's generator is known. */
  main?: string;
}

type Site = keyof typeof DEBIAN_SITES;

const MAIN: Record<Site, string> = {
  "apache2-doc": "#preamble, .section, .directive-section",
  "debian-reference-en": "body > :not(.navheader, .navfooter)",
  "git-doc": "#content",
  "nodejs-doc": "#apicontent",
  "postgresql-doc-15": "body > :not(.navheader, .navfooter)",
  "python3.11-doc": "[role=main]",
  "sqlite3-doc": "body > :not(.nosearch)",
};
/** Larger pages are mostly indexes and all-in-one copies of the other pages. */
const MAX_BYTES = 400_000;
const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};
/** A saved page's inline scripts fail at random points without its other files, so none is run. */
const SAVED_PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'";

async function servedSite(site: Site, count: number, offset: number): Promise<ServedPage[]> {
  const folder = debianSite(site);
  const origin = await listen((request, response) => {
    const file = join(folder, new URL(request.url ?? "", "http://site").pathname);
    if (!existsSync(file) || !statSync(file).isFile()) response.writeHead(404).end();
    else response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "" }).end(readFileSync(file));
  });
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".html") && (site !== "apache2-doc" || file.startsWith("en/")))
    .filter((file) => (statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? Infinity) < MAX_BYTES)
    .sort();
  const step = Math.ceil(files.length / count);
  return files
    .filter((_, index) => index % step === offset % step)
    .map((name) => ({ set: site, name, url: `${origin}/${name}`, main: MAIN[site] }));
}

async function servedSet(set: "articles" | "pages"): Promise<ServedPage[]> {
  const pages = readSet(set).map((page) => ({ ...page, path: `/${page.id}${new URL(page.url).pathname}` }));
  const origin = await listen((request, response) => {
    const html = pages.find(({ path }) => path === request.url)?.html;
    const headers = { "content-type": TYPES[".html"], "content-security-policy": SAVED_PAGE_POLICY };
    response.writeHead(html ? 200 : 404, headers).end(html);
  });
  return pages.map(({ id, path }) => ({ set, name: id.slice(0, 12), url: origin + path }));
}

/** Both extraction sets, and about `count` evenly spaced pages of each Debian site. `offset` gives other ones. */
export async function servePages(count: number, offset: number): Promise<ServedPage[]> {
  const sites = (Object.keys(DEBIAN_SITES) as Site[]).map((site) => servedSite(site, count, offset));
  return (await Promise.all([servedSet("articles"), servedSet("pages"), ...sites])).flat();
}

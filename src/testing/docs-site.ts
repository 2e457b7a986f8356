import { Html, html, json, page } from "./html.js";
import type { MockCall, MockReply } from "./server.js";

interface DocsPage {
  title: string;
  /** The pages below it, which only it links to. */
  children?: string[];
  isScripted?: true;
}

/** Nothing links to the changelog, which only the sitemap and llms.txt list, and robots.txt forbids the drafts. */
const PAGES: Record<string, DocsPage> = {
  "/docs/": { title: "The mock manual", children: ["install", "guide/", "api", "playground", "drafts/next"] },
  "/docs/install": { title: "Installing" },
  "/docs/guide/": { title: "The guide", children: ["indexes", "backups"] },
  "/docs/guide/indexes": { title: "Building indexes" },
  "/docs/guide/backups": { title: "Making backups" },
  "/docs/api": { title: "API reference" },
  "/docs/playground": { title: "The playground", isScripted: true },
  "/docs/changelog": { title: "Changelog" },
  "/docs/drafts/next": { title: "Plans for the next version" },
};

function docsPage(path: string, { title, children = [], isScripted }: DocsPage): Html {
  const links = children.map((child) => html`<li><a href="${child}">${PAGES[path + child]?.title}</a></li>`);
  const content = html`<h1>${title}</h1>
    <p>"${title}" is a page of a made-up manual. The mock serves it so that there is a small site to map and crawl, with no network.</p>
    <h2>Details</h2>
    <p>The manual has a sitemap, an llms.txt and a robots.txt, as a real one would. One of its pages is rendered by a script, and one has no link to it.</p>
    ${links.length > 0 && html`<h2>Read on</h2><ul>${links}</ul>`}`;
  const main = isScripted
    ? html`<main id="app"></main><script>document.getElementById("app").innerHTML = ${json(content.text)}</script>`
    : html`<nav><a href="/docs/">Manual</a> <a href="/docs/install?utm_source=nav#top">Install</a></nav><main>${content}</main>`;
  return page(title, main);
}

/** A small manual under `/docs/`, and the files by which a crawler finds its way. */
export function docsReply({ request: { path }, origin }: MockCall): MockReply | undefined {
  const listed = Object.entries(PAGES).filter(([each]) => !each.startsWith("/docs/drafts/"));
  const text = (lines: string[]): MockReply => ({
    type: "text/plain",
    body: new Html(`${lines.join("\n")}\n`),
  });
  switch (path) {
    case "/robots.txt":
      return text(["User-agent: *", "Disallow: /docs/drafts/", `Sitemap: ${origin}/sitemap.xml`]);
    case "/llms.txt":
      return text([
        "# The mock manual",
        "",
        ...listed.map(([each, { title }]) => `- [${title}](${origin}${each})`),
      ]);
    case "/sitemap.xml": {
      const urls = listed.map(
        ([each]) => html`<url><loc>${origin}${each}</loc><lastmod>2026-01-15</lastmod></url>`,
      );
      const body = html`<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${urls}</urlset>`;
      return { type: "application/xml", body };
    }
    case "/docs":
      return { status: 301, location: "/docs/" };
    default:
      return PAGES[path] && { body: docsPage(path, PAGES[path]) };
  }
}

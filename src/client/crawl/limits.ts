/** Where `map` and `crawl` stop on a site that has no end. Reaching one gives a `partial` warning. */
export const SITE_LIMITS = {
  /** The default `limit`. */
  pages: 5000,
  /** The default `maxDepth`, when there is no `limit` either. */
  depth: 100,
  /** The default `maxLoads` of a map. */
  mapLoads: 200,
  /** URLs remembered, unless twice `limit` is more. */
  knownUrls: 200_000,
  /** Hosts, each of which has a robots.txt to keep. */
  origins: 100,
  sitemapFiles: 100,
  /** As downloaded. */
  sitemapBytes: 25 * 2 ** 20,
  llmsTxtBytes: 2 * 2 ** 20,
  /** The least that RFC 9309 allows. */
  robotsBytes: 500 * 1024,
  /** A host with a longer `Crawl-delay` is not crawled. */
  crawlDelayMs: 240_000,
  skippedListed: 1000,
} as const;

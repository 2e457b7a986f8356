import type * as Lists from "./lists.js";
import type * as Robots from "./robots.js";
import { scoreLinks } from "./score-links.js";

/** The worker's jobs for `map` and `crawl`. Their parsers are imported on first use. */
export const SITE_JOBS = {
  readRobots: async (input: Parameters<typeof Robots.readRobots>[0]) =>
    (await import("./robots.js")).readRobots(input),
  robotsAllow: async (input: Parameters<typeof Robots.robotsAllow>[0]) =>
    (await import("./robots.js")).robotsAllow(input),
  readSitemap: async (file: Lists.ListFile) => (await import("./lists.js")).readSitemap(file),
  readLlmsTxt: async (file: Lists.ListFile) => (await import("./lists.js")).readLlmsTxt(file),
  scoreLinks,
};

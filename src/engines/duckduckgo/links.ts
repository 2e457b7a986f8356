import type { Site } from "../links.js";

export function duckduckgoSite(baseUrl: string | undefined): Site {
  return {
    home: "https://duckduckgo.com",
    hosts: /(?:^|\.)duckduckgo\.com$/,
    baseUrl,
    unwrap: (path, parameters) => (/^\/l\/?$/.test(path) ? (parameters.get("uddg") ?? "") : undefined),
  };
}

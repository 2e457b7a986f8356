import { percentDecoded } from "../../core/util/urls.js";
import type { Site } from "../links.js";

/** Yahoo's other hosts, such as `finance.yahoo.com`, are sites that results lead to. */
export function yahooSite(baseUrl: string | undefined): Site {
  return {
    home: "https://search.yahoo.com",
    hosts: /(?:^|\.)search\.yahoo\.com$/,
    baseUrl,
    unwrap(path) {
      const target = /\/RU=([^/]*)/.exec(path)?.[1];
      // The wrapper of an ad has the same form, and leads nowhere that is a result.
      return path.startsWith("/cbclk") ? "" : target && percentDecoded(target);
    },
  };
}

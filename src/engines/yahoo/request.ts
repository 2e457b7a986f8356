import type { EngineRequest, RequestOptions } from "../../core/engine.js";
import { buildRequest, fixedPeriod, withDomains } from "../request.js";

const PERIODS = { day: "d", week: "w", month: "m" };
/** The countries with a host of their own, such as `de.search.yahoo.com`. */
const REGIONS = "ar au br ca cl co de es fr hk in it mx pe ph sg th tw uk ve".split(" ");

/** Yahoo takes the language and the safe search level from a cookie, which a request cannot set. */
export function request(baseUrl: string | undefined, query: string, options: RequestOptions): EngineRequest {
  const { language, region = "US", safeSearch, freshness } = options;
  const country = region.toLowerCase().replace("gb", "uk");
  const prefix = REGIONS.includes(country) ? `${country}.` : "";
  const { period, unsupported } = fixedPeriod("Yahoo", PERIODS, freshness);
  return buildRequest(
    `${baseUrl ?? `https://${prefix}search.yahoo.com`}/search`,
    { p: withDomains(query, options), btf: period },
    [
      unsupported,
      language &&
        "Yahoo has no language filter in its URL, so language was not applied. Set region, or use Google.",
      !prefix && country !== "us" && `Yahoo has no region ${region}, so region was not applied.`,
      safeSearch && "Yahoo has no safe search level in its URL, so safeSearch was not applied.",
    ],
  );
}

import type { SiteOptions, SiteReport, SkipReason } from "../../client/crawl/types.js";
import { percentDecoded } from "../../core/util/urls.js";
import { attendedOptions, CALL_FLAGS } from "../attend.js";
import type { Invocation } from "../command.js";
import type { Flag } from "../flags.js";
import { flagValue, list, seconds, wholeNumber } from "../settings/values.js";

/** The flags that `map` and `crawl` share. */
export const SITE_FLAGS = {
  limit: { short: "n", value: "N", help: "The most pages (5000)" },
  "max-depth": { value: "N", help: "How many links from URL to go" },
  "include-paths": {
    value: "LIST",
    list: true,
    help: "Paths to take in place of URL's folder, as in /docs/*.html",
  },
  "exclude-paths": { value: "LIST", list: true, help: "Paths to leave out" },
  "include-subdomains": { help: "Take the hosts below URL's too" },
  query: { short: "q", value: "TEXT", help: "Put the pages most likely to be about this first" },
  "no-sitemaps": { help: "Follow links only, without sitemaps and llms.txt" },
  "no-robots": { help: "Ignore robots.txt, on a site of your own" },
  "follow-action-links": { help: "Also follow links that seem to sign out, delete or unsubscribe" },
  "max-age": { value: "SECONDS", help: "Accept cached pages up to this old, and cache new ones" },
  ...CALL_FLAGS,
  "timeout-ms": { value: "MS", help: "The deadline of each page (30000)" },
} satisfies Record<string, Flag>;

export function siteOptions(invocation: Invocation): SiteOptions {
  const { flags, settings, output } = invocation;
  return {
    ...attendedOptions(invocation),
    driver: settings.driver,
    limit: flagValue(flags, "limit", wholeNumber(1)),
    maxDepth: flagValue(flags, "max-depth", wholeNumber(0)),
    includePaths: flagValue(flags, "include-paths", list),
    excludePaths: flagValue(flags, "exclude-paths", list),
    includeSubdomains: Boolean(flags["include-subdomains"]),
    query: flags.query,
    sitemaps: flags["no-sitemaps"] ? false : undefined,
    robots: !flags["no-robots"],
    followActionLinks: Boolean(flags["follow-action-links"]),
    maxAgeMs: flagValue(flags, "max-age", seconds),
    onProgress({ url, loaded, queued }) {
      output.progress(`${loaded} loaded, ${queued} to go: ${percentDecoded(new URL(url).pathname)}`);
    },
  };
}

const SKIPS: Record<SkipReason, string> = {
  robots: "forbidden by robots.txt",
  action_link: "that may sign in or out, delete or unsubscribe",
  file_type: "of a type with no text",
  duplicate: "for a page that was already read",
  redirected_out: "that led out of the scope",
  repeating_path: "with a repeating path",
  address_refused: "on a refused host",
};

/** A line for each reason to skip, with its first URL. */
export function describeSkips({ skipped, skippedCounts }: SiteReport): string[] {
  return Object.entries(skippedCounts).map(([reason, count]) => {
    const example = skipped.find((each) => each.reason === reason)?.url;
    const line = `Skipped ${count} URL${count === 1 ? "" : "s"} ${SKIPS[reason as SkipReason]}`;
    return example ? `${line}${count === 1 ? ":" : ", such as"} ${example}` : line;
  });
}

import type { SearchClient } from "../client/search-client.js";
import { SearchwrightError } from "../core/errors.js";

/** What the tools use of a `SearchClient`. */
export type ToolClient = Pick<
  SearchClient,
  "engines" | "drivers" | "search" | "fetch" | "searchAndFetch" | "resume" | "health"
> & { [Name in "map" | "crawl"]?: SearchClient[Name] | undefined };

/** The client, if it can read whole sites. A stand-in for a `SearchClient` may not. */
export function siteClient(client: ToolClient): Pick<SearchClient, "map" | "crawl"> {
  if (typeof client?.map !== "function" || typeof client.crawl !== "function") {
    throw new SearchwrightError("invalid_input", "The client must be a SearchClient, with map and crawl.");
  }
  return client as Pick<SearchClient, "map" | "crawl">;
}

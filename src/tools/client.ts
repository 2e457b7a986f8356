import type { SearchClient } from "../client/search-client.js";

/** What the tools use of a `SearchClient`. */
export type ToolClient = Pick<
  SearchClient,
  "engines" | "drivers" | "search" | "fetch" | "searchAndFetch" | "resume" | "health"
>;

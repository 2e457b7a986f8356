// Reads one page in portions, then searches and reads the top results within one token budget.
import { SearchClient } from "searchwright";
import { offline } from "./support/offline.js";

await using demo = await offline();
await using web = new SearchClient(demo.options);

let cursor: string | undefined;
do {
  const page = await web.fetch(demo.mock.siteUrl, { maxTokens: 120, cursor });
  console.log(`--- ${page.title}: ${page.tokens} of ${page.totalTokens} tokens\n${page.content}`);
  cursor = page.nextCursor;
} while (cursor);

const { results } = await web.searchAndFetch("raft vs paxos", { limit: 3, maxTokens: 300 });
for (const { url, page, error } of results) console.log(`--- ${url}\n${page?.content ?? error?.message}`);

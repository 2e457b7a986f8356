// Searches with filters, and shows how the answer reports a failover.
import { SearchClient } from "searchwright";
import { offline } from "./support/offline.js";

await using demo = await offline();
await using web = new SearchClient(demo.options);

demo.mock.setMode("google", "blocked");
const { results, attempts, warnings } = await web.search("raft vs paxos", { limit: 3, freshness: "year" });

for (const { rank, title, url, snippet } of results)
  console.log(`${rank}. ${title}\n   ${url}\n   ${snippet}`);
console.table(attempts, ["engine", "outcome", "durationMs"]);
for (const { message } of warnings) console.warn(message);

// A LangChain agent that searches and then reads, and the retriever. Put your own model in the scripted one's place.
import assert from "node:assert/strict";
import { AIMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { createAgent } from "langchain";
import { SearchClient } from "searchwright";
import { createTools, SearchwrightRetriever } from "searchwright/langchain";
import { offline } from "./support/offline.js";

await using demo = await offline();
await using web = new SearchClient(demo.options);

const model = fakeModel()
  .respondWithTools([{ name: "search", args: { query: "raft", k: 3 } }])
  .respondWithTools([{ name: "fetch", args: { url: demo.mock.resultsFor("raft")[0]?.url } }])
  .respond(new AIMessage("Raft is a consensus algorithm."));

const agent = createAgent({ model, tools: createTools(web) });
const { messages } = await agent.invoke({ messages: "What is Raft?" });
for (const { text, name } of messages.filter(({ type }) => type === "tool")) {
  assert.equal(JSON.parse(text).status, "ok");
  console.log(`${name}: ${text.slice(0, 100)}…`);
}

const documents = await new SearchwrightRetriever(web, { limit: 2 }).invoke("raft");
console.log(
  documents.map(({ metadata, pageContent }) => `${metadata.source}: ${pageContent.length} characters`),
);

// An agent that answers with citations. Put your own model in the scripted one's place.
import assert from "node:assert/strict";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { SearchClient } from "searchwright";
import { createTools } from "searchwright/ai";
import { offline } from "./support/offline.js";

interface Cited {
  text: string;
  url: string;
}

await using demo = await offline();
await using web = new SearchClient(demo.options);

const { text } = await generateText({
  model: quotingModel({ query: "raft leader election", k: 3, max_tokens: 500, include: ["passages"] }),
  tools: createTools(web),
  stopWhen: stepCountIs(3),
  system: "Answer only from passages that you have read. After each claim, link to the url of its passage.",
  prompt: "How does Raft elect a leader?",
});
console.log(text);

// Check the answer as a reader would: each link must lead to the words that it follows.
const citations = [...text.matchAll(/^"(.+)" \[source\]\((\S+)\)$/gm)];
assert.ok(citations.length > 0);
for (const [, quote = "", url = ""] of citations) {
  const page = await web.fetch(url, { maxTokens: 100 });
  assert.ok(page.content.includes(quote), `${url} does not lead to "${quote}"`);
}

/** Calls `search_and_fetch`, and then quotes the opening of each page's first passage with its link. */
function quotingModel(input: object): MockLanguageModelV3 {
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const result = prompt.flatMap((message) => (message.role === "tool" ? message.content : [])).at(-1);
      const output = result?.type === "tool-result" && result.output.type === "text" && result.output.value;
      const rows: { passages?: Cited[] }[] = output ? JSON.parse(output).results : [];
      const quotes = rows
        .flatMap(({ passages = [] }) => passages.slice(0, 1))
        .map(({ text, url }) => `"${text.split(/(?<=\.) |\n/)[0]}" [source](${url})`);
      return {
        content: output
          ? [{ type: "text", text: quotes.join("\n") }]
          : [
              {
                type: "tool-call",
                toolCallId: "1",
                toolName: "search_and_fetch",
                input: JSON.stringify(input),
              },
            ],
        finishReason: { unified: output ? "stop" : "tool-calls", raw: undefined },
        usage: {
          inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 0, text: 0, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
}

// generateText with a model that searches and then reads. Put your own model in the scripted one's place.
import assert from "node:assert/strict";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { SearchClient } from "searchwright";
import { createTools } from "searchwright/ai";
import { offline } from "./support/offline.js";

await using demo = await offline();
await using web = new SearchClient(demo.options);

const model = scripted([
  ["search", { query: "raft", k: 3 }],
  ["fetch", { url: demo.mock.resultsFor("raft")[0]?.url }],
]);

const { steps, text } = await generateText({
  model,
  tools: createTools(web),
  stopWhen: stepCountIs(5),
  prompt: "What is Raft?",
});
for (const { toolName, output } of steps.flatMap((step) => step.toolResults)) {
  assert.equal(JSON.parse(String(output)).status, "ok");
  console.log(`${toolName}: ${String(output).slice(0, 100)}…`);
}
console.log(text);

function scripted(calls: [tool: string, input: object][]): MockLanguageModelV3 {
  return new MockLanguageModelV3({
    async doGenerate() {
      const [toolName, input] = calls.shift() ?? [];
      return {
        content: toolName
          ? [{ type: "tool-call", toolCallId: toolName, toolName, input: JSON.stringify(input) }]
          : [{ type: "text", text: "Raft is a consensus algorithm." }],
        finishReason: { unified: toolName ? "tool-calls" : "stop", raw: undefined },
        usage: {
          inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 0, text: 0, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
}

// An agent of the OpenAI Agents SDK on searchwright's plain tools. Put your own model in the scripted one's place.
import assert from "node:assert/strict";
import { Agent, Runner, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { SearchClient } from "searchwright";
import { createTools } from "searchwright/tools";
import { offline } from "./support/offline.js";

await using demo = await offline();
await using web = new SearchClient(demo.options);

// The model neither sees nor overrides what is fixed here.
const tools = createTools(web, { fixed: { safeSearch: "strict", maxResults: 3, maxTokens: 2000 } }).map(
  ({ name, description, inputSchema, execute }) =>
    tool({
      name,
      description,
      parameters: { ...inputSchema, additionalProperties: true },
      strict: false, // Strict mode would make every argument required.
      execute: (input, _context, details) => execute(input, { signal: details?.signal }),
    }),
);

const model = new ScriptedModel([
  [functionCall("search", { query: "raft" }, { callId: "1" })],
  [functionCall("fetch", { url: demo.mock.resultsFor("raft")[0]?.url }, { callId: "2" })],
  [assistantMessage("Raft is a consensus algorithm.")],
]);

const agent = new Agent({ name: "Researcher", instructions: "Answer from the web.", model, tools });
const { newItems, finalOutput } = await new Runner({ tracingDisabled: true }).run(agent, "What is Raft?");

const outputs = newItems.flatMap((item) => (item.type === "tool_call_output_item" ? [item.output] : []));
assert.deepEqual(
  outputs.map((output) => Reflect.get(Object(output), "status")),
  ["ok", "ok"],
);
for (const output of outputs) console.log(`${JSON.stringify(output).slice(0, 100)}…`);
console.log(finalOutput);

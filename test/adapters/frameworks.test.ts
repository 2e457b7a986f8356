import { Document } from "@langchain/core/documents";
import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { generateText, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { createAgent } from "langchain";
import * as ai from "searchwright/ai";
import * as langchain from "searchwright/langchain";
import { expect, test } from "vitest";
import { echoClient, useWeb } from "../tools/support.js";

const web = useWeb();

test("a LangChain agent searches and then reads", async () => {
  const [top] = web.mock.resultsFor("raft");
  const model = fakeModel()
    .respondWithTools([{ name: "search", args: { query: "raft", k: "2", engine: null } }])
    .respondWithTools([{ name: "fetch", args: { url: top?.url, max_tokens: "" } }])
    .respondWithTools([{ name: "fetch", args: {} }])
    .respond(new AIMessage("Done"));
  const agent = createAgent({ model, tools: langchain.createTools(web.client) });
  const { messages } = await agent.invoke({ messages: "What is Raft?" });
  expect(messages.filter(ToolMessage.isInstance).map(({ text }) => JSON.parse(text))).toMatchObject([
    { count: 2, results: [{ url: top?.url }, {}] },
    { status: "ok", title: top?.title },
    { status: "error", code: "invalid_input" },
  ]);
});

test("LangChain shows the model the types, and only the query as required", () => {
  const [search] = langchain.createTools(web.client).map((tool) => convertToOpenAITool(tool));
  expect(search?.function.parameters).toMatchObject({
    required: ["query"],
    properties: { k: { type: "integer" } },
  });
});

test("the retriever gives pages, or snippets alone", async () => {
  const [top] = web.mock.resultsFor("raft");
  const pages = await new langchain.SearchwrightRetriever(web.client, { limit: 2 }).invoke("raft");
  expect(pages).toEqual([expect.any(Document), expect.any(Document)]);
  expect(pages[0]?.metadata).toMatchObject({ source: top?.url, title: top?.title, rank: 1 });
  expect(pages[0]?.pageContent.length).toBeGreaterThan(top?.snippet.length ?? 0);
  const [snippet] = await new langchain.SearchwrightRetriever(web.client, { read: false }).invoke("raft");
  expect(snippet?.pageContent).toBe(top?.snippet);
});

test("a retriever that reads no pages takes the options for pages all the same", async () => {
  const options = { read: false, limit: 1, maxTokens: 100, format: "text", redact: String } as const;
  const retriever = new langchain.SearchwrightRetriever(echoClient().client, options);
  expect(await retriever.invoke("raft")).toMatchObject([{ pageContent: "raft" }]);
});

test("generateText searches and then reads", async () => {
  const [top] = web.mock.resultsFor("raft");
  const script = [
    { toolName: "search", input: JSON.stringify({ query: "raft", k: "2", engine: null }) },
    { toolName: "fetch", input: JSON.stringify({ url: top?.url }) },
    { toolName: "fetch", input: "{}" },
  ];
  const model = new MockLanguageModelV3({
    doGenerate: async () => {
      const next = script.shift();
      return {
        content: [
          next
            ? { type: "tool-call", toolCallId: `${script.length}`, ...next }
            : { type: "text", text: "Done" },
        ],
        finishReason: { unified: next ? "tool-calls" : "stop", raw: undefined },
        usage: { inputTokens: {}, outputTokens: {} } as never,
        warnings: [],
      };
    },
  });
  const tools = ai.createTools(web.client);
  const { steps } = await generateText({ model, tools, prompt: "What is Raft?", stopWhen: stepCountIs(5) });
  expect(
    steps.flatMap((step) => step.toolResults).map(({ output }) => JSON.parse(String(output))),
  ).toMatchObject([
    { count: 2 },
    { status: "ok", title: top?.title },
    { status: "error", code: "invalid_input" },
  ]);
  expect(model.doGenerateCalls[0]?.tools?.[0]).toMatchObject({ inputSchema: { required: ["query"] } });
  expect(JSON.stringify(model.doGenerateCalls[2]?.prompt)).toContain(top?.title);
});

test("abort signals pass through", async () => {
  const { client, held } = echoClient();
  const controller = new AbortController();
  const { signal } = controller;
  const calls = Promise.allSettled([
    ai.createTools(client).search?.execute({ query: "hold 1" }, { abortSignal: signal }),
    langchain.createTools(client)[0]?.invoke({ query: "hold 2" }, { signal }),
    new langchain.SearchwrightRetriever(client).invoke("hold 3", { signal }),
  ]);
  await expect.poll(() => held.length).toBeGreaterThan(0);
  const reason = new Error("Enough");
  controller.abort(reason);
  expect(await calls).toEqual(Array(3).fill({ status: "rejected", reason }));
  await expect.poll(() => held.every((search) => search.signal.aborted)).toBe(true);
});

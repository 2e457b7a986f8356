import { http } from "searchwright";
import { createTools, type ToolClient } from "searchwright/ai";
import { expect, test } from "vitest";
import { createError } from "../../src/core/advice.js";
import { LOOPBACK, serve } from "../support/resources.js";
import { echoClient } from "./support.js";

const call = async (client: ToolClient, name: string, args: Record<string, unknown>) =>
  JSON.parse(String(await createTools(client)[name]?.execute(args)));

const stub = (search: () => Promise<unknown>) => ({ engines: ["a"], drivers: ["b"], search }) as never;

test("a URL in an error stays as it was asked, and fetch advises no engine", async () => {
  const { url } = await serve((request, response) => {
    response.writeHead(request.url === "/blank" ? 200 : 404, { "content-type": "text/html" }).end("<p></p>");
  });
  const { client } = echoClient(undefined, {
    drivers: [http()],
    network: { ...LOOPBACK, allowPrivate: true },
  });
  const missing = `${url}/docs/maxTokens?fullPage=1`;
  expect((await call(client, "fetch", { url: missing })).error).toContain(missing);
  const blank = await call(client, "fetch", { url: `${url}/blank` });
  expect(blank.code).toBe("unrecognized_page");
  expect(blank.error).not.toContain("engine");
});

test.each([
  [createError("timeout", "Slow.", [{ retry: true }, { raise: "timeoutMs" }]), "Slow. Try again."],
  [createError("blocked", "No.", ["drop {safeSearch}"]), "No. Drop safe_search. Try again later."],
  [createError("unrecognized_page", "Odd.", []), "Odd. Try another engine."],
])("a model reads %s as %s", async (error, text) => {
  const client = stub(() => Promise.reject(error));
  expect((await call(client, "search", { query: "q" })).error).toBe(text);
});

test("an unexpected exception is an internal_error", async () => {
  const client = stub(() => Promise.reject(new TypeError("oops")));
  expect(await call(client, "search", { query: "q" })).toMatchObject({ code: "internal_error" });
});

test("new fields of an answer and its rows reach the model", async () => {
  const results = [{ title: "t", url: "https://example.com/", snippet: "s", rank: 1, thumbnailUrl: "x" }];
  const answer = { kind: "search", results, attempts: [], warnings: [], relatedSearches: ["y"] };
  const client = stub(async () => answer);
  expect(await call(client, "search", { query: "q" })).toMatchObject({
    related_searches: ["y"],
    results: [{ thumbnail_url: "x" }],
  });
});

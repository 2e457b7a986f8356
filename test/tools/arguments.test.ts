import fc from "fast-check";
import { createTools } from "searchwright/ai";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { optional, publishedSchema, readArguments } from "../../src/tools/arguments.js";
import { echoClient } from "./support.js";

const schema = publishedSchema(
  z.object({
    text: z.string(),
    note: optional(z.string().check(z.maxLength(5), z.regex(/x/))),
    max_count: optional(z.int().check(z.gt(0)), "How many"),
    flag: optional(z.boolean()),
    level: optional(z.enum(["low", "high"])),
    names: optional(z.array(z.string())),
    rows: optional(z.array(z.object({ n: z.number(), label: optional(z.string()) }))),
  }),
);

test("the published schema has types, descriptions and required, and no bounds", () => {
  expect(schema.required).toEqual(["text"]);
  expect(schema.properties?.max_count).toEqual({ type: "integer", description: "How many" });
  expect(schema.properties?.note).toEqual({ type: "string" });
});

test.each([
  [{ note: null, max_count: "", flag: " ", level: "null", names: "", rows: "None" }, {}],
  [{ text: "" }, { text: "" }],
  [{ text: null }, {}],
  [
    { text: 2024, note: "none" },
    { text: "2024", note: "none" },
  ],
  [
    { max_count: " 3 ", flag: "True", level: "HIGH" },
    { max_count: 3, flag: true, level: "high" },
  ],
  [{ flag: 0 }, { flag: false }],
  [{ max_count: 1, maxCount: 2 }, { max_count: 1 }],
  [{ maxCount: "2" }, { max_count: 2 }],
  [{ names: "a, b" }, { names: ["a, b"] }],
  [{ names: '["a", 1]' }, { names: ["a", "1"] }],
  [{ rows: '[{"n": "1", "label": null}]' }, { rows: [{ n: 1 }] }],
  [
    { max_count: "many", flag: "maybe" },
    { max_count: "many", flag: "maybe" },
  ],
])("%j is read as %j", (sent, args) => {
  expect(readArguments(schema, sent)).toEqual({ args, ignored: [] });
});

test("whatever the arguments, a tool answers with a status", async () => {
  const tools = createTools(echoClient().client, { tools: ["search", "resume", "health"] });
  const names = fc.constantFrom(
    "query",
    "k",
    "engine",
    "freshness",
    "include_domains",
    "resume_token",
    "__proto__",
  );
  const sent = fc.oneof(fc.dictionary(names, fc.jsonValue({ maxDepth: 2 })), fc.jsonValue());
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.values(tools)), sent, async (tool, args) => {
      const { status, code } = JSON.parse(String(await tool.execute(args as never)));
      expect(status === "ok" || ["invalid_input", "token_expired"].includes(code)).toBe(true);
    }),
    { seed: 5, numRuns: 300 },
  );
});

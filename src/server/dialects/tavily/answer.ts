import { randomUUID } from "node:crypto";
import * as z from "zod/mini";
import type { FetchAnswer, Warning } from "../../../core/answers.js";
import { whole } from "../../../core/util/schemas.js";
import { defineTool, type Tool, type ToolCall } from "../../../tools/tool.js";

/** The most of one page in a `raw_content`. */
export const RAW_TOKENS = 100_000;
/** Tavily's chunks have up to 500 characters, and are joined by this. */
const CHUNK_TOKENS = 125;
const CHUNK_SEPARATOR = " [...] ";
const DEFAULT_CHUNKS = 3;

export const chunkCount = z.optional(whole(1, 20));
export const format = z.optional(z.enum(["markdown", "text"]));
export const seconds = z.optional(z.number().check(z.gt(0)));

/** Parameters that ask for something which this server does not have. The answer says so. */
const NOT_OFFERED: Record<string, string> = {
  include_answer: "No answer is generated, so answer is null.",
  include_favicon: "Favicons are not read, so favicon is null.",
  include_usage: "No credits are counted.",
  exact_match: "exact_match is ignored. The engines match quoted phrases by themselves.",
  cache_fallback: "cache_fallback is ignored.",
  filter_by_language: "Results are not filtered by language beyond what the engine does.",
  auto_parameters: "No parameters are chosen automatically.",
  allow_external: "Links to other sites are never followed.",
  max_breadth: "max_breadth is ignored. Use limit.",
  categories: "categories is ignored. Use instructions or select_paths.",
};

/** An endpoint whose answer gets Tavily's common fields, and our `warnings` beside them. */
export function defineEndpoint<Input extends z.ZodMiniObject>(
  name: string,
  input: Input,
  run: (args: z.output<Input>, call: ToolCall) => Promise<{ warnings: Warning[] } & Record<string, unknown>>,
): Tool {
  const notOffered = Object.fromEntries(
    Object.keys(NOT_OFFERED).map((key) => [key, z.optional(z.unknown())]),
  );
  return defineTool({
    name: `tavily/${name}`,
    description: `Tavily's /${name}.`,
    input: z.object({ ...notOffered, ...input.shape }),
    readOnly: true,
    async run(args: Record<string, unknown>, call) {
      const began = performance.now();
      const { warnings, ...body } = await run(args as z.output<Input>, call);
      const asked = Object.entries(NOT_OFFERED).flatMap(([key, message]) =>
        args[key] ? unsupported(message) : [],
      );
      const responseTime = Math.round((performance.now() - began) / 10) / 100;
      return {
        value: {
          ...body,
          response_time: responseTime,
          request_id: randomUUID(),
          warnings: [...warnings, ...asked],
        },
      };
    },
  });
}

export function unsupported(message: string): Warning {
  return { code: "unsupported_option", message };
}

/** The budget that holds `chunks` passages with their headings. */
export function tokensFor(chunks = DEFAULT_CHUNKS): number {
  return chunks * CHUNK_TOKENS * 2;
}

/** The best passages of a page that was fetched with a query, in page order. Undefined if none matches. */
export function bestChunks(
  { passages = [], warnings }: FetchAnswer,
  chunks = DEFAULT_CHUNKS,
): string | undefined {
  if (warnings.some(({ code }) => code === "no_match")) return undefined;
  const ranked = passages.filter(({ score }) => score !== 0).sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
  const best = new Set(ranked.slice(0, chunks));
  return (
    passages.flatMap((passage) => (best.has(passage) ? passage.text : [])).join(CHUNK_SEPARATOR) || undefined
  );
}

/** A page's warnings with its URL, and one more if its `raw_content` should have been whole and is not. */
export function pageWarnings(
  { url, warnings, nextCursor, tokens, totalTokens }: FetchAnswer,
  isRaw: boolean,
): Warning[] {
  const cut = {
    code: "partial",
    message: `raw_content holds ${tokens} of the page's ${totalTokens} tokens.`,
  };
  return [...warnings, ...(isRaw && nextCursor ? [cut] : [])].map(({ code, message }) => ({
    code,
    message: `${url}: ${message}`,
  }));
}

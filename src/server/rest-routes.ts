import type { OutgoingHttpHeaders } from "node:http";
import { VERSION } from "../core/version.js";
import { isObject } from "../tools/arguments.js";
import type { BoundTool, Caller, ToolResult } from "../tools/toolbox.js";
import { type Exchange, expectMethod, parseJson, Refusal, sendJson } from "./exchange.js";
import { searxngArguments, searxngBody } from "./searxng.js";

/** Serves each of the five tools at its own name, as localvily does, and `search` also as SearXNG does. */
export async function handleRest(
  exchange: Exchange,
  tools: BoundTool[],
  around: Caller["around"],
): Promise<void> {
  const { request, response, url, signal, base } = exchange;
  const [, first = "", rest] = /^\/([^/]*)\/?(.*)$/.exec(url.pathname) ?? [];
  if (first === "version") return sendJson(response, 200, JSON.stringify({ version: VERSION }));
  const name = first || "search";
  const tool = tools.find((candidate) => candidate.name === name);
  const { q, ...sent } = parametersOf(exchange);
  if (!tool || (rest && name !== "resume") || (!first && q === undefined)) {
    const paths = ["mcp", ...tools.map((known) => known.name), "healthz"].join(", /");
    throw new Refusal(404, "not_found", `There is nothing here. The paths are /${paths}.`);
  }
  expectMethod(request, ["GET", "POST"]);
  const caller = { signal, solveBase: base, around };
  if (name === "search" && (sent.format === "json" || !first)) {
    const { args, skip } = searxngArguments({ q, ...sent });
    const result = await tool.call(args, caller);
    const status = result.error ? (statusOf(result) ?? 503) : 200;
    return sendJson(
      response,
      status,
      JSON.stringify(searxngBody(JSON.parse(result.text), skip)),
      retryAfter(result),
    );
  }
  const result = await tool.call({ query: q, resume_token: rest, ...sent }, caller);
  // localvily's scripts read a failure from the body, and take any status but 200 for a fault of the request.
  sendJson(response, statusOf(result) ?? 200, result.text, retryAfter(result));
}

function parametersOf({ url, body, request }: Exchange): Record<string, unknown> {
  const isJson = /^\s*[{[]/.test(body) || (body && request.headers["content-type"]?.includes("json"));
  const posted = isJson ? parseJson(body) : fromQuery(new URLSearchParams(body));
  if (!isObject(posted)) throw new Refusal(400, "invalid_json", "The body must be a JSON object.");
  return { ...fromQuery(url.searchParams), ...posted };
}

/** A name that is repeated gives a list. */
function fromQuery(query: URLSearchParams): Record<string, unknown> {
  const lists = new Map<string, string[]>();
  for (const [name, value] of query) {
    if (!lists.get(name)?.push(value)) lists.set(name, [value]);
  }
  return Object.fromEntries(
    [...lists].map(([name, values]) => [name, values.length > 1 ? values : values[0]]),
  );
}

function statusOf({ error }: ToolResult): number | undefined {
  if (error?.code === "invalid_input") return 400;
  return error?.code === "rate_limited" ? 429 : undefined;
}

function retryAfter({ error }: ToolResult): OutgoingHttpHeaders {
  return error?.retryAfterMs ? { "retry-after": String(Math.ceil(error.retryAfterMs / 1000)) } : {};
}

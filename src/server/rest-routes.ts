import { VERSION } from "../core/version.js";
import { isObject } from "../tools/arguments.js";
import type { ToolClient } from "../tools/client.js";
import { bindTool, type Caller, type ToolOptions } from "../tools/toolbox.js";
import { localvily } from "./dialects/localvily.js";
import { searxng } from "./dialects/searxng.js";
import { site } from "./dialects/site.js";
import { tavily } from "./dialects/tavily/index.js";
import { type Exchange, expectMethod, HttpError, parseJson, sendJson } from "./exchange.js";

/** The first dialect that has an endpoint for a request serves it. */
const DIALECTS = [searxng, localvily, site, tavily];
const STATUSES: Record<string, number> = { invalid_input: 400, rate_limited: 429 };

/** Makes the handler for every path but `/mcp`. */
export function restHandler(client: ToolClient, options: ToolOptions, around: Caller["around"]) {
  const endpoints = DIALECTS.flatMap((dialect) =>
    dialect.endpoints.tools.map((tool) => ({
      dialect,
      ...bindTool(tool, dialect.endpoints, client, options),
    })),
  );
  return async (exchange: Exchange): Promise<void> => {
    const { request, response, url, signal, base } = exchange;
    const path = url.pathname.replace(/^\/|\/$/g, "");
    if (path === "version") return sendJson(response, 200, JSON.stringify({ version: VERSION }));
    const parameters = parametersOf(exchange);
    for (const { dialect, name, call } of endpoints) {
      const route = dialect.route(path, parameters);
      if (route?.name !== name) continue;
      expectMethod(request, ["GET", "POST"]);
      const { text, error } = await call(route.args, { signal, solveBase: base, around });
      const status = error
        ? (dialect.statuses?.[error.code] ?? STATUSES[error.code] ?? dialect.failureStatus)
        : 200;
      const headers = error?.retryAfterMs ? { "retry-after": `${Math.ceil(error.retryAfterMs / 1000)}` } : {};
      return sendJson(response, status, text, headers);
    }
    const paths = ["mcp", ...new Set(endpoints.map(({ name }) => name)), "healthz"].join(", /");
    throw new HttpError(404, "not_found", `There is nothing here. The paths are /${paths}.`);
  };
}

function parametersOf({ url, body, request }: Exchange): Record<string, unknown> {
  const isJson = /^\s*[{[]/.test(body) || (body && request.headers["content-type"]?.includes("json"));
  const posted = isJson ? parseJson(body) : fromQuery(new URLSearchParams(body));
  if (!isObject(posted)) throw new HttpError(400, "invalid_json", "The body must be a JSON object.");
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

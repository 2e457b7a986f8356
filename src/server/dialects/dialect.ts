import type { ToolSet } from "../../tools/tool.js";

/**
 * One HTTP API that the server imitates. Each endpoint is a `Tool` that calls the client and builds its body
 * from the typed answer, so it shares the tools' deadline, queue limit, argument conversion and redaction.
 */
export interface Dialect {
  endpoints: ToolSet;
  /** The endpoint that serves a request, with its arguments. `path` has no leading or trailing slash. */
  route(path: string, parameters: Record<string, unknown>): { name: string; args: object } | undefined;
  /** The HTTP status of a failure other than bad input (400) or a rate limit (429). */
  failureStatus: number;
  /** The codes that have another status. */
  statuses?: Record<string, number>;
}

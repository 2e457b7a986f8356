import { isObject, type JsonSchema, parseIfJson } from "../tools/arguments.js";
import type { ToolClient } from "../tools/client.js";
import type { FixedOptions } from "../tools/tool.js";
import { type BoundTool, bindTools, type ToolOptions, type ToolResult } from "../tools/toolbox.js";

export type { FixedOptions, JsonSchema, ToolClient, ToolOptions };

/** A tool for any framework, or for none. */
export interface PlainTool {
  /** With the prefix, if one was given. */
  name: string;
  /** What the model is told about the tool. */
  description: string;
  /** The arguments, as JSON Schema. */
  inputSchema: { type: "object"; properties: Record<string, JsonSchema>; required: string[] };
  /**
   * Runs the tool with the model's arguments, as an object or as JSON text. A failure is a result with
   * `status: "error"`, which tells the model what to do. It rejects only when `signal` aborts.
   */
  execute(input?: unknown, options?: { signal?: AbortSignal | undefined }): Promise<Record<string, unknown>>;
}

/**
 * searchwright's tools as plain objects.
 *
 * @example
 * ```ts
 * import { SearchClient } from "searchwright";
 * import { createTools } from "searchwright/tools";
 *
 * await using web = new SearchClient();
 * const tools = createTools(web, { fixed: { safeSearch: "strict", maxTokens: 2000 } });
 * const result = await tools.find(({ name }) => name === "search")?.execute({ query: "raft vs paxos" });
 * ```
 */
export function createTools(client: ToolClient, options: ToolOptions = {}): PlainTool[] {
  return bindTools(client, options, "createTools()").map(toPlain);
}

function toPlain({ name, description, inputSchema, call }: BoundTool): PlainTool {
  const { properties = {}, required = [] } = inputSchema;
  return {
    name,
    description,
    inputSchema: { type: "object", properties, required },
    async execute(input, options) {
      const args = typeof input === "string" ? parseIfJson(input) : input;
      return objectOf(await call(args, { signal: options?.signal }));
    },
  };
}

/** Most tools answer with an object. A list is put under `results`, and prose under `text` or `error`. */
function objectOf({ text, isJson, image, error }: ToolResult): Record<string, unknown> {
  const value: unknown = isJson ? JSON.parse(text) : text;
  const result = isObject(value)
    ? value
    : error
      ? { status: "error", error: value, code: error.code }
      : { [isJson ? "results" : "text"]: value };
  return image ? { ...result, image } : result;
}

import * as z from "zod/mini";
import { SearchwrightError } from "../core/errors.js";
import type { JsonSchema } from "../tools/arguments.js";
import type { BoundTool, Caller, ToolResult } from "../tools/toolbox.js";
import { openSchema } from "./standard-schema.js";

/** An `McpServer` of SDK v1 or v2. Their own types differ too much for one signature to name both. */
export interface McpServerLike {
  /** The SDK's own method. */
  registerTool(name: string, config: never, handler: never): unknown;
}

type Notify = (notification: { method: string; params: Record<string, unknown> }) => Promise<void>;

/** v2 gives a handler this as `mcpReq`; v1 gives it flat, and calls `notify` `sendNotification`. */
interface RequestContext {
  signal: AbortSignal;
  _meta?: { progressToken?: string | number };
  notify?: Notify;
  sendNotification?: Notify;
}

/** The interval of progress notifications, for clients that reset their timeout on each. */
const HEARTBEAT_MS = 10_000;

/** Registers `tools`. `caller` holds what `serveHttp` and `serveStdio` know about the connection. */
export function mountTools(server: McpServerLike, tools: BoundTool[], caller: Caller = {}): void {
  if (typeof server?.registerTool !== "function") {
    throw new SearchwrightError("invalid_input", "registerTools(): the server must be an McpServer.");
  }
  for (const tool of tools) {
    const config = {
      description: tool.description,
      inputSchema: schemaForBothSdks(tool.inputSchema),
      annotations: { readOnlyHint: tool.readOnly, openWorldHint: true },
    };
    const handler = (args: unknown, context: RequestContext & { mcpReq?: RequestContext }): Promise<object> =>
      callTool(tool, args, context.mcpReq ?? context, caller);
    server.registerTool(tool.name, config as never, handler as never);
  }
}

/** v1 takes only zod objects, and v2 reads `~standard`. To both this shows `schema` and rejects nothing. */
function schemaForBothSdks(schema: JsonSchema): object {
  const standard = openSchema(schema)["~standard"];
  const anyObject = z.looseObject({});
  anyObject._zod.toJSONSchema = standard.jsonSchema.input;
  return Object.defineProperty(anyObject, "~standard", { value: standard });
}

async function callTool(
  tool: BoundTool,
  args: unknown,
  request: RequestContext,
  caller: Caller,
): Promise<object> {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return toMcp(await tool.call(args, { ...caller, signal: request.signal }));
  let progress = 0;
  let latest = `Running ${tool.name}`;
  let isDone = false;
  const onProgress = (message = latest): void => {
    if (isDone || request.signal.aborted) return;
    latest = message;
    const params = { progressToken, progress: ++progress, message };
    // Ignore a failed send: a closed connection aborts the call anyway.
    (request.notify ?? request.sendNotification)?.({ method: "notifications/progress", params }).catch(
      () => {},
    );
  };
  const heartbeat = setInterval(onProgress, HEARTBEAT_MS);
  try {
    onProgress();
    return toMcp(await tool.call(args, { ...caller, signal: request.signal, onProgress }));
  } finally {
    isDone = true;
    clearInterval(heartbeat);
  }
}

function toMcp({ text, image, structured, isError }: ToolResult): object {
  return {
    content: [{ type: "text", text }, ...(image ? [{ type: "image", ...image }] : [])],
    ...(structured && { structuredContent: { result: JSON.parse(text) } }),
    ...(isError && { isError }),
  };
}

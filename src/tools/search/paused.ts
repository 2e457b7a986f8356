import { LRUCache } from "lru-cache";
import { isSearchwrightError } from "../../core/errors.js";
import type { ToolClient } from "../client.js";

/** What a tool needs to know about a paused call, beside its token. */
export interface PausedToolCall {
  /** The tool that was called. */
  tool: string;
  args: Record<string, unknown>;
}

// Keyed by client, because the HTTP server makes a new MCP server for every request.
const remembered = new WeakMap<ToolClient, LRUCache<string, PausedToolCall>>();

/** The paused calls of `client` by resume token, the most recent first. A token here may have expired. */
export function pausedCalls(client: ToolClient): LRUCache<string, PausedToolCall> {
  const calls = remembered.get(client) ?? new LRUCache({ max: 1000 });
  remembered.set(client, calls);
  return calls;
}

/** Settles as `work` does, and remembers the call if it pauses. */
export async function remembering<T>(client: ToolClient, call: PausedToolCall, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (isSearchwrightError(error) && error.resumeToken) pausedCalls(client).set(error.resumeToken, call);
    throw error;
  }
}

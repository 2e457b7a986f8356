import { isSearchwrightError } from "../../core/errors.js";
import type { ToolClient } from "../client.js";

/** What a tool needs to know about a paused call, beside its token. */
export interface PausedCall {
  /** The tool that was called. */
  tool: string;
  args: Record<string, unknown>;
}

const MAX_REMEMBERED = 1000;

// By client, and not by server or toolbox: a stateless server makes those anew for every request.
const remembered = new WeakMap<ToolClient, Map<string, PausedCall>>();

/** The paused calls of `client` by resume token, the oldest first. A token here may have expired. */
export function pausedCalls(client: ToolClient): Map<string, PausedCall> {
  const calls = remembered.get(client) ?? new Map();
  remembered.set(client, calls);
  return calls;
}

/** Settles as `work` does, and remembers the call if it pauses. */
export async function remembering<T>(client: ToolClient, call: PausedCall, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (isSearchwrightError(error) && error.resumeToken) {
      const calls = pausedCalls(client).set(error.resumeToken, call);
      for (const token of [...calls.keys()].slice(0, -MAX_REMEMBERED)) calls.delete(token);
    }
    throw error;
  }
}

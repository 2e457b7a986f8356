import type * as z from "zod/mini";
import type { SearchOptions } from "../client/types.js";
import type { SearchwrightError } from "../core/errors.js";
import type { BrowserSessions } from "../sessions/sessions.js";
import type { ToolClient } from "./client.js";

/** Options that the owner of the tools sets. A model is not shown their arguments, and cannot override them. */
export interface FixedOptions
  extends Pick<
    SearchOptions,
    | "includeDomains"
    | "excludeDomains"
    | "region"
    | "language"
    | "safeSearch"
    | "freshness"
    | "category"
    | "engine"
    | "driver"
  > {
  /** How many results a search gives. */
  maxResults?: number | undefined;
  /** The token budget of each answer that holds the text of pages. */
  maxTokens?: number | undefined;
}

/** What one call of a tool can use. */
export interface ToolCall {
  /** A server may make its client only when a tool first asks for it. */
  client(): Promise<ToolClient>;
  sessions?: BrowserSessions | undefined;
  /** What the owner has fixed. Those that the tool has an argument for are in its arguments too. */
  fixed: FixedOptions;
  /** Aborts when the caller cancels, or when `timeoutMs` is up. */
  signal: AbortSignal;
  /** The time within which the call has to answer. */
  timeoutMs: number;
  /** The names of the arguments that the tool has. */
  accepted: string[];
  /** The names of the arguments that were sent, but that the tool does not have. */
  ignored: string[];
  /** Tells the caller what is going on, if its protocol has progress messages. */
  progress(message: string): void;
  /** A tool's name as the model sees it, with the prefix. */
  nameOf(tool: string): string;
  /** A solve URL as this caller can reach it. */
  reachable(solveUrl: string): string;
}

/** A picture in a result. `data` is base64. */
export interface ToolImage {
  data: string;
  mimeType: string;
}

/** What a tool answers. */
export interface ToolOutput {
  /** A string reaches the model as it is, and anything else as JSON. */
  value: string | object;
  image?: ToolImage;
  /** Also gives MCP clients the value as `structuredContent.result`. */
  structured?: boolean;
}

/** One tool, as data. The MCP, LangChain, AI SDK and HTTP adapters are all built from it. */
export interface Tool<Input extends z.ZodMiniObject = z.ZodMiniObject> {
  name: string;
  /** Another tool's name in braces, as in `{resume}`, gets the prefix. */
  description: string;
  /** Strict types. What models send in their place is converted first: see `readArguments`. */
  input: Input;
  /** Further names that are taken for arguments, at any depth, and that models are not shown. */
  aliases?: Record<string, string>;
  readOnly: boolean;
  run(args: z.output<Input>, call: ToolCall): Promise<ToolOutput>;
}

/** Tools that are chosen together, and that fail in the same form. */
export interface ToolSet {
  tools: Tool[];
  /** Whether a failure sets MCP's `isError`: always, never, or if the `isError` option asks for it. */
  isError: "always" | "never" | "optional";
  /** The result for anything that went wrong. `args` are the call's, unchecked. */
  failure(error: SearchwrightError, args: Record<string, unknown>, call: ToolCall): Promise<ToolOutput>;
}

/** Gives `run` its argument types from `input`. */
export function defineTool<Input extends z.ZodMiniObject>(tool: Tool<Input>): Tool {
  return tool;
}

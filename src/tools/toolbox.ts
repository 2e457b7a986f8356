import * as z from "zod/mini";
import { createError, internalError } from "../core/advice.js";
import { isSearchwrightError, SearchwrightError } from "../core/errors.js";
import { check } from "../core/util/check.js";
import { describeDuration, MAX_TIMER_MS, withTimeout } from "../core/util/time.js";
import type { BrowserSessions } from "../sessions/sessions.js";
import { type JsonSchema, publishedSchema, readArguments } from "./arguments.js";
import { sessionsOf } from "./browser/define.js";
import { browserSet } from "./browser/set.js";
import type { ToolClient } from "./client.js";
import { fixedArguments, fixedOptionsSchema } from "./fixed.js";
import { chooseTools } from "./sets.js";
import type { FixedOptions, Tool, ToolCall, ToolImage, ToolOutput, ToolSet } from "./tool.js";

/** Which tools an agent gets, and how they answer. */
export interface ToolOptions {
  /**
   * Tool sets (`search`, `web-search`, `site`, `browser`) and single tools (`fetch`). `search` is the whole set, unless
   * another tool of that set is named too; `search/search` is that tool alone. Default: `["search"]`.
   */
  tools?: readonly string[] | undefined;
  /** Put before every tool's name, such as `web_`. Default: none. */
  prefix?: string | undefined;
  /** Makes failures of the `search` set also set MCP's `isError`. Default: false. */
  isError?: boolean | undefined;
  /** Every call answers within this time, with what it has by then. Default: 50000. */
  timeoutMs?: number | undefined;
  /** Options that you set for the model, such as domains, region, safe search and budgets. Default: none. */
  fixed?: FixedOptions | undefined;
  /** What the `browser` tools run on. Its passwords are redacted from every tool's answers. Closing it is up to you. */
  sessions?: BrowserSessions | undefined;
}

/** The rules of `ToolOptions`, for the options that extend them. */
export const toolOptionsShape = {
  tools: z.optional(z.array(z.string()).check(z.minLength(1))),
  prefix: z.optional(z.string().check(z.regex(/^[\w-]{0,32}$/, "must be up to 32 letters, digits, _ or -"))),
  isError: z.optional(z.boolean()),
  timeoutMs: z.optional(z.number().check(z.gte(1000), z.lte(MAX_TIMER_MS))),
  fixed: z.optional(fixedOptionsSchema),
  sessions: z.optional(
    z.custom<BrowserSessions>(
      (value) => typeof Object(value).redact === "function",
      "must be a BrowserSessions",
    ),
  ),
};

/** A client, or a function that makes it when it is first needed. */
export type ClientSource = ToolClient | (() => Promise<ToolClient>);

/** What an adapter or server passes along with one call. */
export interface Caller {
  signal?: AbortSignal | undefined;
  onProgress?: ((message: string) => void) | undefined;
  /** Where this caller reaches the `/solve/` pages, if not where the client says. */
  solveBase?: string | undefined;
  /** Wraps the work, so that a server can count, log or refuse it. What it throws is the call's failure. */
  around?:
    | ((tool: string, work: () => Promise<ToolOutput>, args: Record<string, unknown>) => Promise<ToolOutput>)
    | undefined;
}

/** A finished call, ready to be sent. */
export interface ToolResult {
  text: string;
  /** Whether `text` is JSON, and not prose. */
  isJson: boolean;
  image?: ToolImage | undefined;
  structured?: boolean | undefined;
  /** Why the call failed, for the surface's own use: `text` already tells the model. */
  error?: SearchwrightError | undefined;
  isError: boolean;
}

/** A tool with its client and options. */
export interface BoundTool {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  readOnly: boolean;
  /** Takes any arguments, and rejects only when the caller's signal aborts. */
  call(sent: unknown, caller?: Caller): Promise<ToolResult>;
}

const DEFAULT_TIMEOUT_MS = 50_000;
/** The share of the time limit that is reserved for sending the answer. */
const DELIVERY_SHARE = 0.02;
/** Only a loopback solve URL is rewritten for remote callers. Any other comes from `publicUrl`. */
const LOOPBACK_ORIGIN = /^http:\/\/(127\.0\.0\.1|localhost|\[::1\]):\d+(?=\/solve\/)/;

/** The tools that `options` choose, over `client`. `subject` opens the message about a bad option. */
export function bindTools(client: ClientSource, options: ToolOptions, subject: string): BoundTool[] {
  check(z.strictObject(toolOptionsShape), options, subject);
  if (typeof client !== "function" && typeof client?.search !== "function") {
    throw new SearchwrightError("invalid_input", `${subject}: the client must be a SearchClient.`);
  }
  const chosen = [...chooseTools(options.tools ?? ["search"])];
  if (chosen.some(([, set]) => set === browserSet)) sessionsOf(options);
  return chosen.map(([tool, set]) => bindTool(tool, set, client, options));
}

/** One tool with its deadline, argument checks and redaction. `options` must have been checked. */
export function bindTool(tool: Tool, set: ToolSet, client: ClientSource, options: ToolOptions): BoundTool {
  const nameOf = (name: string): string => (options.prefix ?? "") + name;
  const name = nameOf(tool.name);
  const { sessions, fixed = {} } = options;
  const redact = (text: string): string => sessions?.redact(text) ?? text;
  const fixedArgs = set === browserSet ? {} : fixedArguments(tool, fixed);
  const shown = Object.entries(tool.input.shape).filter(([argument]) => !(argument in fixedArgs));
  const inputSchema = publishedSchema(z.object(Object.fromEntries(shown)));
  const timeoutMs = (options.timeoutMs ?? DEFAULT_TIMEOUT_MS) * (1 - DELIVERY_SHARE);
  const onTimeout = (): SearchwrightError =>
    createError("timeout", `${name} had no answer within ${describeDuration(timeoutMs)}.`, [{ retry: true }]);

  async function call(sent: unknown, caller: Caller = {}): Promise<ToolResult> {
    const { args: given, ignored } = readArguments(inputSchema, sent, tool.aliases);
    const args = { ...given, ...fixedArgs };
    const callWith = (signal: AbortSignal): ToolCall => ({
      client: async () => (typeof client === "function" ? client() : client),
      sessions,
      fixed,
      signal,
      timeoutMs,
      accepted: shown.map(([argument]) => argument),
      ignored,
      nameOf,
      progress: (message) => caller.onProgress?.(redact(message)),
      reachable: (url) => url.replace(LOOPBACK_ORIGIN, (origin) => caller.solveBase ?? origin),
    });
    const work = (): Promise<ToolOutput> =>
      withTimeout({ ms: timeoutMs, signal: caller.signal, onTimeout }, (signal) =>
        tool.run(check(tool.input, args, name), callWith(signal)),
      ).catch((thrown: unknown) => {
        throw caller.signal?.aborted ? thrown : asOwnError(thrown, name);
      });
    try {
      const output = await (caller.around ? caller.around(tool.name, work, args) : work());
      return { ...render(output, redact), isError: false };
    } catch (thrown) {
      caller.signal?.throwIfAborted();
      const error = asOwnError(thrown, name);
      const output = await set.failure(error, args, callWith(AbortSignal.abort(error)));
      const isAsked = set.isError === "optional" && options.isError && error.code !== "action_required";
      return { ...render(output, redact), error, isError: set.isError === "always" || Boolean(isAsked) };
    }
  }

  const description = tool.description.replace(/\{(\w+)\}/g, (_, other: string) => nameOf(other));
  return { name, description, inputSchema, readOnly: tool.readOnly, call };
}

/** Serializes a tool's output. Every string in it is redacted here, whatever its field. */
function render(
  { value, ...rest }: ToolOutput,
  redact: (text: string) => string,
): Omit<ToolResult, "isError"> {
  const replacer = (_: string, part: unknown): unknown => (typeof part === "string" ? redact(part) : part);
  const isJson = typeof value !== "string";
  return { ...rest, isJson, text: isJson ? JSON.stringify(value, replacer) : redact(value) };
}

function asOwnError(thrown: unknown, name: string): SearchwrightError {
  return isSearchwrightError(thrown) ? thrown : internalError(name, thrown);
}

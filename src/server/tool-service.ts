import { McpServer, type Transport } from "@modelcontextprotocol/server";
import { mountTools } from "../adapters/mcp-tools.js";
import type { Logger } from "../client/types.js";
import { isSearchwrightError, messageOf, SearchwrightError } from "../core/errors.js";
import { completeUrl, webUrl } from "../core/util/urls.js";
import { VERSION } from "../core/version.js";
import { type BoundTool, bindTools, type ClientSource } from "../tools/toolbox.js";
import type { ServerOptions } from "./options.js";

const RETRY_AFTER_MS = 5000;
const HOST_SHARE = 0.25;

/** Takes `"arguments": null` for no arguments. The SDK would refuse the call before any tool saw it. */
class LenientServer extends McpServer {
  override connect(transport: Transport): Promise<void> {
    // The SDK calls the listener that it finds on a transport ahead of its own.
    const { onmessage } = transport;
    transport.onmessage = (message, extra) => {
      if ("method" in message && message.method === "tools/call" && message.params?.arguments === null) {
        message.params.arguments = {};
      }
      onmessage?.(message, extra);
    };
    return super.connect(transport);
  }
}

/** What both servers share: the tools, one limit on concurrent calls, and a log line for each. */
export class ToolService {
  readonly #tools: BoundTool[];
  readonly #name: string;
  readonly #maxQueue: number;
  readonly #logger: Logger | undefined;
  /** How many calls run or wait, by the host that they load from. "" stands for all other calls. */
  readonly #calls = new Map<string, number>();

  constructor(client: ClientSource, options: ServerOptions, subject: string) {
    const { maxQueue = 100, logger, ...toolOptions } = options;
    this.#tools = bindTools(client, toolOptions, subject);
    this.#maxQueue = maxQueue;
    this.#logger = logger;
    // plsearch's scripts know their server by this name.
    const hasWebSearch = this.#tools.some(({ name }) => name === "Web_search");
    this.#name = hasWebSearch ? "Web_search" : "searchwright";
  }

  /** An MCP server for one connection or request. */
  mcpServer(solveBase?: string): McpServer {
    const capabilities = { tools: { listChanged: false } };
    const server = new LenientServer({ name: this.#name, version: VERSION }, { capabilities });
    mountTools(server, this.#tools, { solveBase, around: this.around });
    return server;
  }

  /** Runs one call, unless the queue is full. `health` always runs: it is needed to diagnose a full queue. */
  readonly around = async <T>(
    tool: string,
    work: () => Promise<T>,
    args: Record<string, unknown>,
  ): Promise<T> => {
    const started = performance.now();
    let fields: Record<string, string> = { outcome: "ok" };
    const host = hostOf(args);
    this.#count(host, 1);
    try {
      if (this.#queueLengthFor(host) > this.#maxQueue && tool !== "health") throw this.#full();
      return await work();
    } catch (error) {
      // Log the code and not the message, which may quote a query or URL. A bug's cause is logged too.
      const failure = isSearchwrightError(error) ? error : undefined;
      fields = { outcome: failure?.code ?? "aborted" };
      const isBug = failure?.code === "engine_error" || failure?.code === "internal_error";
      if (isBug && failure.cause) fields.cause = messageOf(failure.cause);
      throw error;
    } finally {
      this.#count(host, -1);
      this.#logger?.info?.("call", { tool, ...fields, durationMs: Math.round(performance.now() - started) });
    }
  };

  #count(host: string, change: number): void {
    const count = (this.#calls.get(host) ?? 0) + change;
    if (count > 0) this.#calls.set(host, count);
    else this.#calls.delete(host);
  }

  /** Another host's calls count only up to its share, so that a dead or slow host shuts out only its own callers. */
  #queueLengthFor(own: string): number {
    const share = Math.floor(this.#maxQueue * HOST_SHARE) || 1;
    let length = 0;
    for (const [host, count] of this.#calls) length += host && host !== own ? Math.min(count, share) : count;
    return length;
  }

  #full(): SearchwrightError {
    const message = `The server is busy: its queue of ${this.#maxQueue} calls is full.`;
    return new SearchwrightError("rate_limited", message, { retryAfterMs: RETRY_AFTER_MS });
  }
}

/** The host of a call's URL, or of the first of its URLs. */
function hostOf({ url, urls }: Record<string, unknown>): string {
  const [first] = [url ?? urls].flat();
  return (typeof first === "string" && webUrl(completeUrl(first))?.host) || "";
}

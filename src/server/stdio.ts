import { StdioServerTransport, serveStdio as serve } from "@modelcontextprotocol/server/stdio";
import { check } from "../core/util/check.js";
import { isRunning } from "../core/util/platform.js";
import type { ToolClient } from "../tools/client.js";
import { type ServerOptions, serverOptionsSchema } from "./options.js";
import { ToolService } from "./tool-service.js";

/** A running stdio server. */
export interface StdioServer {
  /** Resolves when the server has stopped: stdin closed, the parent process died, or `close` was called. */
  readonly closed: Promise<void>;
  /** Aborts the calls that are running. The client stays open. */
  close(): Promise<void>;
}

const PARENT_CHECK_MS = 1000;

/**
 * Serves MCP on this process's stdin and stdout. `client` may be a function, which is called when a tool
 * first needs it. Close the client once `closed` resolves.
 */
export function serveStdio(
  client: ToolClient | (() => Promise<ToolClient>),
  options: ServerOptions = {},
): StdioServer {
  check(serverOptionsSchema, options, "serveStdio()");
  const service = new ToolService(client, options, "serveStdio()");
  const transport = new StdioServerTransport();
  const handle = serve(() => service.mcpServer(), {
    transport,
    onerror: (error) => options.logger?.warn?.("protocol error", { error: error.name }),
  });
  // Stdin stays open if another process inherited it. Windows keeps the id of a parent that has died.
  const parent = process.ppid;
  const isOrphan = (): boolean => process.ppid !== parent || (parent > 0 && !isRunning(parent));
  const watch = setInterval(() => isOrphan() && void handle.close(), PARENT_CHECK_MS).unref();
  const closed = new Promise<void>((resolve) => {
    const endConnection = transport.onclose;
    transport.onclose = () => {
      endConnection?.();
      clearInterval(watch);
      resolve();
    };
  });
  return { closed, close: () => handle.close() };
}

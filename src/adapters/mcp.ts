import type { ToolClient } from "../tools/client.js";
import type { FixedOptions } from "../tools/tool.js";
import { bindTools, type ToolOptions } from "../tools/toolbox.js";
import { type McpServerLike, mountTools } from "./mcp-tools.js";

export type { FixedOptions, McpServerLike, ToolClient, ToolOptions };

/**
 * Adds searchwright's tools to your own `McpServer`, of SDK v1 or v2, beside its other tools. It starts no
 * browser. Closing the client is up to you.
 */
export function registerTools(server: McpServerLike, client: ToolClient, options: ToolOptions = {}): void {
  mountTools(server, bindTools(client, options, "registerTools()"));
}

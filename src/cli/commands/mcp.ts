import { abortable } from "../../core/util/time.js";
import { isApiEngineName } from "../../engines/names.js";
import { networkSchema } from "../../network/options.js";
import { serveStdio } from "../../server/stdio.js";
import { type Command, EXIT } from "../command.js";
import { prepare } from "../serving.js";
import type { Settings } from "../settings/load.js";

export const command: Command = {
  name: "mcp",
  summary: "Serve the tools to one MCP client over stdio",
  flags: {},
  settings: ["client", "tools"],
  examples: ["claude mcp add searchwright -- npx -y searchwright mcp", "searchwright mcp --tools web-search"],
  async run({ settings, output, signal }) {
    const serving = await prepare(settings);
    try {
      if (needsClientToCheck(settings)) await serving.client();
      const server = serveStdio(serving.client, serving.options);
      if (process.stdin.isTTY)
        output.note("Serving MCP on stdin and stdout. An MCP client starts this itself.");
      await abortable(server.closed, signal).catch(server.close);
      return EXIT.ok;
    } finally {
      await serving.close();
    }
  },
};

/** Listing the tools needs no client. But some bad settings fail only in its constructor, so check them now. */
function needsClientToCheck({ configFile, client, server }: Settings): boolean {
  // A wrong `executablePath` shows only when the browser starts.
  const hasOptions = client.drivers
    .flatMap(Object.keys)
    .some((key) => key !== "name" && key !== "executablePath");
  const needsKey = client.engines.some(({ name }) => isApiEngineName(name));
  const hasBadNetwork = !networkSchema.safeParse(client.network ?? {}).success;
  return Boolean(configFile || needsKey || server.redisUrl || hasOptions || hasBadNetwork);
}

import { once } from "node:events";
import { loadBackend } from "../../browser/backend.js";
import { serveHttp } from "../../server/http.js";
import { type Command, EXIT } from "../command.js";
import { prepare } from "../serving.js";

export const command: Command = {
  name: "serve",
  summary: "Serve the tools over HTTP: MCP, plain JSON, and SearXNG's and Tavily's APIs",
  flags: {},
  settings: ["client", "address", "tools", "http"],
  examples: [
    "searchwright serve",
    "searchwright serve --tools search,web-search --log-file searchwright.log",
    "SEARCHWRIGHT_TOKEN=… searchwright serve --host 0.0.0.0 --allowed-hosts search.internal",
  ],
  async run({ settings, output, signal }) {
    const { host, port, token, allowedHosts, publicUrl, maxBodyBytes, drainMs, logFile } = settings.server;
    const serving = await prepare(settings, { handOff: { publicUrl } });
    try {
      // Importing the backend blocks the event loop, so it is done before there are callers to hold up.
      const stealth = settings.client.drivers.find(({ name }) => name === "stealth");
      const backend = stealth?.backend === "rebrowser" ? stealth.backend : undefined;
      // The first call that needs the backend reports a failure.
      if (stealth) await loadBackend(backend).catch(() => {});
      const http = { host, port, token, allowedHosts, publicUrl, maxBodyBytes, drainMs };
      const server = await serveHttp(await serving.client(), { ...serving.options, ...http });
      const { logger } = serving.options;
      logger.info?.("listening", { url: `${server.url}/mcp`, host, port: server.port, pid: process.pid });
      if (logFile || process.stderr.isTTY) output.note(`Serving MCP at ${server.url}/mcp`);
      if (!signal.aborted) await once(signal, "abort");
      logger.info?.("draining", {});
      await server.close();
      logger.info?.("stopped", {});
      return EXIT.ok;
    } finally {
      await serving.close();
    }
  },
};

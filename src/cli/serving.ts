import { check } from "../core/util/check.js";
import { type JsonLogger, jsonLogger } from "../server/log.js";
import type { ServerOptions } from "../server/options.js";
import { fixedOptionsSchema } from "../tools/fixed.js";
import type { ClientExtras, OpenClient } from "./open-client.js";
import type { Settings } from "./settings/load.js";

/** What `mcp` and `serve` both need. */
interface Serving {
  options: ServerOptions & { logger: JsonLogger };
  /** Loads and makes the client, the first time that it is asked for. */
  client(): Promise<OpenClient["client"]>;
  /** Closes the client, with its browser, and then the log. */
  close(): Promise<void>;
}

/** Opens the log, and turns the settings into a server's options. */
export async function prepare(settings: Settings, extras?: ClientExtras): Promise<Serving> {
  const { tools, fixed, toolPrefix, isError, toolTimeoutMs, maxQueue, logFile, token } = settings.server;
  if (fixed) check(fixedOptionsSchema, fixed, "--fixed");
  const hasBrowser = tools?.some((name) => name.startsWith("browser"));
  const browser = hasBrowser ? await (await import("./open-sessions.js")).openSessions(settings) : undefined;
  const sessions = browser?.sessions;
  // Remove the passwords from the environment, which browser processes would inherit.
  for (const name of Object.keys(process.env)) if (name.startsWith("PWD_")) delete process.env[name];
  const redact = (line: string): string => {
    const text = sessions?.redact(line) ?? line;
    // A short token is not redacted, because it would also match inside ordinary words.
    return token && token.length >= 8 ? text.replaceAll(token, "[REDACTED]") : text;
  };
  const logger = await jsonLogger({ file: logFile, redact });
  for (const notice of browser?.notices ?? []) logger.warn?.(notice, {});
  let opening: Promise<OpenClient> | undefined;
  return {
    options: {
      tools,
      fixed,
      prefix: toolPrefix,
      isError,
      timeoutMs: toolTimeoutMs,
      maxQueue,
      logger,
      sessions,
    },
    async client() {
      opening ??= import("./open-client.js").then(({ openClient }) =>
        openClient(settings, { ...extras, logger }),
      );
      return (await opening).client;
    },
    async close() {
      const closed = sessions?.close();
      await (await opening?.catch(() => undefined))?.close();
      await closed;
      await logger.close();
    },
  };
}

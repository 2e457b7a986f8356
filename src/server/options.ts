import * as z from "zod/mini";
import type { Logger } from "../client/types.js";
import { timerDuration, whole } from "../core/util/schemas.js";
import { isWebUrl } from "../core/util/urls.js";
import { type ToolOptions, toolOptionsShape } from "../tools/toolbox.js";

/** The options of `serveStdio`, which `serveHttp` also takes. */
export interface ServerOptions extends ToolOptions {
  /** Calls that may run or wait at once. Further ones are refused at once. Default: 100. */
  maxQueue?: number | undefined;
  /** Gets a line for each call and each refusal, with no arguments or secrets. Default: none. */
  logger?: Logger | undefined;
}

/** The options of `serveHttp`. */
export interface HttpServerOptions extends ServerOptions {
  /** The address to listen on. Any but a loopback address needs `token`. Default: 127.0.0.1. */
  host?: string | undefined;
  /** 0 takes any free port. Default: 8765. */
  port?: number | undefined;
  /** The bearer token that callers must give. Default: none. */
  token?: string | undefined;
  /** Further names in the `Host` header: `name`, `name:port`, `*.domain`, or `*` for all. */
  allowedHosts?: string[] | undefined;
  /** Where people reach this server, for `solve_url`. Default: where each caller reached it. */
  publicUrl?: string | undefined;
  /** The largest request body. A larger one gets status 413. Default: 1048576. */
  maxBodyBytes?: number | undefined;
  /** How long `close` waits for the calls that are running. Default: 50000. */
  drainMs?: number | undefined;
}

const count = z.optional(whole(1));
const HOST_PATTERN = /^(\*|(\*\.)?[\w.-]+(:\d+)?|\[[\da-f:.]+\](:\d+)?)$/i;
const isPlainUrl = (text: string): boolean => isWebUrl(text) && !/[?#@]/.test(text);

export const serverOptionsSchema = z.strictObject({
  ...toolOptionsShape,
  maxQueue: count,
  logger: z.optional(z.custom<Logger>((value) => typeof value === "object" && value, "must be an object")),
});

export const httpOptionsSchema = z.extend(serverOptionsSchema, {
  host: z.optional(z.string().check(z.minLength(1))),
  port: z.optional(whole(0, 65_535)),
  // `checkTokenForm` checks the rest, because a schema error would quote the token.
  token: z.optional(z.string()),
  allowedHosts: z.optional(
    z.array(z.string().check(z.regex(HOST_PATTERN, "must be a name, name:port or *.domain, with no scheme"))),
  ),
  publicUrl: z.optional(z.string().check(z.refine(isPlainUrl, "must be an http or https URL with no query"))),
  maxBodyBytes: count,
  drainMs: z.optional(timerDuration),
});

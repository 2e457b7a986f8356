import * as z from "zod/mini";
import type { Driver } from "../../core/driver.js";
import { check } from "../../core/util/check.js";
import { cookieDigest } from "../../core/util/cookie-digest.js";
import type { HttpSession } from "./session.js";

/** The options of `http`. */
export interface HttpOptions {
  /** The `User-Agent` header. Default: that of a desktop Firefox. */
  userAgent?: string | undefined;
  /** The `Accept-Language` header. Default: `en-US,en;q=0.5`. */
  acceptLanguage?: string | undefined;
}

/** Firefox sends no client hints, so nothing else in a request contradicts this. */
export const DEFAULT_USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

const headerValue = z.optional(
  z
    .string()
    .check(z.regex(/^[!-~][ -~]{0,999}$/, { error: "must be one line of 1 to 1000 ASCII characters" })),
);

const optionsSchema = z.strictObject({ userAgent: headerValue, acceptLanguage: headerValue });

/**
 * A driver with no browser, for static pages and DuckDuckGo's html site. It runs no scripts, cannot show
 * a page to a person, and keeps its cookies in memory until it is closed.
 */
export function http(options: HttpOptions = {}): Driver {
  const { userAgent = DEFAULT_USER_AGENT, acceptLanguage = "en-US,en;q=0.5" } = check(
    optionsSchema,
    options,
    "http()",
  );
  let session: HttpSession | undefined;
  return {
    name: "http",
    scripts: false,
    async open({ guard, signal }) {
      const [{ HttpSession }, { HttpTab }] = await Promise.all([import("./session.js"), import("./tab.js")]);
      signal.throwIfAborted();
      session ??= new HttpSession({ "user-agent": userAgent, "accept-language": acceptLanguage });
      return new HttpTab(session, guard);
    },
    cookieDigest: async (url) => cookieDigest([(await session?.cookiesFor(url)) ?? ""]),
    health: async () => ({ state: session ? "running" : "idle", available: true }),
    async close() {
      const ending = session;
      session = undefined;
      await ending?.close();
    },
  };
}

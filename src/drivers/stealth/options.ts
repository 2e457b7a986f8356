import * as z from "zod/mini";
import { timerDuration } from "../../core/util/schemas.js";

/** Options of `stealth()`. */
export interface StealthOptions {
  /**
   * The browser profile's folder. While another process uses it, calls fail with `profile_in_use`.
   * Default: `profiles/default` in the client's `stateDir`, or a sibling of it while that is busy.
   */
  profileDir?: string | undefined;
  /** The browser to run. Default: an installed Chrome, Edge or Chromium, else patchright's download. */
  executablePath?: string | undefined;
  /** `visible` shows the browser's window all the time. Default: `hidden`. */
  display?: "hidden" | "visible" | undefined;
  /** `rebrowser` needs the `rebrowser-playwright` package. Default: `patchright`. */
  backend?: "patchright" | "rebrowser" | undefined;
  /** More flags for the browser, such as `--accept-lang=de-DE,de`. A proxy goes in the client's `network.proxy`. */
  args?: string[] | undefined;
  /**
   * Use a browser even if a company's proxy policy takes the SSRF guard's proxy and `network.proxy` out of its
   * path. Only part of its traffic is then checked: see docs/network.md. Default: false.
   */
  allowManagedProxy?: boolean | undefined;
  /** How long the browser stays warm after its last call. Default: 60000. */
  idleMs?: number | undefined;
  /**
   * Use the browser at this DevTools URL (`http`, `https`, `ws` or `wss`) and start none. Its traffic does
   * not pass the guard's proxy, so only part of it is checked: see docs/browser.md.
   */
  cdpUrl?: string | undefined;
}

/** Flags that would take the browser past the SSRF guard, or away from its profile. */
const RESERVED_FLAG =
  /^--?(proxy-(server|pac-url|auto-detect|bypass-list)|no-proxy-server|user-data-dir|remote-debugging-pipe)(=|$)/;

const path = z.string().check(z.minLength(1));

const flag = z.string().check(
  z.regex(/^-/, { error: "must be a flag, such as --accept-lang=de" }),
  z.refine((arg) => !RESERVED_FLAG.test(arg), {
    error: "cannot set the proxy, profile or debugging pipe (use network.proxy or profileDir)",
  }),
);

const cdpUrl = z.string().check(
  z.refine((url) => /^(http|ws)s?:\/\//i.test(url) && URL.canParse(url), {
    error: "must be an http, https, ws or wss URL, such as http://127.0.0.1:9222",
  }),
);

export const stealthSchema = z.strictObject({
  profileDir: z.optional(path),
  executablePath: z.optional(path),
  display: z.optional(z.enum(["hidden", "visible"])),
  backend: z.optional(z.enum(["patchright", "rebrowser"])),
  args: z.optional(z.array(flag)),
  allowManagedProxy: z.optional(z.boolean()),
  idleMs: z.optional(timerDuration),
  cdpUrl: z.optional(cdpUrl),
});

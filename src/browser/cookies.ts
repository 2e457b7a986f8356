import { readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrowserContext, Cookie } from "patchright";
import { ignore } from "./lifetime.js";

// Chromium drops session cookies when it ends, and writes the others only every 30 s. A solved challenge or
// a login often lives in either kind, so what Chromium would lose is stored in the profile until the next start.
const FILE = "searchwright-cookies.json";

/** Whether Chromium would drop the cookie even on a clean exit. */
export function isSessionCookie(cookie: Cookie): boolean {
  return cookie.expires < 0;
}

/** Stores `cookies` for the profile's next browser, in place of any stored before. Never rejects. */
export async function storeCookies(dir: string, cookies: Cookie[]): Promise<void> {
  const file = join(dir, FILE);
  if (cookies.length === 0) return rm(file, { force: true }).catch(ignore);
  await writeFile(`${file}.new`, JSON.stringify({ version: 1, cookies }), { mode: 0o600 })
    .then(() => rename(`${file}.new`, file))
    .catch(ignore);
}

/** Gives a new browser the stored cookies that it lacks. A damaged file costs only those cookies. */
export async function restoreCookies(dir: string, context: BrowserContext): Promise<void> {
  const stored = await readFile(join(dir, FILE), "utf8").then(JSON.parse).catch(ignore);
  if (stored?.version !== 1 || !Array.isArray(stored.cookies)) return;
  const identity = (cookie?: Cookie): string => `${cookie?.domain} ${cookie?.path} ${cookie?.name}`;
  const present = new Set((await context.cookies()).map(identity));
  const missing = (stored.cookies as Cookie[]).filter((cookie) => !present.has(identity(cookie)));
  // One cookie that the browser rejects fails the whole batch.
  await context
    .addCookies(missing)
    .catch(() => Promise.allSettled(missing.map((cookie) => context.addCookies([cookie]))));
}

/** False for a profile on which no browser has run. Chromium keeps its cookies in the folder `Default`. */
export async function mayHaveCookies(dir: string): Promise<boolean> {
  const names = await readdir(dir).catch((): string[] => []);
  return names.some((name) => name === FILE || name === "Default");
}

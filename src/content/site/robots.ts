import robotsParser from "robots-parser";
import { decodeText } from "../charset.js";

/** The name under which a robots.txt can address this crawler. Without such a group, `*` applies. */
const PRODUCT_TOKEN = "searchwright";

/** A robots.txt, and the origin that it rules. */
export interface RobotsFile {
  origin: string;
  text: string;
}

/** The last file, kept parsed because a crawl asks about the same one for every page. */
let last: (RobotsFile & { rules: ReturnType<typeof robotsParser> }) | undefined;

function rulesOf({ origin, text }: RobotsFile): ReturnType<typeof robotsParser> {
  if (last?.origin !== origin || last.text !== text) {
    last = {
      origin,
      text,
      rules: robotsParser(`${origin}/robots.txt`, withOneSpelling(withFieldsMended(text))),
    };
  }
  return last.rules;
}

/** Mends a misspelled field, a missing colon and a twice-encoded BOM, each of which would void a site's rules. */
function withFieldsMended(text: string): string {
  return text
    .replace(/^ï»¿/, "")
    .replace(/^[ \t]*user[ _-]?agent[ \t:]+/gim, "User-agent: ")
    .replace(/^[ \t]*dis{1,2}al{1,2}ow[ \t:]+/gim, "Disallow: ")
    .replace(/^[ \t]*allow[ \t]+(?=\/)/gim, "Allow: ");
}

/** RFC 9309 compares paths with unreserved characters decoded. `'` is escaped, as `URL` does it in a query. */
function withOneSpelling(text: string): string {
  return text
    .replace(/%[2-7][\da-f]/gi, (encoded) => /[\w.~-]/.exec(decodeURIComponent(encoded))?.[0] ?? encoded)
    .replaceAll("'", "%27");
}

/** Decodes a robots.txt, and reads the lines that are not about single URLs. */
export async function readRobots(file: {
  origin: string;
  bytes: Uint8Array;
  truncated: boolean;
}): Promise<RobotsFile & { crawlDelayMs: number; sitemaps: string[] }> {
  const whole = await decodeText(file.bytes, "text/plain");
  // Half of an `Allow` line would allow more than the site does.
  const text = file.truncated
    ? whole.slice(0, Math.max(whole.lastIndexOf("\n"), whole.lastIndexOf("\r")) + 1)
    : whole;
  const rules = rulesOf({ origin: file.origin, text });
  const crawlDelayMs = Math.max(0, rules.getCrawlDelay(PRODUCT_TOKEN) ?? 0) * 1000;
  return { origin: file.origin, text, crawlDelayMs, sitemaps: rules.getSitemaps() };
}

/** Whether the file allows each of `urls`, which are on its origin. */
export function robotsAllow({ urls, ...file }: RobotsFile & { urls: string[] }): boolean[] {
  const rules = rulesOf(file);
  return urls.map((url) => {
    const { origin, pathname, search } = new URL(url);
    // The parser escapes these characters in its rules, and `URL` leaves them as they are.
    const path = withOneSpelling(pathname + search).replace(/[[\\\]^`{|}]/g, encodeURIComponent);
    return rules.isAllowed(origin + path, PRODUCT_TOKEN) === true;
  });
}

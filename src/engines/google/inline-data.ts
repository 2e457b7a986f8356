import type { DomElement } from "../dom.js";
import { type Destination, destinationOf } from "../links.js";
import type { Serp } from "../page.js";
import { unescapeScript } from "./links.js";

/** The position of the link in a result's record. */
const LINK_FIELD = 17;
const MAX_RECORD_LENGTH = 4096;
/** A record begins as `"KEY":[` in an object, or as `W_jd['KEY']=[`. */
const RECORD_START = /["']([\w+/=-]{1,64})["'](?:\s?:|\]\s?=)\s?\[/g;
const TOKEN = /"(?:[^"\\]|\\.)*"?|[[\]{},]/g;

/**
 * Gives the destination that the page's inline data (`W_jd`) holds for a result, from some of the
 * result's elements. They are matched only by the key in `jsdata`: an ad can share a record's token or title.
 */
export function inlineLinks(page: Serp): (elements: DomElement[]) => Destination | undefined {
  let records: Map<string, string> | undefined;
  return (elements) => {
    records ??= recordsIn(page.scripts);
    const known = records;
    const keys = elements.flatMap(({ attribs }) => attribs.jsdata?.match(/(?<=;)[^;\s]+(?!\S)/g) ?? []);
    const links = keys.flatMap((key) => destinationOf(linkIn(known.get(key) ?? ""), page) ?? []);
    const [link] = links;
    return link && !link.unresolved && links.every(({ url }) => url === link.url) ? link : undefined;
  };
}

/** The start of each record, after its opening bracket, by key. */
function recordsIn(scripts: string[]): Map<string, string> {
  const records = new Map<string, string>();
  for (const script of scripts.filter((text) => text.includes("W_jd"))) {
    for (const { 0: start, 1: key = "", index } of script.matchAll(RECORD_START)) {
      records.set(key, script.slice(index + start.length, index + MAX_RECORD_LENGTH));
    }
  }
  return records;
}

function linkIn(record: string): string | undefined {
  let depth = 0;
  let field = 0;
  for (const [token] of record.matchAll(TOKEN)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else if (depth === 0 && token === ",") field++;
    else if (depth === 0 && field === LINK_FIELD) {
      return token.endsWith('"') ? unescapeScript(token.slice(1, -1)) : undefined;
    }
    if (depth < 0 || field > LINK_FIELD) break;
  }
  return undefined;
}

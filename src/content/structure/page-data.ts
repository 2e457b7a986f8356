import type { PageData } from "../../core/page-fields.js";
import { type Element, textOf } from "../html/tree.js";
import { oneLine, withoutDataUris, withoutInvisible } from "../text.js";
import { resolveLink } from "./links.js";

const LIMITS = { jsonLdCharacters: 50_000, jsonLdDepth: 32, properties: 50, value: 1000, feeds: 20 };
const FEED_TYPE = /^application\/((rss|atom)\+xml|feed\+json)\b/i;
const OPEN_GRAPH = /^(?:og:|(?=(?:article|book|music|product|profile|video):))([\w:.-]{1,60})$/;

/** What a page declares in its head and scripts, and whether a limit left some of it out. */
export function pageDataOf(elements: Element[], base: string): { data: PageData; isTruncated: boolean } {
  const scripts: Element[] = [];
  const properties = new Map<string, string>();
  const feeds = new Set<string>();
  let canonicalUrl: string | undefined;
  for (const element of elements) {
    const { tag, attrs } = element;
    if (tag === "script" && attrs.type?.toLowerCase().includes("ld+json")) scripts.push(element);
    else if (tag === "meta" && attrs.content) {
      const name = OPEN_GRAPH.exec((attrs.property ?? attrs.name ?? "").toLowerCase())?.[1];
      if (name && !properties.has(name)) properties.set(name, oneLine(attrs.content, LIMITS.value));
    } else if (tag === "link" && /\b(canonical|alternate)\b/i.test(attrs.rel ?? "")) {
      const url = resolveLink(attrs.href || undefined, base);
      if (!url?.startsWith("http")) continue;
      if (/canonical/i.test(attrs.rel ?? "")) canonicalUrl ??= url;
      else if (FEED_TYPE.test(attrs.type ?? "")) feeds.add(url);
    }
  }
  const { jsonLd, isTruncated } = jsonLdOf(scripts);
  return {
    data: {
      jsonLd,
      openGraph: Object.fromEntries([...properties].slice(0, LIMITS.properties)),
      ...(canonicalUrl && { canonicalUrl }),
      feeds: [...feeds].slice(0, LIMITS.feeds),
    },
    isTruncated: isTruncated || properties.size > LIMITS.properties || feeds.size > LIMITS.feeds,
  };
}

/** An object is whole or absent, since half of one could say something else. */
function jsonLdOf(scripts: Element[]): { jsonLd: PageData["jsonLd"]; isTruncated: boolean } {
  const jsonLd: PageData["jsonLd"] = [];
  let left = LIMITS.jsonLdCharacters;
  let isTruncated = false;
  for (const object of scripts.flatMap(objectsOf)) {
    const size = isShallow(object, LIMITS.jsonLdDepth) ? JSON.stringify(object).length : Infinity;
    if (size > left) isTruncated = true;
    else {
      left -= size;
      jsonLd.push(JSON.parse(JSON.stringify(object), cleanString));
    }
  }
  return { jsonLd, isTruncated };
}

function objectsOf(script: Element): object[] {
  // Sites leave raw line breaks in strings, and wrap scripts in comments or CDATA.
  const source = textOf(script)
    .replace(/[\n\t]/g, " ")
    .trim()
    .replace(/^(<!--|(\/\/|\/\*)? ?<!\[CDATA\[( ?\*\/)?)|(-->|(\/\/|\/\*)? ?\]\]>( ?\*\/)?|;)$/g, "");
  try {
    return [JSON.parse(source)].flat().filter((value) => value?.constructor === Object);
  } catch {
    return [];
  }
}

function isShallow(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isShallow(inner, depth - 1));
}

function cleanString(_key: string, value: unknown): unknown {
  return typeof value === "string" ? withoutDataUris(withoutInvisible(value)) : value;
}

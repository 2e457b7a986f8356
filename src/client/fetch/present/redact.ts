import { isDeepStrictEqual } from "node:util";
import { excerptOf } from "../../../content/text.js";
import type { LoadedPage } from "../load/types.js";

export type Redact = (text: string) => string;

/** A page with all that it says rewritten: every string of its document at any depth, and its HTML and warnings. */
export function redactPage(page: LoadedPage, redact: Redact): LoadedPage {
  const { document, html } = mapStrings({ document: page.document, html: page.html }, redact);
  // The page also chose the keys of its declared data.
  if (document.data && page.document.data) {
    const { jsonLd, openGraph } = page.document.data;
    document.data.jsonLd = mapStrings(jsonLd, redact, redact);
    document.data.openGraph = mapStrings(openGraph, redact, redact);
  }
  // The excerpt was cut from the original text, perhaps through a secret.
  if (document.text !== page.document.text) document.excerpt = excerptOf(document.text);
  const warnings = page.warnings.map((warning) => ({ ...warning, message: redact(warning.message) }));
  return { ...page, document, html, warnings };
}

/** Whether `redact` would remove something from `copy` that the redaction of `original` left in it. */
export function wouldRedactMore(original: LoadedPage, copy: LoadedPage, redact: Redact): boolean {
  const gives = (page: LoadedPage): boolean =>
    isDeepStrictEqual(redactPage(page, redact).document, copy.document);
  return !gives(original) && !gives(copy);
}

function mapStrings<T>(value: T, redact: Redact, redactKey: Redact = String): T {
  if (typeof value === "string") return redact(value) as T;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, redact, redactKey)) as T;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [redactKey(key), mapStrings(item, redact, redactKey)]),
  ) as T;
}

import * as z from "zod/mini";
import { check } from "../core/util/check.js";
import type { PageDocument } from "./document.js";
import { parsePage } from "./page.js";

/** The options of `extract`. */
export interface ExtractOptions {
  /** The page's address, against which its links are made absolute. */
  url: string;
  /** Gives all that the page shows, not just its main content. Default: false. */
  fullPage?: boolean | undefined;
}

const inputSchema = z.object({
  html: z.string(),
  options: z.strictObject({
    url: z.string().check(z.refine((url) => URL.canParse(url), { error: "must be an absolute URL" })),
    fullPage: z.optional(z.boolean()),
  }),
});

/**
 * Gives the main content of a page as Markdown and as text, with its metadata. It runs no script and makes
 * no request. It works on the calling thread, and rejects with `too_large` for a page of more than 500
 * levels of nesting or 500,000 elements.
 */
export async function extract(html: string, options: ExtractOptions): Promise<PageDocument> {
  check(inputSchema, { html, options }, "extract()");
  const { readHtml } = await import("./read-html.js");
  return readHtml(parsePage(html, options.url), { fullPage: options.fullPage });
}

import type { Part } from "../../../content/budget/parts.js";
import type { FetchAnswer, Warning } from "../../../core/answers.js";
import type { PageField } from "../../../core/page-fields.js";
import type { LoadedPage } from "../load/types.js";

/** The public form of one part of a page, but for its cursor. */
export function answerOf(
  { askedUrl: _askedUrl, document, warnings, ...facts }: LoadedPage,
  part: Part,
  { format, include = [] }: { format: FetchAnswer["format"]; include?: readonly PageField[] },
): FetchAnswer {
  const {
    markdown,
    text,
    anchors,
    definitions,
    links = [],
    namedPages,
    data,
    truncated,
    ...metadata
  } = document;
  const isCut: Partial<Record<PageField, boolean>> = { ...truncated, outline: part.isOutlineCut };
  const cut = [...new Set(include)].filter((field) => isCut[field]);
  return {
    kind: "fetch",
    ...metadata,
    ...facts,
    format,
    ...part.fields,
    // Copies, because the document may be kept for a later answer.
    ...(include.includes("links") && { links: links.map((link) => ({ ...link })) }),
    ...(include.includes("data") && {
      data: structuredClone(data) ?? { jsonLd: [], openGraph: {}, feeds: [] },
    }),
    warnings: [...warnings, ...(part.noMatch ? [noMatch(part)] : []), ...cut.map(overLimit)],
  };
}

function noMatch({ hasMore, order }: Part): Warning {
  const given = !hasMore
    ? "the whole page"
    : order.start > 0
      ? "the page from the URL's fragment"
      : "the start of the page";
  return { code: "no_match", message: `No passage matches the query, so this is ${given}.` };
}

function overLimit(field: PageField): Warning {
  return {
    code: "partial",
    message: `The page has more than the limit for ${field}, so some of it is left out.`,
  };
}

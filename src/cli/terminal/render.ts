import type { FetchAnswer, ReadResult, SearchAnswer } from "../../core/answers.js";
import type { EngineResult, PageFeatures } from "../../core/engine.js";
import { type Layout, printableLine } from "./layout.js";
import { type PageContent, renderContent } from "./page-content.js";

/** A page with `truncated` in place of its cursor, which would be invalid once this process exits. */
type PrintedPage = Omit<FetchAnswer, "nextCursor"> & { truncated?: true };

export function withoutCursor({ nextCursor, ...page }: FetchAnswer): PrintedPage {
  return nextCursor ? { ...page, truncated: true } : page;
}

/** Numbered results, each followed by an empty line. */
export function renderResults(
  results: (EngineResult & { engines?: string[]; page?: PageContent; error?: { message: string } })[],
  layout: Layout,
): string[] {
  const indent = " ".repeat(String(results.length).length + 2);
  const below = { label: indent };
  return results.flatMap((result, index) => {
    const { title, url, snippet, date, dateText, unresolved, engines, page, error } = result;
    const { source, imageUrl, width, height, durationSeconds } = result;
    const label = `${index + 1}. `.padStart(indent.length);
    const summary = [
      source,
      date?.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC") ?? dateText,
      durationSeconds && clock(durationSeconds),
      width && height && `${width}×${height}`,
      snippet,
    ]
      .filter(Boolean)
      .join(" · ");
    const remarks = [unresolved && "the engine's redirect link", engines && `found by ${engines.join(", ")}`];
    const remark = remarks.filter(Boolean).join("; ");
    const lines = [
      layout.paragraph(printableLine(title), { label, style: "bold" }),
      indent + layout.paint(printableLine(url), "cyan"),
      imageUrl && `${indent}Picture: ${layout.paint(printableLine(imageUrl), "cyan")}`,
      remark && layout.paragraph(`(${remark})`, { ...below, style: "dim" }),
      summary && layout.paragraph(printableLine(summary), below),
      page && renderQuoted(page, `${indent}│ `, layout),
      error && layout.paragraph(`Not read: ${printableLine(error.message)}`, { ...below, style: "yellow" }),
    ];
    return [...lines.flatMap((line) => line || []), ""];
  });
}

function renderQuoted({ content, ...fields }: PageContent, label: string, layout: Layout): string[] {
  const text = fields.passages ? "" : content.trim();
  const added = renderContent({ content: "", ...fields }, layout)
    .join("\n")
    .trim();
  return [
    ...(text ? [layout.paragraph(text, { label, labelStyle: "dim", repeat: true })] : []),
    ...(added ? added.split("\n").map((line) => layout.paint(label, "dim") + line) : []),
  ];
}

/** A video's length, such as 9:20 or 4:01:40. */
function clock(seconds: number): string {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return parts
    .map((part) => String(Math.floor(part)).padStart(2, "0"))
    .join(":")
    .replace(/^(?:00:)?0?/, "");
}

/** The questions and related searches of a page, each list on a line of its own. */
export function renderFeatures({ questions, related }: PageFeatures, layout: Layout): string[] {
  const lines = Object.entries({ "People also ask": questions, Related: related }).flatMap(([name, list]) =>
    list ? layout.paragraph(printableLine(list.join(" · ")), { label: `${name}: `, labelStyle: "dim" }) : [],
  );
  return lines.length > 0 ? [...lines, ""] : [];
}

export function renderSearch(answer: SearchAnswer<ReadResult>, layout: Layout): string[] {
  const { results, engine, correctedQuery, cached } = answer;
  const engines = new Set([engine, ...results.flatMap((result) => result.engines ?? [])]);
  const summary = [
    `${countOf(results.length, "result")} from ${[...engines].join(", ")}`,
    correctedQuery && `for "${correctedQuery}"`,
    cached && "(cached)",
  ];
  const footer = layout.paragraph(printableLine(summary.filter(Boolean).join(" ")), { style: "dim" });
  return [...renderResults(results, layout), ...renderFeatures(answer, layout), footer];
}

export function renderPage(page: PrintedPage, layout: Layout): string[] {
  const { title, url, author, date, content, passages } = page;
  const byline = printableLine([author, date, page.cached && "(cached)"].filter(Boolean).join(" · "));
  const opensWithTitle = !passages && content.replace(/^#+ /, "").startsWith(`${title}\n`);
  return [
    ...(title && !opensWithTitle ? [layout.paragraph(printableLine(title), { style: "bold" })] : []),
    layout.paint(printableLine(url), "cyan"),
    ...(byline ? [layout.paragraph(byline, { style: "dim" })] : []),
    "",
    ...renderContent(page, layout),
  ];
}

export function countOf(count: number, thing: string): string {
  return `${count || "No"} ${thing}${count === 1 ? "" : "s"}`;
}

import type { FetchAnswer, ReadResult, SearchAnswer } from "../../core/answers.js";
import type { EngineResult } from "../../core/engine.js";
import { type Layout, oneLine } from "./layout.js";

/** A page with `truncated` in place of its cursor, which would be invalid once this process exits. */
type PrintedPage = Omit<FetchAnswer, "nextCursor"> & { truncated?: true };

export function withoutCursor({ nextCursor, ...page }: FetchAnswer): PrintedPage {
  return nextCursor ? { ...page, truncated: true } : page;
}

/** Numbered results, each followed by an empty line. */
export function renderResults(
  results: (EngineResult & { engines?: string[]; page?: { content: string }; error?: { message: string } })[],
  layout: Layout,
): string[] {
  const indent = " ".repeat(String(results.length).length + 2);
  const below = { label: indent };
  return results.flatMap(
    ({ title, url, snippet, date, dateText, unresolved, engines, page, error }, index) => {
      const label = `${index + 1}. `.padStart(indent.length);
      const summary = [date ?? dateText, snippet].filter(Boolean).join(" · ");
      const remarks = [
        unresolved && "the engine's redirect link",
        engines && `found by ${engines.join(", ")}`,
      ];
      const remark = remarks.filter(Boolean).join("; ");
      return [
        layout.paragraph(oneLine(title), { label, style: "bold" }),
        indent + layout.paint(oneLine(url), "cyan"),
        ...(remark ? [layout.paragraph(`(${remark})`, { ...below, style: "dim" })] : []),
        ...(summary ? [layout.paragraph(oneLine(summary), below)] : []),
        ...(page
          ? [layout.paragraph(page.content.trim(), { label: `${indent}│ `, labelStyle: "dim", repeat: true })]
          : []),
        ...(error
          ? [layout.paragraph(`Not read: ${oneLine(error.message)}`, { ...below, style: "yellow" })]
          : []),
        "",
      ];
    },
  );
}

export function renderSearch(answer: SearchAnswer<ReadResult>, layout: Layout): string[] {
  const { results, engine, correctedQuery, cached } = answer;
  const engines = new Set([engine, ...results.flatMap((result) => result.engines ?? [])]);
  const summary = [
    `${countOf(results.length, "result")} from ${[...engines].join(", ")}`,
    correctedQuery && `for "${correctedQuery}"`,
    cached && "(cached)",
  ];
  const footer = layout.paragraph(oneLine(summary.filter(Boolean).join(" ")), { style: "dim" });
  return [...renderResults(results, layout), footer];
}

export function renderPage({ title, url, author, date, content }: PrintedPage, layout: Layout): string[] {
  const byline = oneLine([author, date].filter(Boolean).join(" · "));
  const opensWithTitle = content.replace(/^#+ /, "").startsWith(`${title}\n`);
  return [
    ...(title && !opensWithTitle ? [layout.paragraph(oneLine(title), { style: "bold" })] : []),
    layout.paint(oneLine(url), "cyan"),
    ...(byline ? [layout.paragraph(byline, { style: "dim" })] : []),
    "",
    ...renderMarkdown(content.trimEnd(), layout),
  ];
}

/** Prose is wrapped; code and tables stay as they are. */
function renderMarkdown(markdown: string, layout: Layout): string[] {
  let inCode = false;
  return markdown.split("\n").map((line) => {
    if (/^\s*```/.test(line)) inCode = !inCode;
    if (inCode || line.startsWith("|")) return layout.paint(line);
    return layout.paragraph(line, { style: /^#+ /.test(line) ? "bold" : undefined });
  });
}

export function countOf(count: number, thing: string): string {
  return `${count || "No"} ${thing}${count === 1 ? "" : "s"}`;
}

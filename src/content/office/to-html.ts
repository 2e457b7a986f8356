import type { Block, Document, Inline, List, Table } from "@firecrawl/anydoc-wasm";
import { writeScripts } from "../markdown/marked-text.js";
import { escapeMarkup } from "../xml.js";

const STYLE_TAGS = { code: "code", italic: "em", bold: "strong", strike: "s" } as const;
const LIST_TYPES = { decimal: "1", lowerAlpha: "a", upperAlpha: "A", lowerRoman: "i", upperRoman: "I" };

function formula(tex: string, display: "inline" | "block"): string {
  return `<math display="${display}" alttext="${escapeMarkup(tex)}"><mtext>${escapeMarkup(tex)}</mtext></math>`;
}

/** anydoc's model of a document as HTML, so that it is written as Markdown by the same code as a web page. */
export function toHtml({ blocks, notes }: Document): string {
  const noteNumbers = new Map(notes.map(({ id }, index) => [id, index + 1]));

  function inline({ kind, text = "", style, content, target, alt, noteId = "", checked }: Inline): string {
    switch (kind) {
      case "text":
        return Object.entries(STYLE_TAGS).reduce(
          (html, [name, tag]) =>
            style?.[name as keyof typeof STYLE_TAGS] ? `<${tag}>${html}</${tag}>` : html,
          escapeMarkup(text),
        );
      case "link":
        return target?.kind === "external"
          ? `<a href="${escapeMarkup(target.value)}">${inlines(content)}</a>`
          : inlines(content);
      case "image":
        return alt?.trim() ? ` (Image: ${escapeMarkup(alt)}) ` : "";
      case "noteRef":
        return noteNumbers.has(noteId) ? `[${noteNumbers.get(noteId)}]` : "";
      case "lineBreak":
        return "<br>";
      case "math":
        return formula(text, "inline");
      case "checkbox":
        return checked ? "☑ " : "☐ ";
      case "anchor":
        return "";
    }
  }

  function inlines(content: Inline[] = []): string {
    return content.map(inline).join("");
  }

  function list({ marker, start, items }: List): string {
    // Clauses are cited by numbers such as "4.2" or "(b)", which a Markdown list cannot have.
    if (items.some(({ markerLabel }) => markerLabel)) {
      return items
        .map((item, index) => labelled(item.markerLabel ?? `${start + index}.`, item.blocks))
        .join("");
    }
    const content = items.map((item) => `<li>${all(item.blocks)}</li>`).join("");
    return marker === "bullet"
      ? `<ul>${content}</ul>`
      : `<ol type="${LIST_TYPES[marker]}" start="${start}">${content}</ol>`;
  }

  function labelled(label: string, content: Block[]): string {
    return all(content).replace(/^(<p>)?/, (tag) => `${tag}${escapeMarkup(label)} `);
  }

  function table({ grid, kind, headerRows }: Table): string {
    const rows = grid.map((row) => row.flatMap(({ cell }) => cell ?? []));
    if (kind === "layout" || rows.flat().length === 1) return all(rows.flat().flatMap((cell) => cell.blocks));
    const html = rows.map((cells, index) => {
      const tag = index < Math.max(headerRows, 1) ? "th" : "td";
      const row = cells.map(
        (cell) => `<${tag} colspan="${cell.colSpan}" rowspan="${cell.rowSpan}">${all(cell.blocks)}</${tag}>`,
      );
      return `<tr>${row.join("")}</tr>`;
    });
    return `<table>${html.join("")}</table>`;
  }

  function block(one: Block): string {
    switch (one.kind) {
      case "heading":
        return `<h${one.level}>${inlines(one.content)}</h${one.level}>`;
      case "paragraph":
        return `<p>${inlines(one.content)}</p>`;
      case "list":
        return one.list ? list(one.list) : "";
      case "table":
        return one.table ? table(one.table) : "";
      case "blockQuote":
        return `<blockquote>${all(one.blocks)}</blockquote>`;
      case "codeBlock":
        return `<pre>${escapeMarkup(one.text ?? "")}</pre>`;
      case "math":
        return `<p>${formula(one.text ?? "", "block")}</p>`;
      case "rule":
        return "<hr>";
    }
  }

  function all(content: Block[] = []): string {
    return content.map(block).join("");
  }

  const html = all(blocks) + notes.map((note, index) => labelled(`[${index + 1}]`, note.blocks)).join("");
  return writeScripts(html, (text, script) => `<${script}>${text}</${script}>`);
}

import { isLineNumbers } from "../html/code-blocks.js";
import { dataRows, rowsOf } from "../html/data-tables.js";
import { showsState } from "../html/fields.js";
import {
  type Element,
  HEADINGS,
  isBlock,
  isElement,
  type Node,
  namesOf,
  setOf,
  textOf,
} from "../html/tree.js";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import type { SourceMap } from "../structure/source-map.js";
import { oneLine } from "../text.js";
import { type Block, definitionBlocks, formulaBlock, joinBlocks, listBlock, quoteBlock } from "./blocks.js";
import { renderCode, renderCodeInline } from "./code.js";
import {
  escapeBrackets,
  escapeInline,
  escapeLineStarts,
  InlineBuilder,
  type Marks,
  type Rendered,
} from "./inline.js";
import { writeCents, writeScript } from "./script-elements.js";
import { renderTable, titleCell } from "./table.js";
import { imageUrls, resolveUrl } from "./urls.js";

const MARKS = new Map<string, Marks>([
  ...["b", "strong"].map((tag) => [tag, { bold: true }] as const),
  ...["i", "em"].map((tag) => [tag, { italic: true }] as const),
  ...["s", "del", "strike"].map((tag) => [tag, { strike: true }] as const),
  ...["code", "kbd", "samp", "tt"].map((tag) => [tag, { code: true }] as const),
]);
const LISTS = setOf("ul ol menu dir");
/** Deeper lists and quotes are not indented further, since each level lengthens every line inside it. */
const MAX_INDENTS = 12;

function checkLength(characters: number): void {
  const limit = CONTENT_LIMITS.outputCharacters;
  if (characters > limit) throw overLimit(limit, "characters of Markdown");
}

/** With only a space between them, the numbers of two lines would read as one. */
function joinLines(lines: string): string {
  return lines.replace(/(?<=\d[*~]{0,5})\n(?=[*~]{0,5}\d)/g, "; ").replaceAll("\n", " ");
}

class Renderer {
  private blocks: Block[] = [];
  private readonly inline = new InlineBuilder();
  private indents = 0;
  /** Inside a heading or a table cell, where Markdown allows one line only. */
  private isOneLine = false;
  private linkCharacters = 0;

  constructor(
    private readonly base: string,
    private readonly sources?: SourceMap,
  ) {}

  /** The blocks that `nodes` make, apart from all others. */
  collect(nodes: Node[], marks: Marks): Block[] {
    this.endParagraph();
    const outer = this.blocks;
    this.blocks = [];
    this.visitAll(nodes, marks);
    this.endParagraph();
    const inner = this.blocks;
    this.blocks = outer;
    return inner;
  }

  private add(kind: Block["kind"], content: Rendered | undefined): void {
    this.endParagraph();
    if (!content?.markdown) return;
    this.blocks.push({ ...content, kind });
    if (!this.isOneLine) this.sources?.block(content.markdown);
  }

  private endParagraph(): void {
    const line = this.inline.take();
    if (!line) return;
    const markdown = this.isOneLine
      ? line.markdown
      : escapeLineStarts(line.markdown).replaceAll("\n", "  \n");
    this.blocks.push({ kind: "paragraph", markdown, text: line.text });
    if (!this.isOneLine) this.sources?.block(markdown);
  }

  private visitAll(nodes: Node[], marks: Marks): void {
    for (const node of nodes) {
      this.sources?.enter(node);
      if (isElement(node)) this.visit(node, marks);
      else this.inline.write(node, marks);
      this.sources?.leave(node);
    }
  }

  private visit(element: Element, outer: Marks): void {
    const { tag, layout } = element;
    const styled = layout.decoration ? { ...outer, strike: true } : outer;
    const marks = MARKS.has(tag) ? { ...styled, ...MARKS.get(tag) } : styled;
    if (tag === "br") {
      if (this.inline.isFresh) this.endParagraph();
      else this.inline.break();
    } else if (tag === "img") this.image(element, marks);
    else if (tag === "math") this.formula(element, marks);
    else if (tag === "input" && element.size === 0) this.checkbox(element);
    else if (layout.display === "block") {
      this.startLine(marks);
      this.content(element, marks);
      this.startLine(marks);
    } else if (isBlock(element)) this.block(element, marks);
    else if (!writeCents(this.inline, element, marks))
      writeScript(this.inline, element, marks, () => this.content(element, marks));
  }

  private content(element: Element, marks: Marks): void {
    if (element.tag === "a") this.link(element, marks);
    else this.visitAll(element.children, marks);
  }

  /** Inside a link a space stands for the line break, which would make two links of it. */
  private startLine(marks: Marks): void {
    if (marks.href) this.inline.write(" ", marks);
    else if (!this.inline.isFresh) this.inline.break();
  }

  private block(element: Element, marks: Marks): void {
    const { tag, children } = element;
    if (tag === "td" && isLineNumbers(element)) return;
    this.endParagraph();
    const rows = tag === "table" && !this.isOneLine && dataRows(element);
    const isCode = tag === "pre" || tag === "xmp";
    const canIndent = this.indents < MAX_INDENTS;
    if (this.isOneLine) {
      if (isCode) this.add("code", renderCodeInline(element));
      else if (tag === "table") this.nestedTable(element, marks);
      else this.visitAll(element.marker ? [`${element.marker} `, ...children] : children, marks);
    } else if (isCode) this.add("code", renderCode(element));
    else if (tag === "hr") this.add("rule", { markdown: "---", text: "" });
    else if (HEADINGS.has(tag)) this.heading(element, marks);
    else if (LISTS.has(tag) && canIndent) this.list(element, marks);
    else if (tag === "blockquote" && canIndent) this.add("quote", quoteBlock(this.indented(children, marks)));
    else if (tag === "dt") this.term(element, marks);
    else if (tag === "dd") this.definition(element, marks);
    else if (rows) this.table(element, rows, marks);
    else this.visitAll(children, marks);
    this.endParagraph();
  }

  private table({ children }: Element, rows: Element[][], marks: Marks): void {
    const title = titleCell(rows);
    this.visitAll(
      children.filter((child) => isElement(child) && child.tag === "caption"),
      marks,
    );
    if (title) this.visitAll([title], marks);
    this.endParagraph();
    this.add(
      "table",
      renderTable(rows.slice(title ? 1 : 0), (cell) => this.oneLine(cell, marks)),
    );
  }

  private indented(nodes: Node[], marks: Marks): Block[] {
    this.indents++;
    const blocks = this.collect(nodes, marks);
    this.indents--;
    return blocks;
  }

  private oneLine(element: Element, marks: Marks): Rendered {
    const wasOneLine = this.isOneLine;
    const isStruck = [element, element.parent, element.parent?.parent].some((one) => one?.layout.decoration);
    this.isOneLine = true;
    const { markdown, text } = joinBlocks(
      this.collect(element.children, isStruck ? { ...marks, strike: true } : marks),
      () => "\n",
    );
    this.isOneLine = wasOneLine;
    return { markdown: joinLines(markdown), text: joinLines(text) };
  }

  /** A table inside a cell, with commas between its cells and semicolons between its rows. */
  private nestedTable(table: Element, marks: Marks): void {
    const rows = rowsOf(table);
    if (rows.flat().reduce((sum, { size }) => sum + size, 0) < table.size) {
      this.visitAll(table.children, marks);
      return;
    }
    const lines = rows.map((cells) =>
      joinBlocks(
        cells.map((cell) => this.oneLine(cell, marks)),
        () => ", ",
      ),
    );
    this.add(
      "table",
      joinBlocks(lines, () => "; "),
    );
  }

  private heading(element: Element, marks: Marks): void {
    // Some pages wrap whole sections in a heading, or never close one.
    if (element.size > 400) {
      this.visitAll(element.children, marks);
      return;
    }
    const { markdown, text } = this.oneLine(element, marks);
    const hashes = "#".repeat(Number(element.tag[1]));
    if (markdown) this.add("heading", { markdown: `${hashes} ${markdown.replace(/ (#+)$/, " \\$1")}`, text });
  }

  private term({ children }: Element, marks: Marks): void {
    for (const block of this.collect(children, marks))
      this.add(block.kind === "paragraph" ? "term" : block.kind, block);
  }

  private definition({ children }: Element, marks: Marks): void {
    const last = this.blocks.at(-1)?.kind;
    const own = this.collect(children, marks);
    // Wikis indent with a <dd> that defines nothing.
    const blocks =
      last === "term" || last === "definition"
        ? definitionBlocks(last === "term" ? this.blocks.pop() : undefined, own)
        : own;
    for (const block of blocks) this.blocks.push(block);
  }

  private list(element: Element, marks: Marks): void {
    const groups: { marker: string | undefined; nodes: Node[] }[] = [];
    for (const child of element.children) {
      const last = groups.at(-1);
      const isItem =
        isElement(child) && !LISTS.has(child.tag) && (child.size > 0 || child.marker !== undefined);
      if (last && !isItem) last.nodes.push(child);
      else groups.push({ marker: isElement(child) ? child.marker : undefined, nodes: [child] });
    }
    const items = groups.map(({ marker, nodes }) => ({ marker, blocks: this.indented(nodes, marks) }));
    this.add("list", listBlock(items));
  }

  private link(element: Element, marks: Marks): void {
    const target = element.attrs.href?.trim();
    const isAnchor = target?.startsWith("#");
    const isPermalink = isAnchor && element.size <= 3 && /^\s*[#¶§🔗]?\s*$/u.test(textOf(element));
    if (isPermalink || (element.size <= 3 && /\bheaderlink\b/.test(namesOf(element)))) return;
    const inHeading = HEADINGS.has(element.parent?.tag ?? "");
    const isToItself = inHeading && (isAnchor || this.resolve(target, /./) === this.base);
    const isBare = target === "#" || isToItself;
    const href = isBare ? undefined : this.resolve(target, /^(https?|mailto|tel|ftp):$/);
    this.visitAll(element.children, href ? { ...marks, href } : marks);
  }

  private image(image: Element, marks: Marks): void {
    const alt = oneLine(image.attrs.alt ?? "", 300);
    if (!alt || marks.code || Number.parseInt(image.attrs.width ?? "", 10) <= 2) return;
    if (/^\p{Extended_Pictographic}\S{0,10}$/u.test(alt)) {
      this.inline.write(alt, marks);
      return;
    }
    for (const url of imageUrls(image)) {
      const source = this.resolve(url, /^https?:$/);
      if (!source) continue;
      this.inline.embed({ markdown: `![${escapeBrackets(escapeInline(alt))}](${source})`, text: "" }, marks);
      return;
    }
  }

  private formula(element: Element, marks: Marks): void {
    const tex = oneLine(textOf(element), 10_000);
    const isDisplay = element.attrs.display === "block" && !this.isOneLine && !marks.href;
    if (tex && isDisplay) this.add("formula", formulaBlock(tex, true));
    else if (tex) this.inline.embed(formulaBlock(tex, false), marks);
  }

  private checkbox(input: Element): void {
    const { attrs, parent } = input;
    if (!showsState(input) || (parent?.tag === "li" && !this.inline.isFresh)) return;
    this.inline.write(" ", {});
    this.inline.embed({ markdown: attrs.checked === undefined ? "[ ]" : "[x]", text: "" }, {});
    this.inline.write(" ", {});
  }

  private resolve(url: string | undefined, schemes: RegExp): string | undefined {
    const resolved = resolveUrl(url, this.base, schemes);
    this.linkCharacters += resolved?.length ?? 0;
    checkLength(this.linkCharacters);
    return resolved;
  }
}

/** Writes normalised, measured nodes as Markdown and as plain text. Links are resolved against `base`. */
export function render(nodes: Node[], base: string, sources?: SourceMap): Rendered {
  sources?.reset();
  const blocks = new Renderer(base, sources).collect(nodes, {});
  const isRule = (block: Block | undefined): boolean => !block || block.kind === "rule";
  const rendered = joinBlocks(
    blocks.filter(
      (block, index) => !(isRule(block) && (isRule(blocks[index - 1]) || isRule(blocks[index + 1]))),
    ),
  );
  checkLength(rendered.markdown.length);
  return rendered;
}

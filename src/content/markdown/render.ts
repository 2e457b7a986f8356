import {
  BLOCKS,
  type Element,
  find,
  HEADINGS,
  isElement,
  type Node,
  namesOf,
  setOf,
  textOf,
} from "../html/tree.js";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import type { SourceMap } from "../structure/source-map.js";
import { oneLine } from "../text.js";
import { isCodeLines, isGutter, renderCode } from "./code.js";
import { escapeBrackets, escapeInline, escapeLineStarts, Line, type Marks, type Rendered } from "./inline.js";
import { dataRows, renderTable } from "./table.js";

interface Block extends Rendered {
  isList?: boolean;
}

const MARKS = new Map<string, Marks>([
  ...["b", "strong"].map((tag) => [tag, { bold: true }] as const),
  ...["i", "em"].map((tag) => [tag, { italic: true }] as const),
  ...["s", "del", "strike"].map((tag) => [tag, { strike: true }] as const),
  ...["code", "kbd", "samp", "tt"].map((tag) => [tag, { code: true }] as const),
]);
const LISTS = setOf("ul ol menu dir");
const BOXES = setOf("a button label time");
const MAX_URL_LENGTH = 2000;
/** Deeper lists and quotes are not indented further, since each level lengthens every line inside it. */
const MAX_INDENTS = 12;

function join(blocks: Block[], separator: (next: Block) => string = () => "\n\n"): Rendered {
  const all = (form: keyof Rendered): string =>
    blocks
      .filter((block) => block[form])
      .map((block, index) => (index > 0 ? separator(block) : "") + block[form])
      .join("");
  return { markdown: all("markdown"), text: all("text") };
}

/** Whether two inline elements in a row are boxes that a style sheet sets apart, so that they need a space. */
function areApart(left: Element, right: Element): boolean {
  if (left.size < 2 || right.size < 2) return false;
  if (left.tag === "span" && right.tag === "span") {
    return (
      /\bblock\b/.test(left.attrs.class ?? "") || (right.size < 100 && /^[\p{Lu}\p{Sc}]/u.test(textOf(right)))
    );
  }
  return (BOXES.has(left.tag) || BOXES.has(right.tag)) && right.tag !== "sup";
}

function checkLength(characters: number): void {
  const limit = CONTENT_LIMITS.outputCharacters;
  if (characters > limit) throw overLimit(limit, "characters of Markdown");
}

function indent(text: string, width: number): string {
  return text.replace(/\n(?=[^\n])/g, `\n${" ".repeat(width)}`);
}

class Renderer {
  private blocks: Block[] = [];
  private readonly line = new Line();
  private indents = 0;
  /** Inside a heading or a table cell, where Markdown allows one line only. */
  private isFlat = false;
  private linkCharacters = 0;

  constructor(
    private readonly base: string,
    private readonly sources?: SourceMap,
  ) {}

  /** The blocks that `nodes` make, apart from all others. */
  collect(nodes: Node[], marks: Marks): Block[] {
    this.endLine();
    const outer = this.blocks;
    this.blocks = [];
    this.visitAll(nodes, marks);
    this.endLine();
    const inner = this.blocks;
    this.blocks = outer;
    return inner;
  }

  private add(block: Block | undefined): void {
    this.endLine();
    if (!block?.markdown) return;
    this.blocks.push(block);
    this.sources?.block(block.markdown);
  }

  private endLine(): void {
    const line = this.line.take();
    if (!line) return;
    const markdown = this.isFlat ? line.markdown : escapeLineStarts(line.markdown).replaceAll("\n", "  \n");
    this.blocks.push({ markdown, text: line.text });
    if (!this.isFlat) this.sources?.block(markdown);
  }

  private visitAll(nodes: Node[], marks: Marks): void {
    let previous: Node | undefined;
    for (const node of nodes) {
      this.sources?.enter(node);
      if (isElement(node)) {
        if (isElement(previous) && !marks.code && areApart(previous, node)) this.line.write(" ", marks);
        this.visit(node, marks);
      } else this.line.write(node, marks);
      this.sources?.leave(node);
      previous = node;
    }
  }

  private visit(element: Element, marks: Marks): void {
    const { tag, children } = element;
    if (tag === "br") {
      if (this.line.isFresh) this.endLine();
      else this.line.break();
    } else if (tag === "img") this.image(element, marks);
    else if (tag === "a") this.link(element, marks);
    else if (tag === "math") this.formula(element, marks);
    else if (tag === "input") this.checkbox(element);
    else if (BLOCKS.has(tag)) this.block(element, marks);
    else if (tag === "sup" && /^[-−+]?\d+$/.test(textOf(element)) && !find(element, isElement)) {
      // Without the mark, 10<sup>3</sup> would read as 103.
      this.visitAll(["^", ...children], marks);
    } else if (element.attrs.class === "katex") {
      const formula = find(element, (inner) => inner.tag === "math");
      this.visitAll(formula ? [formula] : children, marks);
    } else if (
      tag === "code" &&
      !this.isFlat &&
      /\bblock\b|white-space: ?pre/.test(element.attrs.style ?? "")
    ) {
      this.add(renderCode(element));
    } else this.visitAll(children, MARKS.has(tag) ? { ...marks, ...MARKS.get(tag) } : marks);
  }

  private block(element: Element, marks: Marks): void {
    const { tag, children } = element;
    if (tag === "td" && isGutter(element)) return;
    this.endLine();
    const rows = tag === "table" && !this.isFlat && dataRows(element);
    const canIndent = this.indents < MAX_INDENTS;
    if (this.isFlat) this.visitAll(children, tag === "pre" ? { ...marks, code: true } : marks);
    else if (tag === "pre" || tag === "xmp" || isCodeLines(element)) this.add(renderCode(element));
    else if (tag === "hr") this.add({ markdown: "---", text: "" });
    else if (HEADINGS.has(tag)) this.heading(element, marks);
    else if (LISTS.has(tag) && canIndent) this.list(element, marks);
    else if (tag === "blockquote" && canIndent) {
      const { markdown, text } = join(this.indented(children, marks));
      if (markdown) this.add({ markdown: markdown.replace(/^/gm, "> ").replace(/^> $/gm, ">"), text });
    } else if (rows) {
      this.visitAll(
        children.filter((child) => isElement(child) && child.tag === "caption"),
        marks,
      );
      this.add(renderTable(rows, (cell) => this.flat(cell, marks)));
    } else this.visitAll(children, marks);
    this.endLine();
  }

  private indented(nodes: Node[], marks: Marks): Block[] {
    this.indents++;
    const blocks = this.collect(nodes, marks);
    this.indents--;
    return blocks;
  }

  private flat(element: Element, marks: Marks): Rendered {
    this.isFlat = true;
    const { markdown, text } = join(this.collect(element.children, marks), () => " ");
    this.isFlat = false;
    return { markdown: markdown.replaceAll("\n", " "), text: text.replaceAll("\n", " ") };
  }

  private heading(element: Element, marks: Marks): void {
    // Some pages wrap whole sections in a heading, or never close one.
    if (element.size > 400) {
      this.visitAll(element.children, marks);
      return;
    }
    const { markdown, text } = this.flat(element, marks);
    const hashes = "#".repeat(Number(element.tag[1]));
    if (markdown) this.add({ markdown: `${hashes} ${markdown.replace(/ (#+)$/, " \\$1")}`, text });
  }

  private list(element: Element, marks: Marks): void {
    const items: Node[][] = [];
    for (const child of element.children) {
      const last = items.at(-1);
      const isItem = isElement(child) && !LISTS.has(child.tag) && child.size > 0;
      if (last && !isItem) last.push(child);
      else items.push([child]);
    }
    let number = /^\d{1,8}$/.test(element.attrs.start ?? "") ? Number(element.attrs.start) : 1;
    const rendered = items.flatMap((nodes) => {
      const { markdown, text } = join(this.indented(nodes, marks), (next) => (next.isList ? "\n" : "\n\n"));
      if (!markdown) return [];
      const marker = element.tag === "ol" ? `${number++}. ` : "- ";
      return { markdown: marker + indent(markdown, marker.length), text };
    });
    // Only a list that starts at 1 may follow a paragraph without a blank line.
    this.add({ ...join(rendered, () => "\n"), isList: /^(-|1\.)/.test(rendered[0]?.markdown ?? "") });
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

  private image({ attrs }: Element, marks: Marks): void {
    const alt = oneLine(attrs.alt ?? "", 300);
    if (!alt || marks.code || Number.parseInt(attrs.width ?? "", 10) <= 2) return;
    if (/^\p{Extended_Pictographic}\S{0,10}$/u.test(alt)) {
      this.line.write(alt, marks);
      return;
    }
    const source = [attrs["data-src"], attrs["data-lazy-src"], attrs.src, attrs.srcset?.trim().split(/\s/)[0]]
      .map((address) => this.resolve(address || undefined, /^https?:$/))
      .find(Boolean);
    if (source)
      this.line.embed({ markdown: `![${escapeBrackets(escapeInline(alt))}](${source})`, text: "" }, marks);
  }

  private formula(element: Element, marks: Marks): void {
    const annotation = find(element, ({ attrs }) => attrs.encoding === "application/x-tex");
    const tex = oneLine(element.attrs.alttext ?? (annotation ? textOf(annotation) : ""), 2000);
    const markdown = `$${tex
      .replace(/<(?=\S)/g, "< ")
      .replaceAll("](", "] (")
      .replaceAll("`", "'")}$`;
    if (tex) this.line.embed({ markdown, text: tex }, marks);
    else this.visitAll(element.children, marks);
  }

  private checkbox({ attrs, parent }: Element): void {
    if (attrs.type !== "checkbox" || parent?.tag !== "li" || !this.line.isFresh) return;
    this.line.embed({ markdown: attrs.checked === undefined ? "[ ]" : "[x]", text: "" }, {});
    this.line.write(" ", {});
  }

  /** An absolute address that is safe between Markdown's parentheses. */
  private resolve(address: string | undefined, schemes: RegExp): string | undefined {
    if (address === undefined || address.length > MAX_URL_LENGTH || !URL.canParse(address, this.base))
      return undefined;
    const { href, protocol } = new URL(address, this.base);
    if (!schemes.test(protocol) || href.length > MAX_URL_LENGTH || /\bdata:\w+\//i.test(href))
      return undefined;
    this.linkCharacters += href.length;
    checkLength(this.linkCharacters);
    const unsafe = /^[^()]*(\([^()]*\)[^()]*)*$/.test(href) ? /[\s<>\\`|]/g : /[\s<>\\`|()]/g;
    return href.replace(unsafe, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  }
}

/** Writes measured nodes as Markdown and as plain text. Links are resolved against `base`. */
export function render(nodes: Node[], base: string, sources?: SourceMap): Rendered {
  sources?.reset();
  const blocks = new Renderer(base, sources).collect(nodes, {});
  const isRule = (block: Block | undefined): boolean => !block || block.markdown === "---";
  const rendered = join(
    blocks.filter(
      (block, index) => !(isRule(block) && (isRule(blocks[index - 1]) || isRule(blocks[index + 1]))),
    ),
  );
  checkLength(rendered.markdown.length);
  return rendered;
}

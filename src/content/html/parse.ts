import { Tokenizer } from "htmlparser2";
import { CONTENT_LIMITS, overLimit } from "../limits.js";
import { withoutInvisible } from "../text.js";
import { BLOCKS, createElement, type Element, HEADINGS, setOf } from "./tree.js";

const VOID = setOf("area base basefont br col embed frame hr img input link meta param source track wbr");
const FOREIGN = setOf("svg math");
const TABLE_PARTS = setOf("table caption tbody thead tfoot tr td th");
/** A tag inside one of these closes nothing outside it. */
const SCOPES = setOf("table td th caption template object noscript iframe");
const IN_HEAD = setOf("base link meta noscript script style template title");
/** Old pages leave these open by the hundred. Past `MAX_OPEN_FORMATTING` of a kind, one more changes nothing. */
const FORMATTING = setOf("font b i u em strong big small");
const FONT_ATTRIBUTES = setOf("color face size");
const MAX_OPEN_FORMATTING = 30;

/** For a start tag, the open elements that it ends, and those at which the search for them stops. */
const IMPLIED_ENDS = new Map<string, { ends: ReadonlySet<string>; within: ReadonlySet<string> }>();
for (const [tags, ends, within] of [
  ["li", "li", "ul ol menu dir td th template"],
  ["dt dd", "dt dd", "dl td th template"],
  ["td th", "td th caption colgroup", "table template"],
  ["tr", "tr td th caption colgroup", "table template"],
  ["tbody thead tfoot", "tbody thead tfoot tr td th caption colgroup", "table template"],
  ["option", "option", "select datalist"],
] as const) {
  for (const tag of setOf(tags)) IMPLIED_ENDS.set(tag, { ends: setOf(ends), within: setOf(within) });
}

/**
 * Builds a tree by those of HTML's rules that decide which element a text belongs to. htmlparser2's own
 * builder skips too many of them, and parse5 takes several times the time and memory.
 */
class TreeBuilder {
  readonly root = createElement("html");
  private readonly open = [this.root];
  private readonly openCounts = new Map<string, number>();
  /** Formatting tags that were left out, and whose end tags are therefore left out too. */
  private readonly skippedCounts = new Map<string, number>();
  private current = this.root;
  private elements = 0;
  private pending = "";

  text(text: string): void {
    this.pending += text;
  }

  flush(): void {
    if (!this.pending) return;
    if (this.current.tag === "head" && this.pending.trim()) this.closeFrom(this.open.length - 1);
    const isCode = this.current.tag === "script" || this.current.tag === "style";
    this.current.children.push(isCode ? this.pending : withoutInvisible(this.pending));
    this.pending = "";
  }

  start(element: Element, selfClosing: boolean): void {
    const { tag } = element;
    this.flush();
    if (++this.elements > CONTENT_LIMITS.elements) throw overLimit(CONTENT_LIMITS.elements, "elements");
    if (tag === "html") {
      this.root.attrs = { ...element.attrs, ...this.root.attrs };
      return;
    }
    if ((tag === "body" || tag === "head") && this.isOpen("body")) return;
    if (this.isRedundant(element)) {
      this.skippedCounts.set(tag, (this.skippedCounts.get(tag) ?? 0) + 1);
      return;
    }
    this.skippedCounts.delete(tag);
    this.closeImplied(tag);
    element.parent = this.current;
    this.current.children.push(element);
    if (VOID.has(tag)) return;
    if (selfClosing && (FOREIGN.has(tag) || this.isOpen("svg") || this.isOpen("math"))) return;
    if (this.open.length > CONTENT_LIMITS.depth) throw overLimit(CONTENT_LIMITS.depth, "levels of nesting");
    this.open.push(element);
    this.openCounts.set(tag, (this.openCounts.get(tag) ?? 0) + 1);
    this.current = element;
  }

  end(tag: string): void {
    this.flush();
    if (tag === "br") this.start(createElement("br"), true);
    const skipped = this.skippedCounts.get(tag);
    if (skipped) {
      this.skippedCounts.set(tag, skipped - 1);
      return;
    }
    const isHeading = HEADINGS.has(tag);
    const isOpen = this.isOpen(tag) || (isHeading && [...HEADINGS].some((name) => this.isOpen(name)));
    if (tag === "body" || !isOpen) return;
    const crossesScopes = TABLE_PARTS.has(tag) || SCOPES.has(tag);
    for (let index = this.open.length - 1; index > 0; index--) {
      const name = this.open[index]?.tag ?? "";
      if (name === tag || (isHeading && HEADINGS.has(name))) {
        this.closeFrom(index);
        return;
      }
      if (
        name === "template" ||
        (crossesScopes ? name === "table" && TABLE_PARTS.has(tag) : SCOPES.has(name))
      )
        return;
      if (tag === "span" && BLOCKS.has(name)) return;
    }
  }

  private isRedundant({ tag, attrs }: Element): boolean {
    if (!FORMATTING.has(tag) || (this.openCounts.get(tag) ?? 0) < MAX_OPEN_FORMATTING) return false;
    return Object.keys(attrs).every((name) => FONT_ATTRIBUTES.has(name));
  }

  private isOpen(tag: string): boolean {
    return Boolean(this.openCounts.get(tag));
  }

  private closeImplied(tag: string): void {
    if (this.current.tag === "head" && !IN_HEAD.has(tag)) this.end("head");
    if (tag === "a" || tag === "button") this.closeInline(tag);
    if (!BLOCKS.has(tag) && tag !== "option") return;
    if (tag !== "noscript" && tag !== "option") {
      this.closeInline("svg");
      this.closeInline("p");
    }
    if (HEADINGS.has(tag) && HEADINGS.has(this.current.tag)) this.end(tag);
    const rule = IMPLIED_ENDS.get(tag);
    for (let index = this.open.length - 1; rule && index > 0; index--) {
      const name = this.open[index]?.tag ?? "";
      if (rule.within.has(name)) break;
      if (rule.ends.has(name)) this.closeFrom(index);
    }
  }

  /** Ends an open `tag` if only inline elements have been opened since. */
  private closeInline(tag: string): void {
    for (let index = this.open.length - 1; this.isOpen(tag) && index > 0; index--) {
      const name = this.open[index]?.tag ?? "";
      if (name === tag) this.closeFrom(index);
      else if (BLOCKS.has(name) || SCOPES.has(name) || name === "foreignobject" || name === "button") return;
    }
  }

  private closeFrom(index: number): void {
    while (this.open.length > index) {
      const tag = this.open.pop()?.tag ?? "";
      this.openCounts.set(tag, (this.openCounts.get(tag) ?? 1) - 1);
    }
    this.current = this.open[index - 1] ?? this.root;
  }
}

/** Parses a page or a fragment, without its comments. Throws `too_large` as soon as a limit is passed. */
export function parseHtml(source: string): Element {
  const html = source.includes("\r") ? source.replace(/\r\n?/g, "\n") : source;
  const tree = new TreeBuilder();
  let element = tree.root;
  let name = "";
  let value = "";
  const ignore = (): void => {};
  const tokenizer = new Tokenizer(
    { decodeEntities: true },
    {
      ontext: (start, end) => tree.text(html.slice(start, end)),
      ontextentity: (code) => tree.text(String.fromCodePoint(code)),
      onopentagname(start, end) {
        element = createElement(html.slice(start, end).toLowerCase());
      },
      onattribname(start, end) {
        name = html.slice(start, end).toLowerCase();
        value = "";
      },
      onattribdata(start, end) {
        value += html.slice(start, end);
      },
      onattribentity(code) {
        value += String.fromCodePoint(code);
      },
      onattribend() {
        element.attrs[name] ??= value;
      },
      onopentagend: () => tree.start(element, false),
      onselfclosingtag: () => tree.start(element, true),
      onclosetag: (start, end) => tree.end(html.slice(start, end).toLowerCase()),
      onend: () => tree.flush(),
      oncdata: ignore,
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
    },
  );
  tokenizer.write(html);
  tokenizer.end();
  return tree.root;
}

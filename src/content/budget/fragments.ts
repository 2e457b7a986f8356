import { percentDecoded } from "../../core/util/urls.js";
import { segmentsOf } from "../ranking/words.js";
import { lastAtOrBefore } from "../structure/offset-map.js";
import type { Anchor } from "../structure/types.js";
import type { Block } from "./blocks.js";
import { type Layout, visibleText } from "./layout.js";

const DIRECTIVE = ":~:";
/** An id is cited alone when the passage is within about a screen of it. A line break counts as 40 characters. */
const SCREEN_CHARACTERS = 1500;
/** The words that a text fragment quotes: the fewest of these that nothing earlier has. */
const QUOTE_WORDS = [5, 10, 20, 40];
const CONTEXT_WORDS = 4;
const QUOTE_CHARACTERS = 400;
/** How far back a repeat of the quoted words is looked for. */
const REPEAT_WINDOW = 100_000;

/** The fragment of a URL, without its `#`. */
function fragmentOf(url: string): string {
  return /#(.*)/s.exec(url)?.[1] ?? "";
}

/** Where the fragment of `url` points: to a text, an id or a PDF's page. */
export function offsetOfFragment(layout: Layout, url: string): number | undefined {
  const [name = "", directives = ""] = fragmentOf(url).split(DIRECTIVE);
  const quote = /(?:^|&)text=([^&]+)/.exec(directives)?.[1];
  const page = Number(/(?:^|&)page=(\d+)/.exec(name)?.[1]);
  const ids = [name, percentDecoded(name)].flatMap((id) => [id, `user-content-${id}`]);
  const anchor = layout.anchors.find((each) => (each.page ? each.page >= page : ids.includes(each.id ?? "")));
  const found = quote === undefined ? undefined : findQuote(layout, quote);
  if (found !== undefined || !anchor) return found;
  const block = layout.blocks[lastAtOrBefore(layout.blocks, anchor.offset, ({ start }) => start)];
  return anchor.page || !block || anchor.offset >= block.end ? anchor.offset : block.start;
}

/** The start of the first block in which a text fragment matches. Only letters and digits are compared. */
function findQuote(layout: Layout, directive: string): number | undefined {
  const keyOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
  const [, prefix = "", start = "", end, suffix = ""] =
    /^(?:([^,]*)-,)?([^,]*)(,[^,-][^,]*)?(?:,-(.*))?$/.exec(directive) ?? [];
  const [before = "", ...after] = [prefix, start, end ? "" : suffix].map((part) =>
    keyOf(percentDecoded(part)),
  );
  let length = 0;
  const keys = layout.blocks.map((block) => {
    const key = keyOf(visibleText(layout, block));
    length += key.length;
    return { block, key, start: length - key.length };
  });
  const index = keys
    .map(({ key }) => key)
    .join("")
    .indexOf(before + after.join(""));
  if (index < 0 || after.join("") === "") return undefined;
  const at = lastAtOrBefore(keys, index + before.length, (each) => each.start);
  const previous = keys[at - 1]?.block;
  return (previous?.kind === "term" ? previous : keys[at]?.block)?.start;
}

/** Makes the URLs that open one page at a place in it. */
export class Locator {
  readonly #base: string;
  /** A fragment that names nothing in the page may be an app's route, which the links must keep. */
  readonly #route: string;
  readonly #ids: Anchor[];
  readonly #pages: Anchor[];

  constructor(
    private readonly layout: Layout,
    url: string,
  ) {
    this.#base = url.replace(/#.*/s, "");
    const [name = ""] = fragmentOf(url).split(DIRECTIVE);
    this.#route = name && offsetOfFragment(layout, `#${name}`) === undefined ? name : "";
    const ids = layout.anchors.filter(({ id, isWrapper }) => id && !isWrapper && !this.#route);
    this.#ids = ids.filter(({ offset }, index) => offset !== ids[index - 1]?.offset);
    this.#pages = layout.anchors.filter(({ page }) => page);
  }

  /** The link to `offset`, which is in `block`. */
  to(block: Block, offset: number): { url: string; page?: number } {
    const page = this.#pages[lastAtOrBefore(this.#pages, offset, (anchor) => anchor.offset)]?.page;
    if (page) return { url: `${this.#base}#page=${page}`, page };
    const anchor = this.#anchorOf(block, offset);
    const id = anchor?.id?.replace(/[^\w.:~!$&'*+,;=/?@-]/gu, encode) ?? this.#route;
    const isNear =
      anchor && (block.kind === "heading" ? anchor.offset === offset : this.#isNear(anchor.offset, offset));
    // A term is short, and is mentioned elsewhere too, so the start of its definition is quoted.
    const body = block.kind === "term" ? this.#blockAt(offset, 1) : undefined;
    const quoted = body?.parent === block && !body.isTitle ? body : undefined;
    const quote = isNear ? "" : this.#quote(quoted ?? block, quoted?.start ?? offset);
    const fragment = id + (quote && `${DIRECTIVE}text=${quote}`);
    return { url: fragment ? `${this.#base}#${fragment}` : this.#base };
  }

  /** The nearest id in the block's own section, else that of a title above it; never one of an earlier section. */
  #anchorOf(block: Block, offset: number): Anchor | undefined {
    const before = (at: number): Anchor | undefined =>
      this.#ids[lastAtOrBefore(this.#ids, at, (anchor) => anchor.offset)];
    const titleOf = (inner: Block | undefined): Block | undefined =>
      !inner || inner.isTitle ? inner : titleOf(inner.parent);
    const nearest = before(offset);
    if (!nearest || titleOf(this.#blockAt(nearest.offset)) === titleOf(block)) return nearest;
    for (let title = titleOf(block); title; title = titleOf(title.parent)) {
      const anchor = before(title.end - 1);
      if (anchor && anchor.offset >= title.start) return anchor;
    }
    return undefined;
  }

  #blockAt(offset: number, step = 0): Block | undefined {
    const { blocks } = this.layout;
    return blocks[lastAtOrBefore(blocks, offset, ({ start }) => start) + step];
  }

  #isNear(start: number, end: number): boolean {
    if (end - start > SCREEN_CHARACTERS * 4) return false;
    const between = this.layout.text.slice(start, end).replace(/\]\([^\s()]*\)/g, "");
    return between.length + 40 * between.split("\n").length <= SCREEN_CHARACTERS;
  }

  /** A text fragment for the words at `offset`. A browser takes the first match, and matches within one block. */
  #quote(block: Block, offset: number): string {
    const lines = [...this.#linesOf(block, offset), ...this.#linesOf(this.#blockAt(offset, 1))];
    const first = lines.findIndex((each) => /[\p{L}\p{N}]/u.test(each));
    const [line = "", next = ""] = first < 0 ? [] : lines.slice(first);
    const earlier = this.layout.text.slice(Math.max(0, offset - REPEAT_WINDOW), offset);
    const words = segmentsOf(line);
    const quotes = QUOTE_WORDS.map((count) => firstWords(line, words, count));
    // Markup can hide a repeat from a search of the text, so the page's own spelling is looked for too.
    const isRepeat = (quote: string): boolean =>
      earlier.includes(quote) || earlier.includes(this.layout.text.slice(offset, offset + quote.length));
    // A few words, or a heading, may also be in the page's navigation, which the content lacks.
    const needsContext = words.length < CONTEXT_WORDS || block.kind === "heading";
    const unique = needsContext ? undefined : quotes.find((quote) => !isRepeat(quote));
    if (unique !== undefined || !line) return encodeTerm(unique ?? "");
    const quote = quotes.at(-1) ?? "";
    const suffix = quote === line ? firstWords(next, segmentsOf(next), CONTEXT_WORDS) : "";
    const previous = offset === block.start && !needsContext ? this.#blockAt(offset, -1) : undefined;
    const prefix =
      previous && previous.end - previous.start < QUOTE_CHARACTERS ? this.#linesOf(previous).at(-1) : "";
    const term = encodeTerm(quote);
    if (prefix) return `${encodeTerm(prefix)}-,${term}`;
    // A permalink mark, which the content lacks, can stand before the suffix. The second directive then matches.
    const fallback = block.isTitle && !isRepeat(quote) ? `&text=${term}` : "";
    return suffix ? `${term},-${encodeTerm(suffix)}${fallback}` : term;
  }

  /** The first runs of text from `start` that the page shows without a break: lines and table cells. */
  #linesOf(block: Block | undefined, start = block?.start ?? 0): string[] {
    if (!block) return [];
    const text = visibleText(this.layout, block, {
      start,
      end: Math.min(block.end, start + QUOTE_CHARACTERS * 5),
    });
    // Images, formulas and raised text are written differently from how the page shows them.
    return text
      .split(block.kind === "table" ? /[\n\t|]|!\[[^\]]*\]/ : /\n|!\[[^\]]*\]|\$[^$\s][^$]*\$|\^/)
      .map((line) => line.trim().slice(0, QUOTE_CHARACTERS))
      .filter((line) => line && line !== "---");
  }
}

function firstWords(line: string, words: Intl.SegmentData[], count: number): string {
  const last = words[count - 1];
  return last && words.length > count ? line.slice(0, last.index + last.segment.length) : line;
}

function encode(character: string): string {
  return [...Buffer.from(character)]
    .map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, "0")}`)
    .join("");
}

/** A dash, comma and ampersand are syntax in a text fragment, and parentheses would end a Markdown link. */
function encodeTerm(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[^\w.]/gu, encode);
}

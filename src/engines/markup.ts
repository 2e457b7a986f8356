/** A page's markup without what no parser reads, and the text of its inline scripts. */
interface TrimmedMarkup {
  html: string;
  scripts: string[];
}

/** An element that is usually dropped, but holds results or their thumbnails on some pages. */
export type KeptElement = "img" | "noscript";

/**
 * Reading stops at any of these. They are several times what a page of 100 results needs, and they bound
 * the work of cheerio, which is quadratic in the depth of a tree and in the number of siblings.
 */
const LIMITS = { depth: 256, siblings: 1000, elements: 40_000, attributes: 200, characters: 1_000_000 };

const TAG_START = /<(?:!--|(\/?)([a-z][^\s/>]*))/gi;
/** Runs to the end of a tag or of its next quoted value, in which `>` means nothing. */
const TAG_PART = /[^>=]*(?:>|=\s*(?:"[^"]*"|'[^']*'|(?!["'\s])[^\s>]*))/y;

/** Elements that are dropped with their content, each with the pattern of its end tag. */
const SKIPPED = new Map(
  ["script", "style", "noscript", "template", "svg", "iframe", "title", "textarea", "xmp"].map((name) => [
    name,
    new RegExp(`</${name}(?=[\\s/>])`, "gi"),
  ]),
);
const DROPPED = /^(?:img|link|meta|source|wbr|area|base|col|embed|param|track)$/;
const VOID = /^(?:br|hr|input|img)$/;
const CLOSED_BY_NEXT = /^(?:a|p|li|option|td|th|tr|dd|dt)$/;

/**
 * Cuts a page down, in one linear pass, to the part that is worth parsing: most of a results page is
 * scripts, styles and pictures. Every element that is left gets its end tag. `noscript` content goes too,
 * so that a page reads the same as it was served and as a browser serialises it. `keep` exempts one of the two.
 */
export function trimMarkup(source: string, keep?: KeptElement): TrimmedMarkup {
  const scripts: string[] = [];
  const tree = new TreeWriter();
  let position = 0;
  while (!tree.isFull) {
    TAG_START.lastIndex = position;
    const tag = TAG_START.exec(source);
    tree.text(source.slice(position, tag?.index));
    if (!tag) break;
    const name = tag[2]?.toLowerCase();
    position = name ? endOfTag(source, TAG_START.lastIndex) : endOfComment(source, tag.index);
    if (position < 0) break;
    if (!name || (name !== keep && DROPPED.test(name))) continue;
    const endTag = name === keep ? undefined : SKIPPED.get(name);
    if (tag[1]) tree.close(name);
    else if (!endTag) tree.open(name, source.slice(tag.index, position));
    else if (name !== "svg" || source[position - 2] !== "/") {
      endTag.lastIndex = position;
      const end = endTag.exec(source)?.index ?? source.length;
      if (name === "script") scripts.push(source.slice(position, end));
      position = end;
    }
  }
  return { html: tree.html, scripts };
}

/** The position after the tag whose attributes begin at `from`, or -1 if it never ends. */
function endOfTag(source: string, from: number): number {
  TAG_PART.lastIndex = from;
  for (let parts = 0; parts < LIMITS.attributes && TAG_PART.test(source); parts++) {
    if (source[TAG_PART.lastIndex - 1] === ">") return TAG_PART.lastIndex;
  }
  return -1;
}

function endOfComment(source: string, start: number): number {
  const end = source.indexOf("-->", start + 2);
  return end < 0 ? -1 : end + 3;
}

/** Writes balanced markup, and knows when it has reached a limit. */
class TreeWriter {
  html = "";
  isFull = false;
  /** The names of the open elements, outermost first. */
  readonly #open: string[] = [];
  /** How many children there are so far at each depth. */
  readonly #siblings: number[] = [];
  #elements = 0;
  #characters = 0;

  /** What was dropped must not join the text around it into a tag. */
  text(whole: string): void {
    const text = whole.slice(0, LIMITS.characters - this.#characters);
    this.#characters += text.length;
    this.html += text.includes("<") ? text.replace(/<[!?][^<>]*>/g, "").replaceAll("<", "&lt;") : text;
  }

  open(name: string, tag: string): void {
    if (this.#open.at(-1) === name && CLOSED_BY_NEXT.test(name)) this.close(name);
    const depth = this.#open.length;
    const siblings = (this.#siblings[depth] ?? 0) + 1;
    this.#siblings[depth] = siblings;
    this.#siblings[depth + 1] = 0;
    this.isFull = depth >= LIMITS.depth || siblings > LIMITS.siblings || ++this.#elements > LIMITS.elements;
    this.html += tag;
    if (!VOID.test(name)) this.#open.push(name);
  }

  close(name: string): void {
    const depth = this.#open.lastIndexOf(name);
    while (depth >= 0 && this.#open.length > depth) this.html += `</${this.#open.pop()}>`;
  }
}

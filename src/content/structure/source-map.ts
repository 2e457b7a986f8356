import { type Element, HEADINGS, isElement, type Node, setOf } from "../html/tree.js";
import type { Anchor, Definition, Structure } from "./types.js";

const MAX_BLOCKS = 200_000;
const MAX_ID_LENGTH = 200;
/** How much of a block's first line identifies it. */
const PREFIX_LENGTH = 60;
/** How far a block may be from the end of the one before it: markers, indents and untracked blocks lie between. */
const SEARCH_WINDOW = 1000;
/** Elements that are rendered without a visit to their children. */
const OPAQUE = setOf("pre xmp img math svg");

/** An id, with the element that has it. */
interface Target {
  id: string;
  element: Element;
}

/** A paragraph, heading, table or code block, as the renderer wrote it before any indent. */
interface Leaf {
  markdown: string;
  targets: Target[];
  /** The fragments that links in it lead to, if it is a heading or a term. */
  permalinks: string[];
}

/** A definition, as indexes of leaves. */
type Entry = Partial<Definition> & { start: number; list: Element | undefined };

function isTitle({ tag }: Element): boolean {
  return tag === "dt" || HEADINGS.has(tag);
}

/**
 * Listens to the renderer, and then finds where ids and definitions are in its Markdown. It only observes,
 * so that a fault here can misplace an anchor but never change the content.
 */
export class SourceMap {
  #leaves: Leaf[] = [];
  #entries: Entry[] = [];
  readonly #open: Entry[] = [];
  /** Ids that wait for the next text, and those whose text is in the block being written. */
  #waiting: Target[] = [];
  #current: Target[] = [];
  #permalinks: string[] = [];
  #titleDepth = 0;
  #hasText = false;

  /** Forgets an earlier rendering. */
  reset(): void {
    [this.#leaves, this.#entries, this.#waiting, this.#current] = [[], [], [], []];
  }

  /** Called before the renderer visits a node. */
  enter(node: Node): void {
    if (!isElement(node)) {
      if ((!this.#hasText || this.#waiting.length > 0) && /\S/.test(node)) this.#text();
      return;
    }
    const { tag, attrs } = node;
    if (attrs.id) this.#waiting.push({ id: attrs.id, element: node });
    if (tag === "a" && attrs.name) this.#waiting.push({ id: attrs.name, element: node });
    if (tag === "a" && this.#titleDepth > 0 && attrs.href?.[0] === "#") this.#permalink(attrs.href.slice(1));
    if (isTitle(node)) this.#titleDepth++;
    if (tag === "dt") this.#term(node);
    const entry = this.#open.at(-1);
    if (tag === "dd" && entry && entry.list === node.parent) entry.body ??= this.#nextLeaf();
    if (OPAQUE.has(tag) && node.size > 0) this.#text();
  }

  /** Called after the renderer has visited a node. */
  leave(node: Node): void {
    if (!isElement(node)) return;
    if (isTitle(node)) {
      this.#titleDepth--;
      // An empty anchor at the end of a heading, as Node.js has them, names the heading and not what follows.
      const last = this.#leaves.at(-1);
      if (last && node.size > 0 && !this.#hasText)
        last.targets = last.targets.concat(this.#waiting.splice(0));
    }
    if (this.#open.at(-1)?.list === node) this.#close();
  }

  /** Called with each block that is written. A list or quote holds no new text, and is ignored. */
  block(markdown: string): void {
    if (!this.#hasText) return;
    if (this.#leaves.length < MAX_BLOCKS)
      this.#leaves.push({ markdown, targets: this.#current, permalinks: this.#permalinks });
    [this.#current, this.#permalinks, this.#hasText] = [[], [], false];
  }

  /** The anchors and definitions of the finished `markdown`. `elements` is the whole page, hidden parts included. */
  locate(markdown: string, elements: Element[]): Pick<Structure, "anchors" | "definitions"> {
    const offsets = offsetsOf(this.#leaves, markdown);
    const isFirstUse = firstUseTest(elements);
    const anchors = this.#leaves.flatMap((leaf, index) =>
      anchorsOf(leaf, offsets[index] ?? 0, markdown.length, isFirstUse),
    );
    const at = (leaf: number): number => offsets[leaf] ?? markdown.length;
    const definitions = this.#entries
      .map(({ start, body = start, end = body }) => ({ start: at(start), body: at(body), end: at(end) }))
      .filter(({ start, body, end }) => start < body && body < end);
    return { anchors, definitions };
  }

  #text(): void {
    this.#hasText = true;
    for (const target of this.#waiting) this.#current.push(target);
    this.#waiting.length = 0;
  }

  #permalink(id: string): void {
    if (this.#permalinks.length < 10) this.#permalinks.push(id);
  }

  /** The index of the first leaf of a block element that is being entered: unfinished text comes before it. */
  #nextLeaf(): number {
    return this.#leaves.length + (this.#hasText ? 1 : 0);
  }

  /** Terms in a row share one definition. */
  #term({ parent }: Element): void {
    const entry = this.#open.at(-1);
    if (entry && entry.list === parent) {
      if (entry.body === undefined) return;
      this.#close();
    }
    const next = { start: this.#nextLeaf(), list: parent };
    this.#open.push(next);
    this.#entries.push(next);
  }

  #close(): void {
    const entry = this.#open.pop();
    if (entry) entry.end = this.#nextLeaf();
  }
}

/** The start of the line on which each leaf begins. One that is not found gets the end of the one before. */
function offsetsOf(leaves: Leaf[], markdown: string): number[] {
  let cursor = 0;
  let window = SEARCH_WINDOW;
  return leaves.map((leaf) => {
    const [prefix = ""] = leaf.markdown.slice(0, PREFIX_LENGTH).split("\n");
    const ahead = markdown.slice(cursor, cursor + window);
    const found = ahead.indexOf(prefix);
    if (found < 0) {
      window = Math.min(window + leaf.markdown.length, SEARCH_WINDOW * 20);
      return cursor;
    }
    const offset = cursor + ahead.lastIndexOf("\n", found) + 1;
    cursor += found + leaf.markdown.length;
    // Every line of a nested block gains an indent, so it can end well past the cursor.
    window = SEARCH_WINDOW + leaf.markdown.length * 4;
    return offset;
  });
}

/** A browser goes to the first element with an id, so a later use of the same id cannot be cited. */
function firstUseTest(elements: Element[]): (target: Target) => boolean {
  const repeated = new Set<string>();
  const first = new Map<string, Element["attrs"]>();
  for (const { tag, attrs } of elements) {
    const id = attrs.id ?? (tag === "a" ? attrs.name : undefined);
    if (id && first.has(id)) repeated.add(id);
    else if (id) first.set(id, attrs);
  }
  // The main content is a copy of the tree, whose elements share their `attrs` with the originals.
  return ({ id, element }) => !repeated.has(id) || first.get(id) === element.attrs;
}

function anchorsOf(
  leaf: Leaf,
  offset: number,
  total: number,
  isFirstUse: (target: Target) => boolean,
): Anchor[] {
  if (leaf.targets.length === 0) return [];
  const isPermalink = ({ id }: Target): boolean => leaf.permalinks.includes(id);
  const isWrapper = (target: Target): boolean =>
    target.element.size > total / 4 &&
    offset === 0 &&
    target.element.tag !== "section" &&
    !isPermalink(target);
  // Numbered ids such as `index-3` change whenever a page is edited.
  const rankOf = (target: Target): number =>
    isPermalink(target) ? 0 : isTitle(target.element) ? 1 : /^(id|index)?[\d.-]+$/.test(target.id) ? 3 : 2;
  return leaf.targets
    .filter((target) => target.id.length <= MAX_ID_LENGTH && isFirstUse(target))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map((target) => ({ offset, id: target.id, ...(isWrapper(target) && { isWrapper: true as const }) }));
}

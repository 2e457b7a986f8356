import { LINE_PREFIX, plainText } from "../structure/plain.js";
import type { Definition } from "../structure/types.js";
import type { Block } from "./blocks.js";

/** A longer heading is ordinary text, since it would be repeated above all that follows. */
const TITLE_CHARACTERS = 300;
/** The level of a bold line that a page uses in place of a heading. */
const BOLD_LEVEL = 7;
/** DocBook marks up the label of a box as a heading, though the section goes on after the box. */
const BOX_LABEL = /^#{3,} (Note|Tip|Warning|Caution|Important)$/;

/** A block that later ones stand under: up to `end`, and while they are indented by `indent`. */
interface Scope {
  block?: Block;
  end: number;
  indent: number;
  level?: number;
  /** The lead-in of the list that is being read in this scope. */
  leadIn?: Block;
}

/** Joins the terms of each definition into one block, and sets what each block stands under and follows from. */
export function withHierarchy(
  markdown: string,
  split: Block[],
  definitions: Definition[],
  anchored: Set<number>,
): Block[] {
  const { blocks, ends } = joinTerms(split, definitions);
  const root: Scope = { end: Infinity, indent: 0 };
  const scopes: Scope[] = [];
  const top = (): Scope => scopes.at(-1) ?? root;
  const closeWhile = (test: (scope: Scope) => boolean): void => {
    while (scopes.length > 0 && test(top())) scopes.pop();
  };
  blocks.forEach((block, index) => {
    const text = markdown.slice(block.start, block.end);
    const previous = blocks[index - 1];
    const indent = /^ */.exec(text)?.[0].length ?? 0;
    const isAnchored = anchored.has(block.start);
    const isBold = isBoldLine(text) && blocks[index + 1]?.kind !== "table";
    const isHeading =
      block.kind === "heading" &&
      (isAnchored || !BOX_LABEL.test(text)) &&
      (text.length <= TITLE_CHARACTERS || plainText(text).length <= TITLE_CHARACTERS);
    const isBoldHeading = block.kind === "text" && isBold && (isAnchored || previous?.kind === "rule");
    const level = isHeading ? block.level : isBoldHeading ? BOLD_LEVEL : undefined;

    closeWhile((scope) => block.start >= scope.end || indent < scope.indent);
    const closes = block.kind === "rule" ? BOLD_LEVEL : level;
    if (closes) closeWhile((scope) => (scope.level ?? 0) >= closes);
    const scope = top();
    block.parent = scope.block;
    block.isTitle = Boolean(level) || block.kind === "term" || (block.kind === "item" && isBold);
    block.isNavigation = isNavigation(text);

    if (block.kind !== "item") scope.leadIn = undefined;
    const follows = previous && !previous.isTitle && previous.parent === block.parent;
    if (follows && introduces(previous, block, markdown)) block.leadIn = previous;
    if (block.kind === "item") block.leadIn = scope.leadIn = block.leadIn ?? scope.leadIn;

    const end = Math.min(ends.get(block) ?? Infinity, scope.end);
    if (block.kind === "item") scopes.push({ block, end, indent: indent + 1 });
    else if (block.isTitle) scopes.push({ block, end, indent: scope.indent, level });
  });
  return blocks;
}

function joinTerms(split: Block[], definitions: Definition[]): { blocks: Block[]; ends: Map<Block, number> } {
  const starts = new Map(definitions.map((definition) => [definition.start, definition]));
  const blocks: Block[] = [];
  const ends = new Map<Block, number>();
  let open: { term: Block; body: number } | undefined;
  for (const block of split) {
    const definition = starts.get(block.start);
    if (block.kind === "heading") open = undefined;
    else if (definition) {
      Object.assign(block, { kind: "term", frame: undefined });
      open = { term: block, body: definition.body };
    } else if (open && block.start < open.body) {
      open.term.end = block.end;
      continue;
    }
    if (definition) ends.set(block, definition.end);
    blocks.push(block);
  }
  return { blocks, ends };
}

function introduces(previous: Block, block: Block, markdown: string): boolean {
  if (previous.kind === "heading") return !block.isTitle;
  if (previous.kind !== "text") return false;
  if (block.kind === "item" || block.kind === "code") return true;
  const endsInColon = /[:：]/.test(markdown[previous.end - 1] ?? "");
  const isCaption = previous.end - previous.start < 150;
  return block.kind === "table" ? endsInColon || isCaption : endsInColon && block.kind === "text";
}

function isBoldLine(text: string): boolean {
  const line = text.length > TITLE_CHARACTERS ? "" : text.replace(LINE_PREFIX, "");
  return line.startsWith("**") && /\*\*[;:]?$/.test(line);
}

function isNavigation(text: string): boolean {
  if (/(\. ?){5}\s?\d+$/.test(text.slice(-30))) return true;
  if (!text.includes("](")) return false;
  const letters = (markdown: string): number => markdown.replace(/\P{L}+/gu, "").length;
  const outside = letters(text.replace(/\[[^[\]]*\]\([^\s()]*\)/g, ""));
  return outside < letters(text.replace(/\]\([^\s()]*\)/g, "")) / 5;
}

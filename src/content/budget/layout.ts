import { offsetMap } from "../structure/offset-map.js";
import { plainText, withoutLinkUrls } from "../structure/plain.js";
import type { Anchor, Structure } from "../structure/types.js";
import { type Block, type Span, splitBlocks, tableHead } from "./blocks.js";
import { withHierarchy } from "./hierarchy.js";
import { estimateTokens } from "./tokens.js";

/** What cutting needs of a document. */
export interface Source extends Pick<Structure, "anchors" | "definitions"> {
  title: string;
  language?: string;
  markdown: string;
  /** The Markdown before redaction, if that changed it. The structure's offsets are into this. */
  unredacted?: string;
  /** Set when the plain text is to be given in place of the Markdown. */
  text?: string;
  linkUrls: boolean;
}

/** A page's content in the form in which it is given, with its structure. The blocks cover all of `text`. */
export interface Layout {
  text: string;
  isMarkdown: boolean;
  tokens: number;
  blocks: Block[];
  anchors: Anchor[];
}

export function layoutOf(source: Source): Layout {
  const { markdown, unredacted = markdown } = source;
  const moved = offsetMap(unredacted, markdown);
  const definitions = (source.definitions ?? []).map(({ start, body, end }) => ({
    start: moved(start),
    body: moved(body),
    end: moved(end),
  }));
  const anchors = (source.anchors ?? []).map((anchor) => ({ ...anchor, offset: moved(anchor.offset) }));
  const split = splitBlocks(
    markdown,
    new Set(definitions.flatMap(({ start, body, end }) => [start, body, end])),
  );
  const blocks = withHierarchy(markdown, split, definitions, new Set(anchors.map(({ offset }) => offset)));

  const text = source.text ?? (source.linkUrls ? markdown : dropLinkUrls(markdown, blocks));
  const isMarkdown = source.text === undefined || text === markdown;
  const given = offsetMap(markdown, text);
  if (text !== markdown) moveBlocks(blocks, text, given);
  for (const block of blocks) {
    if (block.kind === "table")
      block.frame = { open: tableHead(text.slice(block.start, block.end)), close: "" };
    else if (!isMarkdown) block.frame = undefined;
  }
  return {
    text,
    isMarkdown,
    tokens: estimateTokens(text),
    blocks: blocks.filter(({ start, end }) => start < end),
    anchors: anchors.map((anchor) => ({ ...anchor, offset: given(anchor.offset) })),
  };
}

/** The text of a part of `block` as a person sees it. */
export function visibleText(
  { text, isMarkdown }: Layout,
  block: Block,
  { start, end }: Span = block,
): string {
  const part = text.slice(start, end);
  if (!isMarkdown) return part;
  return block.kind === "code" ? part.replace(/^[ >\d.-]*(```|~~~).*$/gm, "") : plainText(part);
}

function dropLinkUrls(markdown: string, blocks: Block[]): string {
  return blocks
    .map(({ kind, start }, index) => {
      const text = markdown.slice(index === 0 ? 0 : start, blocks[index + 1]?.start);
      return kind === "code" ? text : withoutLinkUrls(text);
    })
    .join("");
}

/** Each block ends where the next begins, so that a line which was paired wrongly is still in some block. */
function moveBlocks(blocks: Block[], text: string, given: (offset: number) => number): void {
  const starts = blocks.map(({ start }, index) => (index === 0 ? 0 : given(start)));
  blocks.forEach((block, index) => {
    block.start = starts[index] ?? 0;
    block.end = block.start + text.slice(block.start, starts[index + 1]).trimEnd().length;
  });
}

import { escapeLineStarts, fenceFor, type Rendered } from "../markdown/inline.js";
import { renderText } from "../markdown/marked-text.js";
import { pipeTable } from "../markdown/pipe-table.js";
import type { Anchor } from "../structure/types.js";
import { runsOf } from "./geometry.js";
import { type JoinLines, lineJoiner, vocabularyOf } from "./hyphens.js";
import type { Block } from "./layout.js";
import { BULLET, type Paragraph, SENTENCE_END } from "./paragraphs.js";

const TITLE_SCALE = 1.6;
const HEADING_SCALE = 1.15;
const MAX_HEADING_LENGTH = 150;

/** The part of a block that is on one page. */
type Piece = Rendered & { page: number };

/** Gives each heading a level by the rank of its font size. A bold line in the body's size has the lowest. */
function headingLevels(blocks: Block[], bodySize: number): Map<Block, number> {
  const headings = blocks.filter((block): block is Paragraph => {
    if (block.kind !== "paragraph" || block.isAside || block.lines.length > 4) return false;
    const text = block.lines.map((line) => line.text).join(" ");
    if (text.length >= MAX_HEADING_LENGTH || !/\p{L}/u.test(text) || BULLET.test(text) || text.includes(" …"))
      return false;
    const isBoldLine =
      block.isBold && block.size >= bodySize - 0.5 && block.lines.length <= 2 && !SENTENCE_END.test(text);
    return block.size >= bodySize * HEADING_SCALE || isBoldLine;
  });
  const sizes = [...new Set(headings.map(({ size }) => Math.round(size)))].filter(
    (size) => size < bodySize * TITLE_SCALE,
  );
  const levelOf = ({ size }: Paragraph): number =>
    Math.round(size) >= bodySize * TITLE_SCALE
      ? 1
      : Math.min(2 + sizes.filter((other) => other > Math.round(size)).length, 4);
  return new Map(headings.map((heading) => [heading, levelOf(heading)]));
}

function paragraphPieces({ lines }: Paragraph, level: number | undefined, join: JoinLines): Piece[] {
  const ended = lines.map(({ text, page, isShort }, index) => {
    const next = lines[index + 1]?.text;
    if (next === undefined) return { page, text };
    const isBroken = isShort && !level && !/\p{L}[-‐]$/u.test(text);
    return { page, text: isBroken ? `${text}\n` : join(text, next) };
  });
  return runsOf(ended, (a, b) => a.page === b.page).map((run, index) => {
    const { markdown, text } = renderText(run.map((line) => line.text).join(""));
    const { page } = run[0];
    if (level) return { page, text, markdown: `${index === 0 ? `${"#".repeat(level)} ` : ""}${markdown}` };
    // A numbered line is a list item in Markdown too, so its number is not escaped.
    if (index === 0 && /^\d{1,3}\. \S[^\n]*$/.test(text)) return { page, text, markdown };
    const bullet = index === 0 && BULLET.test(text) ? "- " : "";
    return {
      page,
      text,
      markdown: bullet + escapeLineStarts(bullet ? markdown.replace(BULLET, "") : markdown),
    };
  });
}

function piecesOf(block: Block, level: number | undefined, join: JoinLines): Piece[] {
  if (block.kind === "paragraph") return paragraphPieces(block, level, join);
  if (block.kind === "code") {
    const { text } = renderText(block.text);
    return [{ page: block.page, text, markdown: [fenceFor(text, 3), text, fenceFor(text, 3)].join("\n") }];
  }
  const cellOf = (lines: string[]): Rendered =>
    renderText(
      lines
        .map((line, index) => (index + 1 < lines.length ? join(line, lines[index + 1] ?? "") : line))
        .join(""),
    );
  return [{ page: block.page, ...pipeTable(block.grid.map((row) => row.map(cellOf))) }];
}

/**
 * Writes blocks as Markdown and as text, with an anchor where each page begins. A page has a second anchor if
 * its notes follow a paragraph that runs on to the next page.
 */
export function writeBlocks(
  blocks: Block[],
  bodySize: number,
): Rendered & { anchors: Anchor[]; heading?: string } {
  const levels = headingLevels(blocks, bodySize);
  const lines = blocks.flatMap((block) =>
    block.kind === "paragraph" ? block.lines.map(({ text }) => text) : [],
  );
  const join = lineJoiner(vocabularyOf(lines));
  const anchors: Anchor[] = [];
  let [markdown, text] = ["", ""];
  for (const block of blocks) {
    for (const [index, piece] of piecesOf(block, levels.get(block), join).entries()) {
      const separator = markdown && index === 0 ? "\n\n" : "";
      if (anchors.at(-1)?.page !== piece.page) {
        anchors.push({ offset: markdown.length + separator.length, page: piece.page });
      }
      markdown += separator + piece.markdown;
      text += separator + piece.text;
    }
  }
  const [heading] = blocks
    .slice(0, 5)
    .filter((block) => levels.has(block))
    .sort((a, b) => (levels.get(a) ?? 0) - (levels.get(b) ?? 0));
  return { markdown, text, anchors, heading: heading && piecesOf(heading, 1, join)[0]?.text };
}

import { withAlignedTables } from "./aligned-tables.js";
import { regionsOf } from "./columns.js";
import type { Drawing, Glyph } from "./drawing.js";
import { type Box, boundsOf, commonest, runsOf, transformBox, transformPoint, widthOf } from "./geometry.js";
import {
  type Fragment,
  fragmentsOf,
  isMonospace,
  isRightToLeft,
  type Row,
  rowsOf,
  textOf,
  UNSPACED,
} from "./lines.js";
import { type Listing, type Paragraph, paragraphsOf, SENTENCE_END } from "./paragraphs.js";
import { type RuledTable, ruledTables } from "./ruled-tables.js";
import { runningHeads } from "./running-heads.js";
import { continuedTable, type Table } from "./table-rows.js";
import { textBox, uprightMatrix, type Word, wordsOf } from "./words.js";

/** A page, turned so that most of its text is horizontal. */
export interface PageLayout {
  number: number;
  box: Box;
  rules: Box[];
  fragments: Fragment[];
  tables: RuledTable[];
  /** The text in each other direction, such as the label of an axis or a watermark. */
  turned: Fragment[][];
}

/** `isAside` marks what may stand in the middle of a paragraph that continues on the next page. */
export type Block = (Paragraph | Listing | (Table & { kind: "table"; page: number })) & {
  isAside?: boolean;
};

const CAPTION = /^(Table|Figure|Fig\.) [\d.]+[:.]/;

/** The text of a scan is often skewed by a few degrees. */
function direction(angle: number): number {
  const square = Math.round(angle / 90) * 90;
  return ((Math.abs(angle - square) <= 8 ? square : angle) + 360) % 360;
}

/** Turns vertical Chinese or Japanese that is drawn as upright glyphs, each below the one before it. */
function withVerticalText(glyphs: Glyph[]): Glyph[] {
  const isBelow = (glyph: Glyph, previous: Glyph): boolean =>
    Math.abs(glyph.x - previous.x) < glyph.size * 0.1 &&
    Math.abs((glyph.y - previous.y) / glyph.size - 1) < 0.15 &&
    glyph.angle === 0 &&
    UNSPACED.test(glyph.text);
  if (!glyphs.some((glyph, index) => index > 0 && isBelow(glyph, glyphs[index - 1] ?? glyph))) return glyphs;
  const runs = runsOf(glyphs, isBelow);
  return runs.flatMap((run, index) => {
    // The last line may be as short as one glyph.
    const before = runs[index - 1];
    const isVertical = run.length > 2 || (before && before.length > 2 && before[0].y === run[0].y);
    return isVertical ? run.map((glyph) => ({ ...glyph, angle: 90, width: glyph.size })) : run;
  });
}

/** Text that is turned by `angle` as one horizontal word at its centre, so that a table can take it as a cell. */
function asCell(fragment: Fragment, angle: number): Word {
  const { left, top, right, bottom, size, words } = fragment;
  const [x, middle] = transformPoint(uprightMatrix(-angle), (left + right) / 2, (top + bottom) / 2);
  const y = middle + size * 0.3;
  return { ...(words[0] as Word), ...textBox(x, x, y, size), y, text: textOf(words), followsSpace: true };
}

export function layoutOf(drawing: Drawing, number: number, pageBox: Box): PageLayout {
  const glyphs = withVerticalText(drawing.glyphs);
  const main = commonest(glyphs, ({ angle }) => direction(angle));
  const upright = ({ left, top, right, bottom }: Box): Box =>
    transformBox(uprightMatrix(main), [left, top, right, bottom]);
  const rules = drawing.rules.map(upright);
  const wordsAt = (angle: number): Word[] =>
    wordsOf(
      glyphs.filter((glyph) => direction(glyph.angle) === angle),
      angle,
      angle === main ? rules : [],
    );
  const others = [...new Set(glyphs.map(({ angle }) => direction(angle)))].filter((angle) => angle !== main);
  const turned = others.map((angle) => fragmentsOf(wordsAt(angle)));
  const cells = new Map<Fragment, Word>();
  for (const [index, angle] of others.entries()) {
    if (Math.abs(angle - main) % 180 !== 90) continue;
    for (const fragment of turned[index] ?? []) cells.set(fragment, asCell(fragment, angle - main));
  }
  const sideways = new Set(cells.values());
  const { tables, rest } = ruledTables(
    [...wordsAt(main), ...sideways].sort((a, b) => a.left - b.left),
    rules,
  );
  const taken = new Set<Word | undefined>(tables.flatMap(({ words }) => words));
  return {
    number,
    box: upright(pageBox),
    rules,
    fragments: fragmentsOf(rest.filter((word) => !sideways.has(word))),
    tables,
    turned: turned.map((fragments) => fragments.filter((fragment) => !taken.has(cells.get(fragment)))),
  };
}

function tableBlock({ grid, columns, words }: Table, page: number): Block {
  const isReversed = isRightToLeft(words);
  const inOrder = <T>(cells: T[]): T[] => (isReversed ? cells.toReversed() : cells);
  return { kind: "table", page, grid: grid.map(inOrder), columns: inOrder(columns), words };
}

function blocksOfRegion(
  region: (Fragment | RuledTable)[],
  { number, rules }: PageLayout,
  hasCode: boolean,
): Block[] {
  const column = boundsOf(region);
  const sorted = region.toSorted((a, b) => a.y - b.y);
  return runsOf(sorted, (a, b) => !("grid" in a || "grid" in b)).flatMap((run) => {
    if ("grid" in run[0]) return [tableBlock(run[0], number)];
    const parts = withAlignedTables(rowsOf(run), rules, hasCode);
    return runsOf(parts, (a, b) => !("grid" in a || "grid" in b)).flatMap((rows): Block[] =>
      "grid" in rows[0]
        ? [tableBlock(rows[0], number)]
        : paragraphsOf(rows as Row[], column, number, hasCode),
    );
  });
}

function continues(paragraph: Paragraph, next: Block): next is Paragraph {
  const [last, first] = [paragraph.lines.at(-1), next.kind === "paragraph" ? next.lines[0] : undefined];
  if (!last || !first || next.kind !== "paragraph" || SENTENCE_END.test(last.text)) return false;
  if (
    Math.abs(paragraph.size - next.size) >= 1 ||
    paragraph.isBold !== next.isBold ||
    first.page > last.page + 1
  )
    return false;
  const isRunningText = paragraph.lines.length > 1 && !paragraph.lines.at(-2)?.isShort;
  return /^\p{Ll}/u.test(first.text)
    ? isRunningText || !last.isShort
    : isRunningText && !last.isShort && /^[\p{L}\p{N}(]/u.test(first.text);
}

/** Joins a paragraph that runs over the end of a column or page. Notes and tables between its parts follow it. */
function joinedRegions(regions: Block[][], bodySize: number): Block[] {
  const blocks: Block[] = [];
  const isBody = (block: Block): boolean =>
    !block.isAside &&
    block.kind !== "table" &&
    !(
      block.kind === "paragraph" &&
      (block.size <= bodySize - 0.9 || CAPTION.test(block.lines[0]?.text ?? ""))
    );
  let open: Block | undefined;
  for (const region of regions) {
    const first = region.find(isBody);
    const isJoined = open?.kind === "paragraph" && first && continues(open, first);
    if (isJoined && open?.kind === "paragraph") {
      const last = open.lines.at(-1);
      if (last) last.isShort = false;
      open.lines.push(...first.lines);
    }
    const rest = region.filter((block) => !(isJoined && block === first));
    blocks.push(...rest);
    open = rest.findLast(isBody) ?? open;
  }
  return blocks;
}

function withHeadersRepeated(blocks: Block[]): Block[] {
  let previous: Block | undefined;
  return blocks.map((block) => {
    if (block.isAside) return block;
    previous =
      block.kind === "table" && previous?.kind === "table" && block.page === previous.page + 1
        ? continuedTable(block, previous)
        : block;
    return previous;
  });
}

/** The content of pages in reading order, and the font size of their body text. */
export function blocksOf(pages: PageLayout[]): { blocks: Block[]; bodySize: number } {
  const all = pages.flatMap(({ fragments, tables }) => [...fragments, ...tables]);
  const hasCode = !isMonospace(all.flatMap(({ words }) => words));
  const prose = all.filter(({ words }) => !hasCode || !isMonospace(words));
  const bodySize = commonest(
    prose,
    ({ size }) => size,
    (one) => ("grid" in one ? 1 : widthOf(one)),
  );
  const heads = runningHeads(pages, bodySize);
  const regions = pages.flatMap((page, index) => {
    const blocksIn = (fragments: Fragment[]): Block[][] =>
      regionsOf(fragments).map((region) => blocksOfRegion(region, page, hasCode));
    const asides = (fragments: Fragment[]): Block[] =>
      blocksIn(fragments)
        .flat()
        .map((block) => ({ ...block, isAside: true }));
    const own = heads[index] ?? [];
    const inHeads = new Set(own.flatMap(({ row }) => row.fragments));
    const kept = own.filter(({ isKept }) => isKept).flatMap(({ row }) => row.fragments);
    const middle = (page.box.top + page.box.bottom) / 2;
    return [
      asides(kept.filter(({ y }) => y < middle)),
      ...blocksIn([...page.fragments.filter((fragment) => !inHeads.has(fragment)), ...page.tables]),
      ...[...page.turned, kept.filter(({ y }) => y >= middle)].map(asides),
    ];
  });
  return { blocks: withHeadersRepeated(joinedRegions(regions, bodySize)), bodySize };
}

import { type Box, heightOf } from "./geometry.js";
import { type Fragment, type Row, rowsOf, textOf } from "./lines.js";

/** The text of a page outside its ruled tables. */
interface PageText {
  number: number;
  box: Box;
  fragments: Fragment[];
}

/** The share of a page's height, at the top and at the bottom, in which a running head may stand. */
const MARGIN = 0.14;
const MAX_ROWS = 3;
const ONLY_A_NUMBER = /^\W*(page |p\. ?)?(\d+|[ivxl]+)( ?(of|\/) ?\d+)?\W*$/i;

/** The rows at one end of a page that a gap sets apart from its body. */
function marginRows(rows: Row[], isInMargin: (row: Row) => boolean): Row[] {
  const gapAfter = (index: number): number =>
    Math.abs((rows[index + 1]?.y ?? Number.NaN) - (rows[index]?.y ?? 0));
  const last = rows.slice(0, MAX_ROWS).findLastIndex((row, index) => {
    // The header of a table that continues over pages repeats too, but at the pitch of the rows below it.
    const isTableRow =
      row.fragments.length > 1 &&
      gapAfter(index) < gapAfter(index + 1) * 1.3 &&
      (rows[index + 1]?.fragments.length ?? 0) > 1;
    return isInMargin(row) && gapAfter(index) > row.size * 1.7 && !isTableRow;
  });
  return rows.slice(0, last + 1);
}

/**
 * What a row must share with those of other pages to be a running head: its place, and either its text or a
 * number that counts the pages. Rows that differ in another number, such as a total, share nothing.
 */
function signaturesOf(row: Row, page: number): string[] {
  const text = textOf(row.words);
  const place = Math.round(row.y / 4);
  const counted = [...text.matchAll(/(?<![\d.,])\d{1,5}(?![.,]?\d)/g)]
    .slice(0, 8)
    .flatMap(({ 0: digits, index }) => {
      const offset = Number(digits) - page;
      const standsAlone = [row.fragments[0], row.fragments.at(-1)].some(
        (end) => end && textOf(end.words) === digits,
      );
      const template = `${text.slice(0, index)}{${offset}}${text.slice(index + digits.length)}`;
      // The chapter's name beside a page number may change on every page.
      return standsAlone && row.fragments.length <= 3 ? [template, `{${offset}}`] : [template];
    });
  return [/^[ivxl]+$/.test(text) ? "roman" : text, ...counted].map((signature) => `${place} ${signature}`);
}

/**
 * Finds the headers, footers and page numbers of each page. Of those with words, the first of each series is
 * kept, since it may say something that the body does not, such as the unit of all amounts.
 */
export function runningHeads(pages: PageText[], bodySize: number): { row: Row; isKept: boolean }[][] {
  const candidates = pages.map(({ number, box, fragments }) => {
    const rows = rowsOf(fragments);
    const margin = heightOf(box) * MARGIN;
    return [
      ...marginRows(rows, ({ y }) => y < box.top + margin),
      ...marginRows(rows.toReversed(), ({ y }) => y > box.bottom - margin),
    ]
      .filter(({ size }) => size < bodySize * 1.25)
      .map((row) => ({ row, signatures: signaturesOf(row, number) }));
  });
  const counts = new Map<string, number>();
  for (const signature of candidates.flat().flatMap(({ signatures }) => [...new Set(signatures)])) {
    counts.set(signature, (counts.get(signature) ?? 0) + 1);
  }
  const seen = new Set<string>();
  return candidates.map((rows, index) =>
    rows.flatMap(({ row, signatures }) => {
      const text = textOf(row.words);
      const series = signatures.filter((one) => (counts.get(one) ?? 0) >= (pages.length > 4 ? 3 : 2));
      const isNumber = ONLY_A_NUMBER.test(text);
      const isOwnNumber = isNumber && /\d+/.exec(text)?.[0] === `${pages[index]?.number}`;
      // Small print in the margin stays out of the columns even if no other page repeats it.
      if (series.length === 0 && !isOwnNumber)
        return row.size < bodySize * 0.85 ? [{ row, isKept: true }] : [];
      const isKept = !isNumber && !series.some((one) => seen.has(one));
      for (const one of series) seen.add(one);
      return [{ row, isKept }];
    }),
  );
}

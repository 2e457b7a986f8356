/** The first and last page, counted from 1. An open range ends at infinity. */
export type PageRange = [first: number, last: number];

const MAX_LENGTH = 1000;

function rangeOf(part: string): PageRange {
  const [, first, dash, last] = /^(\d{1,7})(?:\s*([-–])\s*(\d{1,7})?)?$/.exec(part.trim()) ?? [];
  return [Number(first), Number(dash ? (last ?? Number.POSITIVE_INFINITY) : first)];
}

/** What an error says about a value that `isPageRanges` rejects. */
export const PAGE_RANGES_RULE = 'must be page numbers from 1, such as "7", "30-45", "30-" or "1,4-6"';

export function isPageRanges(pages: string): boolean {
  const isAscending = ([first, last]: PageRange): boolean => first >= 1 && last >= first;
  return pages.length <= MAX_LENGTH && pages.split(",").map(rangeOf).every(isAscending);
}

/** The pages of a value that `isPageRanges` accepts, as ascending ranges that do not overlap. */
export function parsePageRanges(pages: string): PageRange[] {
  return merged(pages.split(",").map(rangeOf));
}

function merged(ranges: PageRange[]): PageRange[] {
  const result: PageRange[] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = result.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else result.push([first, last]);
  }
  return result;
}

/** Page numbers in the form that `parsePageRanges` reads: `"2-4, 9"`. */
export function formatPages(pages: number[]): string {
  return merged(pages.map((page) => [page, page]))
    .map(([first, last]) => (first === last ? first : `${first}-${last}`))
    .join(", ");
}

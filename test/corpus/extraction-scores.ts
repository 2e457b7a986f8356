/** The two formulas, as the README of each corpus gives them. */

/** The sizes of a predicted and an expected bag, and of what they share. */
export interface Match {
  overlap: number;
  predicted: number;
  expected: number;
}

const tokensOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

function shinglesOf(text: string): string[] {
  const tokens = tokensOf(text);
  const count = tokens.length === 0 ? 0 : Math.max(tokens.length - 3, 1);
  return Array.from({ length: count }, (_, index) => tokens.slice(index, index + 4).join(" "));
}

function match(predicted: string[], expected: string[]): Match {
  const left = new Map<string, number>();
  for (const item of expected) left.set(item, (left.get(item) ?? 0) + 1);
  let overlap = 0;
  for (const item of predicted) {
    const count = left.get(item) ?? 0;
    if (count > 0) overlap++;
    left.set(item, count - 1);
  }
  return { overlap, predicted: predicted.length, expected: expected.length };
}

export const SCORING = {
  articles: {
    target: 0.955,
    match: (predicted: string, expected: string): Match => match(shinglesOf(predicted), shinglesOf(expected)),
    f1(matches: Match[]): number {
      const precision = mean(
        matches.filter((one) => one.predicted).map((one) => one.overlap / one.predicted),
      );
      const recall = mean(matches.filter((one) => one.expected).map((one) => one.overlap / one.expected));
      return (2 * precision * recall) / (precision + recall);
    },
  },
  pages: {
    target: 0.8,
    match: (predicted: string, expected: string): Match =>
      match(tokensOf(predicted.toLowerCase()), tokensOf(expected.toLowerCase())),
    f1: (matches: Match[]): number =>
      mean(matches.map((one) => one.overlap && (2 * one.overlap) / (one.predicted + one.expected))),
  },
};

/**
 * What one UTF-16 unit costs in the common tokenizers, a little on the high side: about four letters of
 * English make a token, but a Chinese, Japanese or Korean character is a token by itself.
 */
function costOf(code: number): number {
  if (code < 0x80) {
    const isLetter = (code | 0x20) >= 0x61 && (code | 0x20) <= 0x7a;
    return isLetter || code <= 0x20 ? 0.25 : 0.5;
  }
  if (code < 0x900) return 0.5;
  return code < 0x2e80 ? 0.75 : 1.125;
}

/** The cost of `text` before rounding, so that the costs of its parts add up. */
export function weigh(text: string): number {
  let total = 0;
  for (let index = 0; index < text.length; index++) total += costOf(text.charCodeAt(index));
  return total;
}

export function estimateTokens(text: string): number {
  return Math.ceil(weigh(text));
}

/** Where the longest stretch of `text` from `start` that costs at most `tokens` ends, or else `stop`. */
export function reach(text: string, start: number, tokens: number, stop = text.length): number {
  let end = start;
  for (let total = 0; end < stop; end++) {
    total += costOf(text.charCodeAt(end));
    if (total > tokens) break;
  }
  return end;
}

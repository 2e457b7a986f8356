export type Script = "sup" | "sub";

const SUBSCRIPT_DIGITS = "₀₁₂₃₄₅₆₇₈₉";
/** Ordinal endings, trade marks, bracketed note marks and cents mean the same on the baseline. */
const SAME_ON_BASELINE = /^(st|nd|rd|th|er|ère|ème|TM|SM|\[.*\]|[.,]\d\d(\s?\p{Sc})?|\p{Sc}\d\d)$/u;
/** Longer text is small print, not an exponent or an index. */
const MAX_LENGTH = 30;

/** Raised or lowered text, written so that it cannot join what is before it: `10^6`, `H₂O`, `e^(x+1)`. */
export function scriptText(written: string, script: Script): string {
  const text = written.trim();
  if (!/[\p{L}\p{N}+−-]/u.test(text) || (script === "sup" && SAME_ON_BASELINE.test(text))) return written;
  if (text.length > MAX_LENGTH) return ` ${written}`;
  const isToken = /^([-−–+]?\d+|\p{L}+|\(.*\))$/u.test(text);
  const shifted =
    script === "sub" && /^\d+$/.test(text)
      ? text.replace(/\d/g, (digit) => SUBSCRIPT_DIGITS[Number(digit)] ?? digit)
      : (script === "sup" ? "^" : "_") + (isToken ? text : `(${text})`);
  return written.replace(text, () => shifted);
}

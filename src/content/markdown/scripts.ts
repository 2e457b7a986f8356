export type Script = "sup" | "sub";

const PLAIN = "0123456789+-−–=()";
const FORMS = { sup: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", sub: "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎" };

/** Raised or lowered text, written so that it cannot join what is before it: `10⁶`, `H₂O`, `e^(x+1)`. */
export function scriptText(written: string, script: Script): string {
  const text = written.trim();
  // Ordinal endings and marks such as ® or † mean the same on the baseline.
  if (!/[\p{L}\p{N}+−-]/u.test(text) || (script === "sup" && /^(st|nd|rd|th|\[.*\])$/.test(text)))
    return written;
  const forms = [...text].map((character) => FORMS[script][PLAIN.indexOf(character)]);
  const mark = script === "sup" ? "^" : "_";
  const shifted = forms.every(Boolean) ? forms.join("") : `${mark}(${text})`;
  return written.replace(text, () => shifted);
}

/** The characters of the Symbol font from 0x20 and from 0xA0. The pieces of large brackets follow, and are left out. */
const SYMBOL_LOW =
  " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑";
/** The boxes, ticks and arrows of Wingdings. Its other characters are ornaments. */
const WINGDINGS: Record<number, string> = {
  111: "☐",
  120: "☒",
  168: "☐",
  223: "←",
  224: "→",
  251: "✗",
  252: "✓",
  253: "☒",
  254: "☑",
};

/**
 * What `text` shows in `font`. Symbol fonts draw other characters than the ones stored, so that 5 μg is stored as
 * `5 mg`. Word also stores their codes from U+F000.
 */
export function shownIn(font: string | undefined, text: string): string {
  if (font !== "Symbol" && font !== "Wingdings") return text;
  return text.replace(/[!-~\uf020-\uf0ff]/g, (character) => {
    const code = character.charCodeAt(0) & 0xff;
    const shown = font === "Symbol" ? (SYMBOL_LOW[code - 0x20] ?? SYMBOL_HIGH[code - 0xa0]) : WINGDINGS[code];
    return shown ?? character;
  });
}

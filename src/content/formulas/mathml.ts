// MathML to TeX. It also reads MathJax's HTML and SVG output, whose elements mirror MathML's.
import { childElements, type Element, isElement, textOf } from "../html/tree.js";

/** Characters that TeX writes as commands. The others stay as they are, which KaTeX and MathJax accept. */
const COMMANDS = new Map(
  `α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu
  ξ xi π pi ρ rho σ sigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda
  Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ∑ sum ∏ prod ∫ int ∮ oint ∞ infty ∂ partial ∇ nabla ± pm ∓ mp × times
  ÷ div ⋅ cdot · cdot ≤ le ≥ ge ≠ ne ≈ approx ≡ equiv ∼ sim ∝ propto ∈ in ∉ notin ⊂ subset ⊆ subseteq ∪ cup
  ∩ cap ∀ forall ∃ exists → to ⇒ Rightarrow ⇔ Leftrightarrow … ldots ⋯ cdots ⟨ langle ⟩ rangle \\ backslash`
    .split(/\s+/)
    .flatMap((word, index, words) => (index % 2 === 0 ? [[word, `\\${words[index + 1]} `] as const] : [])),
);
const FUNCTIONS = /^((arc)?(sin|cos|tan)h?|cot|sec|csc|log|ln|exp|lim|max|min|sup|inf|det|gcd|dim|deg|arg)$/;
const ACCENTS: [RegExp, string][] = [
  [/^(\^|ˆ|\u0302)$/, "hat"],
  [/^(¯|‾|ˉ|―|\\_|\u0304)$/, "overline"],
  [/^(\\to|\u20d7)$/, "vec"],
  [/^(~|˜|\u0303)$/, "tilde"],
  [/^(˙|\u0307)$/, "dot"],
  [/^(¨|\u0308)$/, "ddot"],
];
const ENCLOSURES: [RegExp, string][] = [
  [/strike/, "\\cancel"],
  [/radical/, "\\sqrt"],
  [/box/, "\\boxed"],
  [/top/, "\\overline"],
  [/bottom/, "\\underline"],
];
const VARIANTS = new Map([
  ["bold", "mathbf"],
  ["double-struck", "mathbb"],
  ["script", "mathcal"],
  ["fraktur", "mathfrak"],
]);
const UNREAD =
  /^(annotation(-xml)?|mphantom|none|mprescripts|surd|line|nstrut|dstrut|strut|spacer|defs|title|rect)$/;

/** The characters of a formula as TeX. */
export function texSymbols(text: string): string {
  // MathJax sets variables in Unicode's mathematical italic letters.
  const plain = text.replace(/[\u{1d434}-\u{1d467}\u{1d6e2}-\u{1d71b}ℎ]/gu, (letter) =>
    letter.normalize("NFKC"),
  );
  return plain.replace(
    /[^\w\s]|_/gu,
    (sign) => COMMANDS.get(sign) ?? (/[{}%#&$_]/.test(sign) ? `\\${sign}` : sign === "−" ? "-" : sign),
  );
}

/** Wraps the base of a power in braces unless it is a single token. */
function base(tex: string): string {
  return /^(.|[\d.]+|\\[a-z]+ ?)$|[)\]]$/iu.test(tex) ? tex.trim() : `{${tex}}`;
}

function nameOf({ tag, attrs }: Element): string {
  return attrs["data-mml-node"] ?? tag.replace(/^(mjx-|\w+:)/, "");
}

/** The text of a token. MathJax's HTML and SVG name each character by its code point. */
function charactersOf(element: Element): string {
  const code = element.attrs["data-c"] ?? /\bmjx-c([\dA-F]{2,5})\b/.exec(element.attrs.class ?? "")?.[1];
  if (code && /^[\dA-F]{2,5}$/i.test(code) && !textOf(element))
    return String.fromCodePoint(Number.parseInt(code, 16));
  return element.children.map((child) => (isElement(child) ? charactersOf(child) : child)).join("");
}

/** The operands of an element, without the boxes that MathJax adds for layout. */
function operandsOf(element: Element): Element[] {
  return childElements(element).flatMap((child) => {
    const name = nameOf(child);
    const isWrapper = /^(frac|dbox|dtable|row|script|sqrt|box|table|itable|g|svg)$/.test(name);
    if (isWrapper || (name === "munder" && element.tag === "mjx-box")) return operandsOf(child);
    return UNREAD.test(name) && name !== "none" && name !== "mprescripts" ? [] : child;
  });
}

function token(element: Element, name: string): string {
  const text = charactersOf(element).replace(/[\u2061-\u2064]/g, "");
  const word = text.trim();
  if (name === "mtext" || name === "ms") return word ? `\\text{${text.replace(/[{}%#&$_]/g, "\\$&")}}` : " ";
  if (FUNCTIONS.test(word)) return `\\${word} `;
  const font = VARIANTS.get(element.attrs.mathvariant ?? "") ?? (/^[a-z]{2,}$/i.test(word) ? "mathrm" : "");
  return font ? `\\${font}{${texSymbols(word)}}` : texSymbols(word);
}

/** Joins the parts of a row, with a space where two numbers would otherwise read as one. */
function row(parts: string[]): string {
  return parts
    .map((part, index) => (/^\d/.test(part) && /\d$/.test(parts[index - 1] ?? "") ? `\\,${part}` : part))
    .join("");
}

/** Whether a fraction has no line, as in a binomial coefficient. */
function lacksRule(fraction: Element): boolean {
  const parts = childElements(fraction);
  if (fraction.tag === "g") return !parts.some(({ tag }) => tag === "rect");
  return /^0\D*$/.test(fraction.attrs.linethickness ?? "") || parts[0]?.attrs.atop === "true";
}

/** How far MathJax's SVG raises an operand. */
function heightOf(operand: Element | undefined): number {
  return Number(/translate\([^,)]*,\s*(-?[\d.]+)/.exec(operand?.attrs.transform ?? "")?.[1] ?? 0);
}

/** Styles are not computed inside a formula, so a part that hides itself is known by its attributes. */
function isHiddenPart({ tag, attrs }: Element): boolean {
  if (tag.endsWith("math") || !tag.startsWith("m") || tag.startsWith("mjx-")) return false;
  const style = `${attrs.style};color:${attrs.mathcolor};font-size:${attrs.mathsize}`;
  return /display:\s*none|visibility:\s*hidden|(opacity|font-size):\s*0(?![.\d])|color:\s*transparent/i.test(
    style,
  );
}

export function mathmlToTex(element: Element): string {
  const name = nameOf(element);
  if (UNREAD.test(name) || isHiddenPart(element)) return "";
  if (/^(mi|mn|mo|mtext|ms)$/.test(name)) return token(element, name);
  if (!element.children.some(isElement))
    return name === "mspace" ? "\\," : texSymbols(textOf(element).trim());
  const operands = operandsOf(element);
  const parts = operands.map(mathmlToTex);
  // MathJax writes some operands in the order in which it renders them.
  const isHtml = element.tag.startsWith("mjx-");
  const isSvg = element.tag === "g";
  const [first = "", second = "", third = ""] = parts;
  switch (name) {
    case "mfrac":
      return lacksRule(element) ? `{${first} \\atop ${second}}` : `\\frac{${first}}{${second}}`;
    case "msqrt":
      return `\\sqrt{${isSvg ? row(parts.filter((part) => part !== "√")) : row(parts)}}`;
    case "mroot":
      return isHtml ? `\\sqrt[${first}]{${row(parts.slice(1))}}` : `\\sqrt[${second}]{${first}}`;
    case "msup":
      return `${base(first)}^{${second}}`;
    case "msub":
    case "munder":
      return `${base(first)}_{${second}}`;
    case "msubsup":
      return isHtml || isSvg
        ? `${base(first)}_{${third}}^{${second}}`
        : `${base(first)}_{${second}}^{${third}}`;
    case "munderover":
      if (operands[0]?.tag === "mjx-over") return `${base(second)}_{${third}}^{${first}}`;
      return isHtml || heightOf(operands[1]) > heightOf(operands[2])
        ? `${base(first)}_{${third}}^{${second}}`
        : `${base(first)}_{${second}}^{${third}}`;
    case "mover": {
      const [under, over] = isHtml ? [second, first] : [first, second];
      const accent = ACCENTS.find(([pattern]) => pattern.test(over.trim()))?.[1];
      return accent ? `\\${accent}{${under}}` : `\\overset{${over}}{${under}}`;
    }
    case "mmultiscripts": {
      const split = operands.findIndex((operand) => nameOf(operand) === "mprescripts");
      const scripts = (list: string[]): string =>
        list.map((part, index) => part && `${index % 2 ? "^" : "_"}{${part}}`).join("");
      if (split < 0) return base(first) + scripts(parts.slice(1));
      return `{}${scripts(parts.slice(split + 1))}${base(first)}${scripts(parts.slice(1, split))}`;
    }
    case "mfenced": {
      const { open = "(", close = ")", separators = "," } = element.attrs;
      return texSymbols(open) + parts.join(texSymbols(separators.trim()[0] ?? " ")) + texSymbols(close);
    }
    case "mtable":
      return `\\begin{matrix} ${parts.join(" \\\\ ")} \\end{matrix}`;
    case "mtr":
    case "mlabeledtr":
      return parts.join(" & ");
    case "menclose":
      return `${ENCLOSURES.find(([name]) => name.test(element.attrs.notation ?? ""))?.[1] ?? ""}{${row(parts)}}`;
    case "semantics":
    case "maction":
      return first;
    default:
      return row(parts);
  }
}

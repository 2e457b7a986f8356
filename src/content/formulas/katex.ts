// Recovers TeX from KaTeX's HTML output, for pages that leave out its MathML.
import { childElements, type Element, find, hasClass, isElement, type Node } from "../html/tree.js";
import { texSymbols } from "./mathml.js";

const FONTS = ["mathbb", "mathbf", "mathcal", "mathfrak"];

/** The rows of the first vertical list in an element, from top to bottom, with their offsets in em. */
function stackOf(element: Element): { tex: string; top: number }[] {
  return childElements(find(element, (inner) => hasClass(inner, "vlist")))
    .map((row) => {
      const strut = Number(/height:\s*([\d.]+)/.exec(childElements(row)[0]?.attrs.style ?? "")?.[1] ?? 0);
      return {
        tex: katexToTex(row).trim(),
        top: Number(/top:\s*(-?[\d.]+)/.exec(row.attrs.style ?? "")?.[1] ?? 0) + strut,
      };
    })
    .sort((a, b) => a.top - b.top);
}

export function katexToTex(node: Node): string {
  // KaTeX's font has the stroke of ≠ at a private code point.
  if (!isElement(node)) return texSymbols(node).replaceAll("\ue020", "\\not ");
  const has = (name: string): boolean => hasClass(node, name) || hasClass(node, `katex-${name}`);
  const filled = (): { tex: string; top: number }[] => stackOf(node).filter(({ tex }) => tex);
  if (has("mfrac")) {
    const [above, below] = filled();
    const hasRule = find(node, (inner) => hasClass(inner, "frac-line"));
    return hasRule
      ? `\\frac{${above?.tex ?? ""}}{${below?.tex ?? ""}}`
      : `{${above?.tex} \\atop ${below?.tex}}`;
  }
  if (has("msupsub"))
    return filled()
      .reverse()
      .map(({ tex, top }) => `${top < 0 ? "^" : "_"}{${tex}}`)
      .join("");
  if (has("op-limits")) {
    const rows = filled();
    const operator = rows.reduce(
      (best, row) => (Math.abs(row.top) < Math.abs(best.top) ? row : best),
      rows[0] ?? { tex: "", top: 0 },
    );
    const limits = rows.filter((row) => row !== operator).reverse();
    return operator.tex + limits.map(({ tex, top }) => `${top < operator.top ? "^" : "_"}{${tex}}`).join("");
  }
  if (has("sqrt")) {
    const [index, radicand] = [
      childElements(node).find((part) => /\broot\b/.test(part.attrs.class ?? "")),
      childElements(node).at(-1),
    ];
    return `\\sqrt${index ? `[${katexToTex(index)}]` : ""}{${radicand ? katexToTex(radicand) : ""}}`;
  }
  if (has("mtable")) {
    const columns = childElements(node)
      .filter((part) => /col-align/.test(part.attrs.class ?? ""))
      .map(stackOf);
    const rows = (columns[0] ?? [])
      .slice(0, 100)
      .map((_, index) => columns.map((column) => column[index]?.tex).join(" & "));
    return `\\begin{matrix} ${rows.join(" \\\\ ")} \\end{matrix}`;
  }
  if (has("accent")) {
    const [symbol = "", accent] = childElements(find(node, (inner) => hasClass(inner, "vlist"))).map(
      katexToTex,
    );
    return accent === "^"
      ? `\\hat{${symbol}}`
      : accent
        ? `\\overset{${accent}}{${symbol}}`
        : `\\vec{${symbol}}`;
  }
  const tex = node.children
    .map(katexToTex)
    .join("")
    .replace(/\\in \//, "\\notin ");
  const font = FONTS.find((name) => hasClass(node, name));
  if (font) return `\\${font}{${tex}}`;
  if (has("overline")) return `\\overline{${tex}}`;
  if (has("mop") && /^[a-z]{2,}$/.test(tex)) return `\\operatorname{${tex}}`;
  return has("text") ? `\\text{${tex}}` : tex;
}

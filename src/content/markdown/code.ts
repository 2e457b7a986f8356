import { countsLines, diffSign, isInnerGutter, isLineNumbers } from "../html/code-blocks.js";
import { type Element, find, isBlock, isElement, textOf } from "../html/tree.js";
import { withoutDataUris } from "../text.js";
import { codeDelimiters, fenceFor, type Rendered } from "./inline.js";
import { scriptText } from "./scripts.js";

const LANGUAGE =
  /(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush: ?|sourceCode |mw-highlight-lang-)([\w+#.-]{1,30})/;

function isNumbering(element: Element): boolean {
  if (element.size >= 2000) return false;
  return (
    ((element.children.length === 1 || element.tag === "ul") && isLineNumbers(element)) ||
    isInnerGutter(element)
  );
}

/** The parts of a code block joined, without the elements at `numbers` if they count its lines. */
function withoutLineNumbers(parts: string[], numbers: Map<number, Element>): string {
  const leading = [...numbers].map(([at, element]) => ({ element, rest: parts[at + 1] ?? "" }));
  if (!countsLines(leading)) return parts.join("");
  const code = parts.filter((_, at) => !numbers.has(at)).join("");
  const lines = code.split("\n").filter((line) => line.trim());
  return lines.length <= numbers.size ? code : parts.join("");
}

function sourceOf(listing: Element): string {
  const parts: string[] = [];
  /** The elements that begin a line and hold only a number, by their place in `parts`. */
  const numbers = new Map<number, Element>();
  const isLineStart = (): boolean => parts.at(-1)?.endsWith("\n") ?? true;
  const endLine = (): unknown => isLineStart() || parts.push("\n");
  const visit = (element: Element): void => {
    /** A line that is a block has ended itself, so a line break after it would double that. */
    let hasEndedLine = false;
    for (const child of element.children) {
      const count = parts.length;
      if (!isElement(child)) {
        if (child && !(hasEndedLine && child === "\n")) parts.push(child);
      } else if (child.tag === "br") parts.push("\n");
      else if (child.tag === "sup" || child.tag === "sub") parts.push(scriptText(textOf(child), child.tag));
      else if (/^(del|s|strike)$/.test(child.tag)) parts.push(textOf(child).replace(/\S(.*\S)?/g, "~~$&~~"));
      else if (child.tag !== "button" && !isNumbering(child)) {
        const isLine = isBlock(child) && child.tag !== "td";
        if (isLine) endLine();
        const sign = isLineStart() && diffSign(child);
        if (sign === " " || (sign && !textOf(child).trimStart().startsWith(sign))) parts.push(sign);
        if (child.size < 7 && !isLine && isLineStart() && /^[ \u00a0]*\d+[ \u00a0]*$/.test(textOf(child)))
          numbers.set(parts.push(textOf(child)) - 1, child);
        else visit(child);
        if (isLine) endLine();
      }
      hasEndedLine = isElement(child) && isBlock(child) && parts.length > count;
      // An empty line of a table has nothing to end it.
      if (isElement(child) && child.layout.display === "row" && parts.length === count) parts.push("\n");
    }
  };
  visit(listing);
  return withoutDataUris(withoutLineNumbers(parts, numbers))
    .replaceAll("\u00a0", " ")
    .replace(/^\n+/, "")
    .trimEnd();
}

function languageOf(listing: Element): string {
  const holders = [
    find(listing, ({ tag }) => tag === "code"),
    listing,
    listing.parent,
    listing.parent?.parent,
  ];
  for (const attrs of holders.map((holder) => holder?.attrs ?? {})) {
    const name = attrs["data-language"] ?? attrs["data-lang"] ?? LANGUAGE.exec(attrs.class ?? "")?.[1];
    // Nobody sees the name, so one that is long enough to be a sentence is not taken.
    if (
      name &&
      /^[a-z\d+#]{1,14}([_.-][a-z\d+#]{1,10})?$/i.test(name) &&
      !/^(default|none|undefined)$/.test(name)
    )
      return name;
  }
  return "";
}

/** A fenced block with the exact text of a `<pre>`. */
export function renderCode(listing: Element): Rendered | undefined {
  const text = sourceOf(listing);
  if (!text) return undefined;
  const fence = fenceFor(text, 3);
  return { markdown: `${fence}${languageOf(listing)}\n${text}\n${fence}`, text };
}

/** A `<pre>` where Markdown allows one line only: a code span for each line, with `<br>` between them. */
export function renderCodeInline(listing: Element): Rendered {
  const lines = sourceOf(listing)
    .split("\n")
    .map((line) => line.trimEnd());
  const spans = lines.map((line) => line && codeDelimiters(line).join(line));
  return { markdown: spans.join("<br>"), text: lines.join(" ") };
}

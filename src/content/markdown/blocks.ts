import { escapeInline, escapeLineStarts, type Rendered } from "./inline.js";

/** One block of a page's Markdown. A list is one block, and so is a term with the start of its definition. */
export interface Block extends Rendered {
  kind:
    | "paragraph"
    | "heading"
    | "term"
    | "definition"
    | "list"
    | "quote"
    | "table"
    | "code"
    | "formula"
    | "rule";
}

/** An item of a list: what it shows in place of a bullet, and its content. */
export interface ListItem {
  marker: string | undefined;
  blocks: Block[];
}

export function joinBlocks<T extends Rendered>(
  blocks: T[],
  separator: (next: T) => string = () => "\n\n",
): Rendered {
  const all = (form: keyof Rendered): string =>
    blocks
      .filter((block) => block[form])
      .map((block, index) => (index > 0 ? separator(block) : "") + block[form])
      .join("");
  return { markdown: all("markdown"), text: all("text") };
}

export function quoteBlock(blocks: Block[]): Block {
  const { markdown, text } = joinBlocks(blocks);
  return {
    kind: "quote",
    markdown: markdown ? markdown.replace(/^/gm, "> ").replace(/^> $/gm, ">") : "",
    text,
  };
}

/** Markdown numbers only with digits, so any other marker is written as text after a bullet. */
export function listBlock(items: ListItem[]): Block {
  // Only a list that starts at 1 may follow a paragraph without a blank line.
  const separator = ({ kind, markdown }: Block): string =>
    kind === "list" && /^(-|1\.)/.test(markdown) ? "\n" : "\n\n";
  const rendered = items.flatMap(({ marker = "", blocks }) => {
    const { markdown, text } = joinBlocks(blocks, separator);
    if (!markdown) return [];
    const isNumber = /^\d{1,9}[.)]$/.test(marker);
    const bullet = isNumber ? `${marker} ` : "- ";
    const label = isNumber || !marker ? "" : `${marker}${blocks[0]?.kind === "paragraph" ? " " : "\n\n"}`;
    const indented = (escapeLineStarts(escapeInline(label)) + markdown).replace(
      /\n(?=[^\n])/g,
      `\n${" ".repeat(bullet.length)}`,
    );
    return { markdown: bullet + indented, text: label + text };
  });
  return { kind: "list", ...joinBlocks(rendered, () => "\n") };
}

/**
 * A definition's blocks, with its first paragraph after a colon as in Pandoc's Markdown, and joined to `term`.
 * The rest is not indented, since CommonMark would read the deeper levels as code.
 */
export function definitionBlocks(term: Block | undefined, blocks: Block[]): Block[] {
  const [first, ...rest] = blocks;
  if (!first || !term)
    return first?.kind === "paragraph"
      ? [{ ...first, kind: "definition", markdown: `: ${first.markdown}` }, ...rest]
      : blocks;
  if (first.kind !== "paragraph") return [term, ...blocks];
  const markdown = `${term.markdown}\n: ${first.markdown}`;
  return [{ kind: "definition", markdown, text: `${term.text}\n${first.text}`.trim() }, ...rest];
}

export function formulaBlock(tex: string, isDisplay: boolean): Block {
  // Spaces mean nothing to TeX, and these keep a Markdown reader from finding a tag, link or code span in it.
  const safe = tex
    .replace(/<(?=\S)/g, "< ")
    .replaceAll("](", "] (")
    .replaceAll("`", "'");
  const delimiter = isDisplay ? "$$" : "$";
  return { kind: "formula", markdown: delimiter + safe + delimiter, text: tex };
}

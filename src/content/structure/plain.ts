/** What begins a line inside lists and quotes: indents, `>` and list markers. */
export const LINE_PREFIX = /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) [ \t>]*){0,12}/;

const CODE_SPAN = /(?<!`)(?<ticks>`{1,20})(?!`)(?<code>[^\n]{1,1000}?)(?<!`)\k<ticks>(?!`)/.source;
const TARGET = /\]\((?:[^\s()]|\([^\s()]{0,500}\)){0,2000}(?: "[^"\n]{0,500}")?\)/.source;
const LINK_TOKEN = new RegExp(`\\\\.|${CODE_SPAN}|!?\\[|${TARGET}|\\]`, "g");
const INLINE_MARK = new RegExp(
  `\\\\(?<escaped>[!-/:-@[-\`{-~])|${CODE_SPAN}|(?<! )\\*|\\*(?! )|~~|<br>`,
  "g",
);

/** Markdown outside code blocks with each link replaced by its text. An image keeps its `![alt]`. */
export function withoutLinkUrls(markdown: string): string {
  if (!markdown.includes("](")) return markdown;
  const pieces: string[] = [];
  const openers: number[] = [];
  let end = 0;
  for (const { 0: token, index } of markdown.matchAll(LINK_TOKEN)) {
    pieces.push(markdown.slice(end, index), token);
    end = index + token.length;
    if (token === "[" || token === "![") openers.push(pieces.length - 1);
    const opener = token[0] === "]" ? openers.pop() : undefined;
    if (opener === undefined || token === "]") continue;
    const isImage = pieces[opener] === "![";
    pieces[pieces.length - 1] = isImage ? "]" : "";
    if (!isImage) pieces[opener] = "";
  }
  return pieces.join("") + markdown.slice(end);
}

/** The text that Markdown outside code blocks shows, line for line. */
export function plainText(markdown: string): string {
  return withoutLinkUrls(markdown)
    .split("\n")
    .map((line) => line.replace(LINE_PREFIX, "").replace(/^(#{1,6}|:) +/, ""))
    .join("\n")
    .replace(
      INLINE_MARK,
      (mark, escaped?: string, _ticks?: string, code?: string) =>
        escaped ?? code ?? (mark === "<br>" ? "\t" : ""),
    );
}

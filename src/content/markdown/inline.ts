import { withoutDataUris } from "../text.js";

/** One piece of content in both forms. */
export interface Rendered {
  markdown: string;
  text: string;
}

/** The formatting that text is under. */
export interface Marks {
  href?: string;
  strike?: boolean;
  bold?: boolean;
  italic?: boolean;
  code?: boolean;
}

interface Run {
  text: string;
  marks: Marks;
  /** Set for what is not prose, such as an image. */
  markdown?: string;
}

const NESTING = ["href", "strike", "bold", "italic", "code"] as const;
const DELIMITERS = { strike: "~~", bold: "**", italic: "*" };

/** Escapes only what would otherwise be read as inline syntax. */
export function escapeInline(text: string): string {
  const hasClosingTilde = /(^|\S)~/.test(text);
  return text.replace(/[\\`*_~<&(]/g, (mark, index: number) => {
    const before = text[index - 1] ?? "";
    const after = text[index + 1] ?? "";
    const standsAlone = before === " " && after === " ";
    const isSyntax = {
      "\\": () => !/[\p{L}\p{N} ]/u.test(after),
      "*": () => !standsAlone,
      _: () => !standsAlone && !(/[\p{L}\p{N}]/u.test(before) && /[\p{L}\p{N}]/u.test(after)),
      "~": () => hasClosingTilde,
      "<": () => !/[\s\d=]/.test(after),
      "&": () => /^&#?\w+;/.test(text.slice(index, index + 34)),
      "(": () => before === "]",
    }[mark];
    return (isSyntax?.() ?? true) ? `\\${mark}` : mark;
  });
}

/** Escapes what would start a heading, list, quote, rule, definition or link definition at the start of a line. */
export function escapeLineStarts(markdown: string): string {
  return markdown
    .replace(/^(?=#{1,6}(?:\s|$)|>|[-+:](?:\s|$)|[-=:|][-=:| ]*$|\[(?:[^\]\\\n]|\\.){0,999}\]:)/gm, "\\")
    .replace(/^(\d{1,9})(?=[.)](?:\s|$))/gm, "$1\\");
}

export function escapeBrackets(markdown: string): string {
  return markdown.replace(/[[\]]/g, "\\$&");
}

/** A run of backticks longer than any in `code`. */
export function fenceFor(code: string, shortest: number): string {
  let length = shortest;
  for (const [run] of code.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

/** What goes before and after `code` to make it a code span. */
export function codeDelimiters(code: string): [string, string] {
  const fence = fenceFor(code, 1);
  return fence.length > 1 ? [`${fence} `, ` ${fence}`] : [fence, fence];
}

function wrap(markdown: string, before: string, after: string): string {
  const core = markdown.trim();
  if (!core) return markdown;
  const start = markdown.length - markdown.trimStart().length;
  return markdown.slice(0, start) + before + core + after + markdown.slice(start + core.length);
}

function groups(runs: Run[], keyOf: (run: Run) => unknown): [Run, ...Run[]][] {
  const all: [Run, ...Run[]][] = [];
  for (const run of runs) {
    const last = all.at(-1);
    if (last && keyOf(last[0]) === keyOf(run)) last.push(run);
    else all.push([run]);
  }
  return all;
}

function plain(runs: Run[]): string {
  return withoutDataUris(runs.map((run) => run.text).join(""));
}

/** The plain text of runs. Struck-out text keeps its marks, because without them it would read as current. */
function plainWithStrikes(runs: Run[]): string {
  return groups(runs, (run) => run.marks.strike)
    .map((group) => (group[0].marks.strike ? wrap(plain(group), "~~", "~~") : plain(group)))
    .join("");
}

function format(runs: Run[], level: number): string {
  const mark = NESTING[level];
  if (mark && !runs.some((run) => run.marks[mark])) return format(runs, level + 1);
  if (!mark) {
    return groups(runs, (run) => run.markdown !== undefined && run)
      .map((group) => {
        if (group[0].markdown !== undefined) return group[0].markdown;
        const escaped = escapeInline(plain(group));
        return group[0].marks.href ? escapeBrackets(escaped) : escaped;
      })
      .join("");
  }
  const parts = groups(runs, (run) => run.marks[mark]).map((group) => {
    const value = group[0].marks[mark];
    if (value && mark === "code") {
      const code = plain(group).replaceAll("\n", " ");
      return wrap(code, ...codeDelimiters(code));
    }
    const inner = format(group, level + 1);
    if (!value || mark === "code") return inner;
    if (mark === "href") return wrap(inner, "[", `](${value})`);
    return /[\p{L}\p{N}]/u.test(inner) ? wrap(inner, DELIMITERS[mark], DELIMITERS[mark]) : inner;
  });
  // Two parts must not join into syntax: "!" and a link make an image, "]" and "(" a link.
  return parts
    .map((part, index) => {
      const next = parts[index + 1]?.[0];
      if (next === "[" && part.endsWith("!")) return `${part.slice(0, -1)}\\!`;
      return next === "(" && part.endsWith("]") ? `${part}\\` : part;
    })
    .join("");
}

/** Collects the inline content of one block, and collapses its white space as a browser does. */
export class InlineBuilder {
  private runs: Run[] = [];

  /** Whether nothing has been written since the start or the last line break. */
  get isFresh(): boolean {
    const last = this.runs.at(-1);
    return !last || last.text === "\n";
  }

  /** The last few characters that were written. */
  get tail(): string {
    return this.runs
      .slice(-6)
      .map(({ text }) => text.slice(-20))
      .join("");
  }

  /** Takes back a space at the end. */
  trimEnd(): void {
    const last = this.runs.at(-1);
    if (last?.text === " ") this.runs.pop();
    else if (last?.text.endsWith(" ")) last.text = last.text.slice(0, -1);
  }

  write(written: string, marks: Marks): void {
    let text = written.replace(/[^\S\u3000]+/g, " ");
    if (text[0] === " " && (this.isFresh || this.runs.at(-1)?.text.endsWith(" "))) text = text.slice(1);
    if (text) this.runs.push({ text, marks });
  }

  embed(content: Rendered, marks: Marks): void {
    this.runs.push({ ...content, marks });
  }

  break(): void {
    this.runs.push({ text: "\n", marks: {} });
  }

  /** Gives what was collected, if anything, and starts anew. */
  take(): Rendered | undefined {
    const { runs } = this;
    if (runs.length === 0) return undefined;
    this.runs = [];
    const tidy = (text: string): string => text.trim().replace(/ ?\n ?/g, "\n");
    const markdown = tidy(format(runs, 0));
    return markdown ? { markdown, text: tidy(plainWithStrikes(runs)) } : undefined;
  }
}

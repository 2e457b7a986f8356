import type { Chunk } from "../budget/chunks.js";
import { type Layout, visibleText } from "../budget/layout.js";
import { type Language, languageOf } from "./languages.js";
import { namesOf } from "./query.js";
import { analyze, tokensOf } from "./words.js";

/** One way in which a title names its subject: `-q` and `--quiet` are two. */
export interface Alias {
  stems: string[];
  names: string[];
}

/** An inverted index of a page's chunks. It depends on no query, so it is kept for the next one. */
export interface PageIndex {
  chunks: Chunk[];
  language: Language;
  /** Where each stem occurs, counted in words from the start of the page. */
  positions: Map<string, number[]>;
  /** The chunk that holds each position. */
  chunkAt: number[];
  /** The words in each chunk. */
  lengths: number[];
  aliases: Map<Chunk, Alias[]>;
  /** The stems of the page's own title. */
  titleStems: Set<string>;
}

/** A longer table head is not indexed with each of its rows. */
const HEAD_CHARACTERS = 400;
const TITLE_CHARACTERS = 1000;

export async function indexPage(
  layout: Layout,
  chunks: Chunk[],
  page: { title: string; language?: string },
): Promise<PageIndex> {
  const language = await languageOf(layout.text, page.language);
  const positions = new Map<string, number[]>();
  const stem = memoized(language.stem);
  const listOf = (word: string): number[] => {
    const list = positions.get(stem(word)) ?? [];
    positions.set(stem(word), list);
    return list;
  };
  const analyzed = memoized(analyze);
  const listsOf = memoized((token) => {
    const { parts, wholes } = analyzed(token);
    return { parts: parts.map(listOf), wholes: wholes.map(listOf) };
  });
  const stemsOf = (text: string): string[] =>
    tokensOf(text).flatMap((token) => [...analyzed(token).wholes, ...analyzed(token).parts].map(stem));

  const chunkAt: number[] = [];
  const aliases = new Map<Chunk, Alias[]>();
  const lengths = chunks.map((chunk) => {
    const { block } = chunk;
    const text = visibleText(layout, block, chunk);
    const head = block.kind === "table" && chunk.start > block.start ? (block.frame?.open ?? "") : "";
    const headSpan = {
      start: block.start,
      end: block.start + (head.length > HEAD_CHARACTERS ? 0 : head.length),
    };
    const before = chunkAt.length;
    for (const token of tokensOf(head ? visibleText(layout, block, headSpan) + text : text)) {
      const { parts, wholes } = listsOf(token);
      for (const list of wholes) list.push(chunkAt.length);
      for (const list of parts) list.push(chunkAt.push(chunk.index) - 1);
      if (parts.length === 0) chunkAt.push(chunk.index);
    }
    const title = block.isTitle ? text : subjectOf(text, block.kind);
    if (title) aliases.set(chunk, aliasesOf(title.slice(0, TITLE_CHARACTERS), stemsOf));
    return chunkAt.length - before;
  });
  return { chunks, language, positions, chunkAt, lengths, aliases, titleStems: new Set(stemsOf(page.title)) };
}

/** What a table row or list item is about, where it begins with a name: its first cell, or the words before a colon. */
function subjectOf(text: string, kind: Chunk["block"]["kind"]): string | undefined {
  if (kind === "item") return /^(.{1,60}?)(?::| [-–—]) /.exec(text)?.[1];
  return kind === "table"
    ? /^(?:\| )?(.{1,60}?)(?: \||\t)/.exec(text.slice(text.lastIndexOf("\n") + 1))?.[1]
    : undefined;
}

function aliasesOf(title: string, stemsOf: (text: string) => string[]): Alias[] {
  return title
    .split(/\n+/)
    .flatMap((line) => (line.includes("[no-]") ? ["", "no-"].map((no) => line.replace("[no-]", no)) : line))
    .flatMap((line) => {
      // Section numbers, parameters and types are no part of a name.
      const name = line.replace(/^(\d+\.)+\d*\s|(?<=\S) ?\(.*|(?<=\S) ?\[?<[^>]*>\]?|(?<=\w)\[?=\S*/g, "");
      return name
        .split(/, /)
        .map((alias) => ({ stems: stemsOf(alias), names: namesOf(alias), line: line.trim() }));
    })
    .flatMap(({ stems, names, line }) => [
      { stems, names },
      { stems: [], names: [line] },
    ]);
}

function memoized<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

import { randomBytes } from "node:crypto";
import { type Outline, outlineOf } from "../../content/budget/blocks.js";
import { type Ranking, rankPassages, readRelevant } from "../../content/budget/passages.js";
import { readInOrder } from "../../content/budget/portion.js";
import { estimateTokens } from "../../content/budget/tokens.js";
import type { PageDocument } from "../../content/document.js";
import { excerptOf } from "../../content/text.js";
import type { FetchAnswer, Warning } from "../../core/answers.js";
import { SearchwrightError } from "../../core/errors.js";
import type { FetchOptions } from "../types.js";
import { samePage } from "../visit.js";
import type { LoadedPage } from "./load.js";

const KEEP_MS = 30 * 60_000;
const MAX_KEPT = 100;
const MAX_KEPT_CHARACTERS = 16_000_000;

type Redact = (text: string) => string;

/** One copy of a page, being read in one format and one order. */
export interface Reading {
  id: string;
  askedUrl: string;
  query?: string;
  outline: Outline;
  /** Set once the page turns out not to fit an answer, if there is a query. */
  ranking?: Ranking;
  /** What rewrote this copy, and the text, title and author as they were before. */
  redaction?: { redact: Redact; originals: string[] };
  /** What every answer from this copy says. */
  head: Omit<FetchAnswer, "content" | "tokens" | "nextCursor" | "html">;
}

export function readingOf(
  page: LoadedPage,
  { format = "markdown", query, redact }: Pick<FetchOptions, "format" | "query" | "redact">,
): Reading {
  const { askedUrl, document: original, html: _html, ...facts } = page;
  const document = redact ? redacted(original, redact) : original;
  const { markdown: _markdown, text: _text, ...about } = document;
  const outline = outlineOf(document, format);
  return {
    id: randomBytes(9).toString("hex"),
    askedUrl,
    query: query?.trim() || undefined,
    outline,
    redaction: redact && { redact, originals: [original[format], original.title, original.author ?? ""] },
    head: { kind: "fetch", ...about, ...facts, format, totalTokens: estimateTokens(outline.text) },
  };
}

function redacted(document: PageDocument, redact: Redact): PageDocument {
  const text = redact(document.text);
  // The excerpt has been cut already, perhaps through a secret.
  const excerpt = text === document.text ? redact(document.excerpt) : excerptOf(text);
  const { title, author, markdown } = document;
  return {
    ...document,
    title: redact(title),
    ...(author && { author: redact(author) }),
    markdown: redact(markdown),
    text,
    excerpt,
  };
}

/** Whether a copy holds something that `redact` would remove. It is too late for that: a cut may have halved it. */
function needsRedacting({ outline, head, redaction }: Reading, redact: Redact): boolean {
  if (redact === redaction?.redact) return false;
  const texts = [outline.text, head.title, head.author ?? ""];
  // A function that is written out in each call is a new one each time.
  if (redaction?.originals.every((text, index) => !text || redact(text) === texts[index])) return false;
  return [...texts, head.excerpt].some((text) => text && redact(text) !== text);
}

function charactersOf({ outline, redaction }: Reading): number {
  const original = redaction?.originals[0] ?? outline.text;
  return outline.text.length + (original === outline.text ? 0 : original.length);
}

/** Cuts answers from copies of pages, and keeps the copies that have more to give, within bounds. */
export class Readings {
  readonly #kept = new Map<string, { reading: Reading; until: number }>();

  answer(reading: Reading, maxTokens: number, offset = 0): FetchAnswer {
    const { outline, query, head } = reading;
    const warnings: Warning[] = [...head.warnings];
    if (query && offset === 0 && head.totalTokens > maxTokens) {
      const ranking = rankPassages(outline, query, maxTokens);
      if (ranking.matching > 0) reading.ranking = ranking;
      else
        warnings.push({
          code: "no_match",
          message: "No passage matches the query, so this is the start of the page.",
        });
    }
    const { content, next } = reading.ranking
      ? readRelevant(reading.ranking, offset, maxTokens)
      : readInOrder(outline, offset, maxTokens);
    if (next !== undefined) this.#keep(reading);
    const nextCursor = next === undefined ? {} : { nextCursor: `${reading.id}-${next}` };
    return { ...head, content, tokens: estimateTokens(content), ...nextCursor, warnings };
  }

  /** The answer that a cursor stands for. */
  follow(
    cursor: string,
    url: string,
    { format, query, redact }: FetchOptions,
    maxTokens: number,
  ): FetchAnswer {
    const [, id = "", offset] = /^([0-9a-f]+)-([1-9]\d{0,9})$/.exec(cursor) ?? [];
    const kept = this.#kept.get(id);
    if (!kept || kept.until < Date.now()) {
      const message =
        "This cursor has expired or belongs to another client. Fetch the page again without it.";
      throw new SearchwrightError("cursor_expired", message);
    }
    const { reading } = kept;
    const mismatch = [
      !samePage(url, reading.askedUrl) && !samePage(url, reading.head.url) && `URL (${reading.head.url})`,
      format && format !== reading.head.format && `format (${reading.head.format})`,
      query?.trim() && query.trim() !== reading.query && "query",
    ].find(Boolean);
    if (mismatch) {
      throw new SearchwrightError(
        "invalid_input",
        `This cursor was made for another ${mismatch}. Use the same, or leave the cursor out.`,
      );
    }
    if (redact && needsRedacting(reading, redact)) {
      throw new SearchwrightError(
        "invalid_input",
        "This cursor's page was cut without this redact. Fetch the page again with redact and no cursor.",
      );
    }
    return this.answer(reading, maxTokens, Number(offset));
  }

  clear(): void {
    this.#kept.clear();
  }

  #keep(reading: Reading): void {
    this.#kept.delete(reading.id);
    let characters = charactersOf(reading);
    for (const [id, { reading: other, until }] of [...this.#kept].reverse()) {
      characters += charactersOf(other);
      if (until < Date.now() || characters > MAX_KEPT_CHARACTERS) this.#kept.delete(id);
    }
    const [oldest] = this.#kept.keys();
    if (oldest && this.#kept.size >= MAX_KEPT) this.#kept.delete(oldest);
    this.#kept.set(reading.id, { reading, until: Date.now() + KEEP_MS });
  }
}

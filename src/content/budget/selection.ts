import type { Span } from "./blocks.js";
import { type Chunk, contextsOf, termOf } from "./chunks.js";
import { cutWithin } from "./cut.js";
import { framed, frameOf, type Portion } from "./in-order.js";
import type { Layout } from "./layout.js";
import { weigh } from "./tokens.js";

/** Stands where text is left out between two passages. */
const GAP = "\n\n[…]\n\n";

/** The chunks of one page that an answer gives, each with its context, and what they cost together. */
export class Selection {
  /** An upper bound of the cost of `portion().content`. */
  tokens = 0;
  readonly #chosen = new Map<Chunk | undefined, Span>();
  readonly #frameTokens: number;
  /** Set once a chunk went in without all its context. More text around it could then be misread. */
  #isClosed = false;

  constructor(
    private readonly layout: Layout,
    private readonly chunks: Chunk[],
    maxTokens: number,
  ) {
    this.#frameTokens = maxTokens / 2;
  }

  get isEmpty(): boolean {
    return this.#chosen.size === 0;
  }

  has(chunk: Chunk): boolean {
    return this.#chosen.has(chunk);
  }

  /** Adds `chunk` from `start` on, with all its context, if that costs at most `room`. */
  add(chunk: Chunk, room: number, start = chunk.start): boolean {
    return !this.#isClosed && this.#addAll(contextsOf(chunk), chunk, { start, end: chunk.end }, room);
  }

  /**
   * Adds as much of the first chunk of an answer as fits. The outer context goes first, since the nearest says
   * the most; the chunk is cut before its nearest context goes.
   */
  squeeze(chunk: Chunk, room: number, start = chunk.start): void {
    this.#isClosed = true;
    const { text } = this.layout;
    const contexts = contextsOf(chunk).slice(-10);
    const term = contexts.findLast(({ block }) => block.kind === "term");
    const nearest = [...new Set([term ?? [], contexts.slice(-1)].flat())];
    const tails = contexts
      .map((_, index) => contexts.slice(index))
      .filter((tail) => tail.includes(nearest[0] as Chunk));
    for (const kept of [...tails, nearest, nearest.slice(0, 1), []]) {
      if (this.#addAll(kept, chunk, { start, end: chunk.end }, room)) return;
      if (kept.length > nearest.length) continue;
      const { open, close } = frameOf(chunk.block, this.#frameTokens);
      const left = kept.reduce(
        (sum, outer) => sum - weigh(text.slice(outer.start, outer.end) + GAP),
        room - weigh(open + close),
      );
      if (kept.length > 0 && left < room / 4) continue;
      const span = { start, end: Math.min(chunk.end, cutWithin(text, start, left, !chunk.block.frame)) };
      if (this.#addAll(kept, chunk, span, kept.length > 0 ? room : Infinity)) return;
    }
  }

  /** What was chosen, in page order, with a mark at each gap. */
  portion(): Portion {
    const chosen = [...this.#chosen].sort(([, a], [, b]) => a.start - b.start) as [Chunk, Span][];
    const runs: (Span & { before: string })[] = [];
    let previous: Chunk | undefined;
    for (const [chunk, span] of chosen) {
      const run = runs.at(-1);
      if (run && this.#continues(chunk)) run.end = span.end;
      else
        runs.push({
          start: span.start,
          end: span.end,
          before: previous ? this.#gapBetween(previous, chunk) : "",
        });
      previous = chunk;
    }
    return {
      content: runs.map((run) => run.before + framed(this.layout, run, this.#frameTokens)).join(""),
      spans: runs.map(({ start, end }) => ({ start, end })),
      frameTokens: this.#frameTokens,
    };
  }

  #gapBetween(previous: Chunk, chunk: Chunk): string {
    if (previous === chunk.context && previous.block.kind === "heading" && chunk.block.kind === "heading")
      return "\n\n";
    const term = termOf(chunk);
    // After a nested definition, the outer one's text would read as part of the inner one.
    const isUnderOther =
      term && previous !== term && (previous.block.kind === "term" || termOf(previous) !== term);
    return GAP + (isUnderOther && chunk.block.kind !== "term" ? this.#restated(term) : "");
  }

  #restated({ start, end }: Chunk): string {
    return this.layout.text.slice(start, end) + GAP;
  }

  #addAll(contexts: Chunk[], chunk: Chunk, span: Span, room: number): boolean {
    const fresh = [...contexts, chunk].filter((each) => !this.#chosen.has(each));
    // No gap is written before the first chunk.
    let cost = this.isEmpty ? -weigh(GAP) : 0;
    for (const each of fresh) {
      const around = this.chunks.slice(Math.max(0, each.index - 1), each.index + 2);
      const total = (): number => around.reduce((sum, near) => sum + this.#costOf(near), 0);
      cost -= total();
      this.#chosen.set(each, each === chunk ? span : each);
      cost += total();
    }
    if (cost <= room) this.tokens += cost;
    else for (const each of fresh) this.#chosen.delete(each);
    return cost <= room;
  }

  /** Whether a chosen chunk follows the one before it with nothing left out. */
  #continues(chunk: Chunk | undefined): boolean {
    const before = chunk && this.chunks[chunk.index - 1];
    return Boolean(
      before &&
        this.#chosen.get(before)?.end === before.end &&
        this.#chosen.get(chunk)?.start === chunk?.start,
    );
  }

  /** What a chunk adds to the answer, given which of its two neighbours are chosen. */
  #costOf(chunk: Chunk): number {
    const span = this.#chosen.get(chunk);
    if (!span) return 0;
    const { block, index } = chunk;
    const { open, close } = frameOf(block, this.#frameTokens);
    const after = span.end < block.end && !this.#continues(this.chunks[index + 1]) ? close : "";
    if (this.#continues(chunk))
      return weigh(this.layout.text.slice(this.chunks[index - 1]?.end, span.end) + after);
    const term = termOf(chunk);
    const mayRestate =
      term && block.kind !== "term" && !this.#isClosed && (term.firstNested ?? Infinity) < index;
    const before = GAP + (mayRestate ? this.#restated(term) : "") + (span.start > block.start ? open : "");
    return weigh(before + this.layout.text.slice(span.start, span.end) + after);
  }
}

import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { indexPage, type PageIndex } from "../ranking/page-index.js";
import { type Chunk, splitChunks } from "./chunks.js";
import { type Layout, layoutOf, type Source } from "./layout.js";

const KEPT = { pages: 20, characters: 4_000_000 };

/** A page's layout, with its chunks and index made on first use. */
export class PreparedPage {
  readonly layout: Layout;
  #chunks?: Chunk[];
  #index?: Promise<PageIndex>;
  readonly #page: Pick<Source, "title" | "language">;

  constructor(
    source: Source,
    private readonly chunkTokens: number,
  ) {
    this.layout = layoutOf(source);
    this.#page = { title: source.title, language: source.language };
  }

  get chunks(): Chunk[] {
    this.#chunks ??= splitChunks(this.layout, this.chunkTokens);
    return this.#chunks;
  }

  index(): Promise<PageIndex> {
    this.#index ??= indexPage(this.layout, this.chunks, this.#page);
    return this.#index;
  }
}

let recent: LRUCache<string, PreparedPage> | undefined;

/** The worker keeps its latest pages by their content, so that a cursor or a second question parses nothing again. */
export function prepare(source: Source, chunkTokens: number): PreparedPage {
  recent ??= new LRUCache({
    max: KEPT.pages,
    maxSize: KEPT.characters,
    // A page over the limit counts as the limit, so that it evicts the others and is still kept.
    sizeCalculation: ({ layout }) => Math.min(1 + layout.text.length, KEPT.characters),
  });
  const { markdown, unredacted, text, ...rest } = source;
  const texts = [markdown, unredacted, text];
  const hash = createHash("sha256").update(
    JSON.stringify([chunkTokens, rest, texts.map((each) => each?.length)]),
  );
  for (const each of texts) hash.update(each ?? "");
  const key = hash.digest("base64");
  const page = recent.get(key) ?? new PreparedPage(source, chunkTokens);
  recent.set(key, page);
  return page;
}

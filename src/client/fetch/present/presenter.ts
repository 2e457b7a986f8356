import { randomBytes } from "node:crypto";
import type { CutRequest, PageInput, Part } from "../../../content/budget/parts.js";
import type { Jobs } from "../../../content/jobs.js";
import type { FetchAnswer } from "../../../core/answers.js";
import type { Call } from "../../call.js";
import type { FetchOptions, Rerank } from "../../types.js";
import type { ContentWorkers } from "../../workers/content-workers.js";
import type { LoadedPage } from "../load/types.js";
import { answerOf } from "./answer.js";
import { CursorStore, type PageCopy, type Position } from "./cursors.js";
import { redactPage } from "./redact.js";
import { rerankWith } from "./rerank.js";

type Presented = "format" | "query" | "redact" | "include" | "linkUrls" | "pages";
export type PresentOptions = Pick<FetchOptions, Presented> & { maxTokens: number };

/** Turns loaded pages into answers: redacts them, then ranks and cuts them to the token budget in a worker. */
export class Presenter {
  readonly #cursors = new CursorStore();

  constructor(
    private readonly workers: ContentWorkers,
    private readonly rerank?: Rerank,
  ) {}

  /** One answer for each page, all within one budget. */
  async present(originals: LoadedPage[], options: PresentOptions, call: Call): Promise<FetchAnswer[]> {
    const { format = "markdown", linkUrls = true, maxTokens, include, redact } = options;
    const query = options.query?.trim() || undefined;
    const asked = { format, linkUrls, query, pages: options.pages };
    const pages = originals.map((page) => (redact ? redactPage(page, redact) : page));
    const copies = pages.map(({ html: _html, ...page }, index) => ({
      id: randomBytes(9).toString("hex"),
      page,
      original: { ...(originals[index] as LoadedPage), html: undefined },
      redact,
      asked,
    }));
    const request = { pages: copies.map(inputOf), query, maxTokens, include };
    const { reranked, warning } = await this.#reranked(request, options, call);
    const parts = await this.#run("firstParts", { ...request, reranked }, call);
    return parts.map((part, index) => {
      const answer = this.#answer(copies[index] as PageCopy, part, options);
      const html = pages[index]?.html;
      if (warning) answer.warnings.push({ ...warning });
      return { ...answer, ...(html !== undefined && { html }) };
    });
  }

  /** The answer that a cursor stands for. */
  async follow(cursor: string, url: string, options: PresentOptions, call: Call): Promise<FetchAnswer> {
    const { copy, position, given } = this.#cursors.find(cursor, url, options);
    const { maxTokens, include } = options;
    const input = { page: inputOf(copy), order: position.order, given, maxTokens, include };
    return this.#answer(copy, await this.#run("nextPart", input, call), options, position);
  }

  close(): void {
    this.#cursors.clear();
  }

  async #reranked(
    request: CutRequest,
    { redact }: PresentOptions,
    call: Call,
  ): ReturnType<typeof rerankWith> {
    const { query } = request;
    if (!this.rerank || !query) return {};
    const candidates = await this.#run("rerankCandidates", { ...request, query }, call);
    return candidates.length > 0 ? rerankWith(this.rerank, { query, candidates, redact }, call) : {};
  }

  #run<Name extends keyof Jobs>(name: Name, input: Parameters<Jobs[Name]>[0], call: Call) {
    return call.budget.run("Cutting the page", call.signal, ({ signal }) =>
      this.workers.run(name, input, signal),
    );
  }

  #answer(copy: PageCopy, part: Part, { include }: PresentOptions, previous?: Position): FetchAnswer {
    const { spans, order, hasMore } = part;
    return {
      ...answerOf(copy.page, part, { format: copy.asked.format, include }),
      ...(hasMore && { nextCursor: this.#cursors.keep(copy, { spans, order, previous }) }),
    };
  }
}

/** Only what cutting needs is copied to the worker. */
function inputOf({ page, original, asked, redact = String }: PageCopy): PageInput {
  const { title, language, markdown, text, anchors, definitions } = page.document;
  // In a JSON or plain text file, what looks like a Markdown link is part of the text.
  const isVerbatim = markdown === text && !page.contentType.includes("markdown");
  const source = {
    title,
    language,
    markdown,
    anchors,
    definitions,
    linkUrls: asked.linkUrls || isVerbatim,
    ...(asked.format === "text" && text !== markdown && { text }),
    ...(original.document.markdown !== markdown && { unredacted: original.document.markdown }),
  };
  return { source, url: redact(page.url), askedUrl: page.askedUrl };
}

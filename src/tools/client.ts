import type {
  FetchOptions,
  Health,
  ResumeOptions,
  SearchAndFetchOptions,
  SearchOptions,
} from "../client/types.js";
import type { Answer, FetchAnswer, ReadResult, SearchAnswer } from "../core/answers.js";

/** What the tools use of a `SearchClient`. */
export interface ToolClient {
  readonly engines: readonly string[];
  readonly drivers: readonly string[];
  search(query: string, options?: SearchOptions): Promise<SearchAnswer>;
  fetch(url: string, options?: FetchOptions): Promise<FetchAnswer>;
  searchAndFetch(query: string, options?: SearchAndFetchOptions): Promise<SearchAnswer<ReadResult>>;
  resume(token: string, options?: ResumeOptions): Promise<Answer>;
  health(): Promise<Health>;
}

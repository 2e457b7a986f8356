import * as z from "zod/mini";
import type { SearchAnswer, SearchResult } from "../../core/answers.js";
import type { CaptchaStrategy } from "../../core/captcha.js";
import { isSearchwrightError } from "../../core/errors.js";
import { SEARCH_LIMITS } from "../../core/limits.js";
import { whole } from "../../core/util/schemas.js";
import { optional, required } from "../arguments.js";
import type { ToolClient } from "../client.js";
import { fixedSearchOptions } from "../fixed.js";
import { defineTool, type ToolCall, type ToolSet } from "../tool.js";
import { ANSWER_TOKENS, fitRows } from "./budget.js";
import { callOptions } from "./call-options.js";
import { pausedCalls, remembering } from "./paused.js";
import { askThePerson, messageForModel } from "./wording.js";

const NAME = "Web_search";

/** Shows the tab in a window if there is a display, and waits. The solve URL is reported either way. */
const showAndWait: CaptchaStrategy = {
  askAgain: true,
  waitMs: 120_000,
  async handle(challenge) {
    await challenge.show?.().catch(() => {});
    return "paused";
  },
};

const webSearch = defineTool({
  name: NAME,
  description: "Search the web. Returns a list of results with title, url, page_content and page_age.",
  input: z.object({
    state: required(z.string(), "The search query. Operators such as site: work"),
    limit: optional(whole(1), "Results, up to 100. Default 10"),
  }),
  aliases: { max_results: "limit" },
  readOnly: true,
  async run({ state, limit = 10 }, call) {
    const client = await call.client();
    const args = { query: state.trim(), limit: Math.min(limit, SEARCH_LIMITS.results) };
    const answer = await remembering(client, { tool: NAME, args }, resumeOrSearch(client, args, call));
    // plsearch's list has no field for warnings, so the off-topic warning goes on the first row.
    const warning = answer.warnings.find(({ code }) => code === "off_topic")?.message;
    const toRow = (result: SearchResult): object => ({
      ...webSearchRow(result),
      warning: result.rank === 1 ? warning : undefined,
    });
    return { value: fitRows(answer.results, toRow, ANSWER_TOKENS).rows, structured: true };
  },
});

/** plsearch's one tool. */
export const webSearchSet: ToolSet = {
  tools: [webSearch],
  isError: "always",
  async failure(error, _, call) {
    const next = `Tell them so, then call ${call.nameOf(NAME)} again with the same arguments.`;
    return {
      value: error.resumeToken ? `${askThePerson(error, call)}\n${next}` : messageForModel(error, call),
    };
  },
};

/** A result in plsearch's form. */
export function webSearchRow(result: Omit<SearchResult, "rank" | "engine">): object {
  return {
    type: "web_search_result",
    title: result.title,
    url: result.url,
    page_content: result.snippet,
    page_age: result.dateText ?? result.date ?? "",
    unresolved: result.unresolved,
  };
}

async function resumeOrSearch(
  client: ToolClient,
  { query, limit }: { query: string; limit: number },
  call: ToolCall,
): Promise<SearchAnswer> {
  const paused = pausedCalls(client);
  const [token] =
    [...paused].find(([, { tool, args }]) => tool === NAME && args.query === query && args.limit === limit) ??
    [];
  if (token !== undefined) {
    try {
      const answer = await client.resume(token, { ...callOptions(call), waitMs: showAndWait.waitMs });
      paused.delete(token);
      if (answer.kind === "search") return answer;
    } catch (error) {
      if (!isSearchwrightError(error, "token_expired")) throw error;
      paused.delete(token);
    }
  }
  return client.search(query, {
    ...callOptions(call),
    ...fixedSearchOptions(call.fixed),
    limit,
    captcha: showAndWait,
  });
}

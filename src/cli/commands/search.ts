import type { SearchAndFetchOptions } from "../../client/types.js";
import type { ReadResult, SearchAnswer } from "../../core/answers.js";
import { CATEGORIES } from "../../core/categories.js";
import type { Freshness } from "../../core/engine.js";
import { SEARCH_LIMITS } from "../../core/limits.js";
import { attendedExtras, attendedOptions, CALL_FLAGS, withoutPause } from "../attend.js";
import { type Command, EXIT, type Invocation, JSON_FLAG } from "../command.js";
import { usageError } from "../errors.js";
import { PAGE_FLAGS, pageOptions } from "../page-flags.js";
import { withNamedEngines } from "../settings/load.js";
import { engineName } from "../settings/table.js";
import { flagValue, list, listOf, oneOf, type ValueParser, wholeNumber } from "../settings/values.js";
import { renderSearch, withoutCursor } from "../terminal/render.js";

export const command: Command = {
  name: "search",
  summary: 'Search the web; the word "search" may be left out',
  args: "QUERY",
  flags: {
    limit: { short: "n", value: "N", help: "How many results, up to 100 (10; with --read, 5)" },
    engine: { short: "e", value: "NAME", help: "Ask only google, duckduckgo, bing, yahoo or an API engine" },
    category: { value: "NAME", help: "web (the default), news, images or videos" },
    merge: {
      value: "LIST",
      optional: /^\w+(,\w+)+$/,
      help: "Ask several engines at once and fuse their ranks",
    },
    language: { value: "CODE", help: "The results' language, such as de" },
    region: { value: "CODE", help: "The country to search from, such as DE" },
    "safe-search": { value: "LEVEL", help: "off, moderate or strict" },
    freshness: { value: "SPAN", help: "day, week, month, year, or 2024-01-01..2024-06-30" },
    "include-domains": { value: "LIST", list: true, help: "Only results from these domains" },
    "exclude-domains": { value: "LIST", list: true, help: "No results from these domains" },
    "no-cache": { help: "Neither read nor fill the cache" },
    read: { help: "Also read the results' pages" },
    "max-tokens": { value: "N", help: "With --read: the budget of all pages together (6000)" },
    format: { value: "FORMAT", help: "With --read: markdown (the default) or text" },
    ...PAGE_FLAGS,
    ...CALL_FLAGS,
    ...JSON_FLAG,
  },
  settings: ["client", "address"],
  examples: [
    'searchwright "raft vs paxos"',
    'searchwright "node release" --freshness week --limit 5',
    'searchwright "solar power" --category news',
    'searchwright "raft leader election" --read --json',
    'searchwright "raft vs paxos" --port 8765',
  ],
  async run(invocation) {
    const { args, flags, settings, output } = invocation;
    const query = args.join(" ");
    if (!query.trim()) throw usageError('The query is blank. Give one, as in: searchwright "raft vs paxos"');
    const options = optionsOf(invocation);
    if (flags.host || flags.port) {
      return (await import("./remote-search.js")).remoteSearch(invocation, query, options);
    }
    const { withClient } = await import("../open-client.js");
    return withClient(
      withNamedEngines(settings, [options.engine, options.merge].flat()),
      async (client) => {
        output.progress("Searching…");
        const call = flags.read ? client.searchAndFetch(query, options) : client.search(query, options);
        const answer: SearchAnswer<ReadResult> = await withoutPause(call);
        const results = answer.results.map((row) => ({ ...row, page: row.page && withoutCursor(row.page) }));
        output.answer({ ...answer, results }, (layout) => renderSearch(answer, layout), answer.warnings);
        return EXIT.ok;
      },
      attendedExtras(invocation),
    );
  },
};

function optionsOf(invocation: Invocation): SearchAndFetchOptions {
  const { flags } = invocation;
  const needless = flags.read
    ? undefined
    : ["max-tokens", "format", ...Object.keys(PAGE_FLAGS)].find((name) => flags[name]);
  if (needless) throw usageError(`--${needless} applies to pages, so it needs --read.`);
  return {
    ...attendedOptions(invocation),
    limit: flagValue(flags, "limit", wholeNumber(1, SEARCH_LIMITS.results)),
    engine: flagValue(flags, "engine", engineName),
    merge: flags.merge === "true" || flagValue(flags, "merge", listOf(engineName)),
    category: flagValue(flags, "category", oneOf(CATEGORIES)),
    language: flags.language,
    region: flags.region,
    safeSearch: flagValue(flags, "safe-search", oneOf(["off", "moderate", "strict"])),
    freshness: flagValue(flags, "freshness", freshness),
    includeDomains: flagValue(flags, "include-domains", list),
    excludeDomains: flagValue(flags, "exclude-domains", list),
    cache: flags["no-cache"] ? false : undefined,
    ...(flags.read && {
      ...pageOptions(flags),
      maxTokens: flagValue(flags, "max-tokens", wholeNumber(1)),
      format: flagValue(flags, "format", oneOf(["markdown", "text"])),
    }),
  };
}

const freshness: ValueParser<Freshness> = (value, source) => {
  const [from, to, ...more] = value.split("..");
  if (to !== undefined && more.length === 0) return { from: from || undefined, to: to || undefined };
  if (/^\d/.test(value)) throw usageError(`${source} takes days as FROM..TO, where either may be left out.`);
  return oneOf(["day", "week", "month", "year"])(value, source);
};

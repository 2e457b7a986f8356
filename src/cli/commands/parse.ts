import { CATEGORIES } from "../../core/categories.js";
import type { PageKind } from "../../core/engine.js";
import { type Command, EXIT, JSON_FLAG, onlyArgument } from "../command.js";
import { PAGE_ENGINE_NAMES } from "../settings/table.js";
import { flagValue, oneOf, url, wholeNumber } from "../settings/values.js";
import { countOf, renderFeatures, renderResults } from "../terminal/render.js";

const KINDS: Record<Exclude<PageKind, "results">, string> = {
  empty: "A page that says that nothing was found",
  captcha: "A CAPTCHA",
  login: "A demand to sign in",
  consent: "A consent page",
  pending: "A page that scripts have yet to render",
  blocked: "A refusal",
  unknown: "A page that is not understood",
};

export const command: Command = {
  name: "parse",
  summary: "Read the results in a saved page, with no browser",
  args: "FILE",
  flags: {
    engine: { short: "e", value: "NAME", help: "Whose page it is (default: detected from its markup)" },
    category: { value: "NAME", help: "web, news, images or videos (default: detected)" },
    url: { value: "URL", help: "The URL that it was saved from" },
    status: { value: "N", help: "The HTTP status that it came with" },
    ...JSON_FLAG,
  },
  settings: [],
  examples: [
    "searchwright parse page.html",
    "searchwright parse page.html.gz --engine bing",
    "searchwright parse feed.json --category news",
    "searchwright parse - < page.html",
  ],
  async run(invocation) {
    const { flags, output } = invocation;
    const { parseSavedPage } = await import("../saved-page.js");
    const page = await parseSavedPage(onlyArgument(command, invocation), {
      engine: flagValue(flags, "engine", oneOf(PAGE_ENGINE_NAMES)),
      category: flagValue(flags, "category", oneOf(CATEGORIES)),
      url: flagValue(flags, "url", url("http", "https")),
      status: flagValue(flags, "status", wholeNumber(100, 599)),
    });
    const found = page.kind === "results" ? countOf(page.results.length, "result") : KINDS[page.kind];
    output.answer(page, (layout) => [
      ...renderResults(page.results, layout),
      ...renderFeatures(page, layout),
      layout.paragraph(page.engine ? `${found} from ${page.engine}` : found, { style: "dim" }),
    ]);
    if (page.offTopic) output.warn(`This is probably a silent refusal. ${page.offTopic}`);
    if (page.kind !== "unknown") return EXIT.ok;
    output.note(
      "parse reads the result pages of Google, Bing, DuckDuckGo and Yahoo. If this is one, please report it.",
    );
    return EXIT.failed;
  },
};

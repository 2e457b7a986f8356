import { completeUrl } from "../../core/util/urls.js";
import { attendedExtras, attendedOptions, CALL_FLAGS, withoutPause } from "../attend.js";
import { type Command, EXIT, JSON_FLAG, onlyArgument } from "../command.js";
import { PAGE_FLAGS, pageOptions } from "../page-flags.js";
import { PAGE_SETTINGS } from "../settings/table.js";
import { flagValue, oneOf, seconds, wholeNumber } from "../settings/values.js";
import { renderPage, withoutCursor } from "../terminal/render.js";

export const command: Command = {
  name: "fetch",
  summary: "Read a page or document as Markdown",
  args: "URL",
  flags: {
    query: { short: "q", value: "TEXT", help: "Give the passages most relevant to this" },
    "max-tokens": { value: "N", help: "The most to give (8000)" },
    format: { value: "FORMAT", help: "markdown (the default) or text" },
    "full-page": { help: "Give the whole page, not just its main content" },
    pages: { value: "RANGE", help: "The pages of a PDF to read, such as 30-45" },
    convert: { help: "Give CSV as a table, and a feed as a list of entries" },
    ...PAGE_FLAGS,
    "include-html": { help: "Add the page's HTML to the JSON" },
    "max-age": { value: "SECONDS", help: "Accept a cached copy up to this old, and cache the page" },
    ...CALL_FLAGS,
    ...JSON_FLAG,
  },
  settings: ["client"],
  relevantSettings: PAGE_SETTINGS,
  examples: [
    "searchwright fetch https://raft.github.io",
    'searchwright fetch https://raft.github.io/raft.pdf --query "log compaction"',
    "searchwright fetch http://localhost:3000 --allow-private localhost:3000",
  ],
  async run(invocation) {
    const { flags, settings, output } = invocation;
    const url = completeUrl(onlyArgument(command, invocation));
    const options = {
      ...attendedOptions(invocation),
      ...pageOptions(flags),
      query: flags.query,
      maxTokens: flagValue(flags, "max-tokens", wholeNumber(1)),
      format: flagValue(flags, "format", oneOf(["markdown", "text"])),
      fullPage: Boolean(flags["full-page"]),
      pages: flags.pages,
      convert: flags.convert ? true : undefined,
      includeHtml: Boolean(flags["include-html"]),
      maxAgeMs: flagValue(flags, "max-age", seconds),
    };
    const { withClient } = await import("../open-client.js");
    return withClient(
      settings,
      async (client) => {
        output.progress("Reading…");
        const page = withoutCursor(await withoutPause(client.fetch(url, options), url));
        if (page.truncated) {
          const message =
            `This is about ${page.tokens} of the page's ${page.totalTokens} tokens. For all of it, run again with ` +
            `--max-tokens ${Math.ceil(page.totalTokens * 1.1)}${flags.query ? " and no --query" : "; or pick passages with --query"}.`;
          page.warnings = [...page.warnings, { code: "truncated", message }];
        }
        output.answer(page, (layout) => renderPage(page, layout), page.warnings);
        return EXIT.ok;
      },
      attendedExtras(invocation),
    );
  },
};

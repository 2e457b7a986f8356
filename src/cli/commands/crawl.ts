import { join } from "node:path";
import type { Crawl, CrawlSummary } from "../../client/crawl/types.js";
import type { PageError } from "../../core/answers.js";
import { SearchwrightError } from "../../core/errors.js";
import { completeUrl } from "../../core/util/urls.js";
import { attendedExtras, withoutPause } from "../attend.js";
import { type Command, EXIT, type Invocation, onlyArgument } from "../command.js";
import { PageFiles } from "../crawl/page-files.js";
import { describeSkips, SITE_FLAGS, siteOptions } from "../crawl/site-flags.js";
import { PAGE_SETTINGS } from "../settings/table.js";
import { flagValue, oneOf, path } from "../settings/values.js";
import { countOf } from "../terminal/render.js";

const STATE_FILE = ".searchwright-crawl.jsonl";

export const command: Command = {
  name: "crawl",
  summary: "Read a whole site, as Markdown files or JSON lines",
  args: "URL",
  needsUrl: true,
  flags: {
    out: {
      short: "o",
      value: "DIR",
      help: "Write Markdown files here. Run it again to resume or update them",
    },
    "state-file": { value: "FILE", help: `Where to keep progress (DIR/${STATE_FILE})` },
    ...SITE_FLAGS,
    format: { value: "FORMAT", help: "markdown (the default) or text" },
    "full-page": { help: "Give whole pages, not just their main content" },
    json: { help: "With --out: print the summary as JSON, the default in a pipe" },
    "no-json": { help: "With --out: print no JSON summary in a pipe" },
  },
  settings: ["client"],
  relevantSettings: PAGE_SETTINGS,
  examples: [
    "searchwright crawl https://docs.python.org/3/tutorial/ --out tutorial",
    "searchwright crawl https://wiki.example.com --driver relay --out wiki",
    "searchwright crawl https://raft.github.io --limit 20 > pages.jsonl",
  ],
  async run(invocation) {
    const { flags, settings, output } = invocation;
    const dir = flagValue(flags, "out", path);
    output.jsonLines = dir === undefined;
    const url = completeUrl(onlyArgument(command, invocation));
    const options = {
      ...siteOptions(invocation),
      format: flagValue(flags, "format", oneOf(["markdown", "text"])),
      fullPage: Boolean(flags["full-page"]),
      stateFile: flagValue(flags, "state-file", path) ?? (dir && join(dir, STATE_FILE)),
    };
    const files = dir === undefined ? undefined : new PageFiles(dir, Boolean(options.includeSubdomains));
    const { withClient } = await import("../open-client.js");
    return withClient(
      settings,
      async (client) => {
        const crawl = client.crawl(url, options);
        output.progress("Reading robots.txt and the first page…");
        try {
          await withoutPause(save(crawl, files, invocation), url);
        } catch (error) {
          const { pages, resumed } = crawl.summary;
          const stopped = `Stopped after ${countOf(pages + resumed, "page")}. Run the same command to go on.`;
          if (options.stateFile && pages + resumed > 0) output.note(stopped, "yellow");
          throw error;
        }
        const { summary } = crawl;
        const isWhole = summary.resumed === 0 && summary.warnings.length === 0;
        const staleFiles = isWhole ? await files?.stale() : undefined;
        if (files && output.json)
          output.answer({ ...summary, dir, files: files.counts, staleFiles }, () => []);
        for (const { message } of summary.warnings) output.warn(message);
        output.note(describe(summary, files && `${flags.out}: ${describeFiles(files)}`));
        if (staleFiles?.length) {
          const kept = `Kept ${countOf(staleFiles.length, "file")} of pages that this run did not find`;
          output.note(`${kept}, such as ${staleFiles[0]}. --json lists them.`, "yellow");
        }
        for (const line of describeSkips(summary)) output.note(line, "dim");
        return EXIT.ok;
      },
      attendedExtras(invocation),
    );
  },
};

/** Writes or prints every row. A crawl that gives nothing but errors fails with the first of them. */
async function save(crawl: Crawl, files: PageFiles | undefined, { output }: Invocation): Promise<void> {
  const warned = new Set<string>();
  let firstError: PageError | undefined;
  for await (const row of crawl) {
    const { url, page, error } = row;
    firstError ??= error;
    if (error && error.status !== 404 && error.status !== 410) files?.keep(url);
    if (!files) await output.line(row);
    else if (page) await files.write(url, page);
    else
      output.note(`Not read: ${error?.message.includes(url) ? "" : `${url}: `}${error?.message}`, "yellow");
    for (const { code, message } of page?.warnings ?? []) {
      if (!warned.has(code)) output.warn(`${url} (and perhaps later pages): ${message}`);
      warned.add(code);
    }
  }
  const { pages, resumed } = crawl.summary;
  if (firstError && pages + resumed === 0) {
    throw new SearchwrightError(firstError.code, `No page could be read. ${firstError.message}`);
  }
}

function describe({ pages, errors, resumed }: CrawlSummary, files: string | undefined): string {
  const counts = [
    `${countOf(pages, "page")} read`,
    resumed && `${resumed} done before`,
    errors && `${errors} failed`,
  ];
  return [`${counts.filter(Boolean).join(", ")}.`, files].filter(Boolean).join(" ");
}

function describeFiles({ counts }: PageFiles): string {
  return `${counts.added} new, ${counts.changed} changed, ${counts.unchanged} unchanged.`;
}

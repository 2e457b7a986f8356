import { completeUrl } from "../../core/util/urls.js";
import { attendedExtras, withoutPause } from "../attend.js";
import { type Command, EXIT, JSON_FLAG, onlyArgument } from "../command.js";
import { describeSkips, SITE_FLAGS, siteOptions } from "../crawl/site-flags.js";
import { PAGE_SETTINGS } from "../settings/table.js";
import { flagValue, wholeNumber } from "../settings/values.js";
import { countOf } from "../terminal/render.js";

export const command: Command = {
  name: "map",
  summary: "List the URLs of a site",
  args: "URL",
  needsUrl: true,
  flags: {
    ...SITE_FLAGS,
    "max-loads": { value: "N", help: "The most pages to load in search of links (200)" },
    ...JSON_FLAG,
  },
  settings: ["client"],
  relevantSettings: PAGE_SETTINGS,
  examples: [
    "searchwright map https://docs.python.org/3/library/",
    'searchwright map https://git-scm.com/docs --query "rebase" --limit 10',
  ],
  async run(invocation) {
    const { flags, settings, output } = invocation;
    const url = completeUrl(onlyArgument(command, invocation));
    const options = { ...siteOptions(invocation), maxLoads: flagValue(flags, "max-loads", wholeNumber(1)) };
    const { withClient } = await import("../open-client.js");
    return withClient(
      settings,
      async (client) => {
        output.progress("Reading robots.txt and the first page…");
        const answer = await withoutPause(client.map(url, options), url);
        output.answer(answer, (layout) => answer.urls.map((each) => layout.paint(each.url)), answer.warnings);
        const summary = [`${countOf(answer.urls.length, "URL")}.`, ...describeSkips(answer)];
        if (!output.json) output.note(summary.join("\n"), "dim");
        return EXIT.ok;
      },
      attendedExtras(invocation),
    );
  },
};

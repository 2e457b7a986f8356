import type { FetchOptions } from "../client/types.js";
import { PAGE_FIELDS } from "../core/limits.js";
import type { Flag, FlagValues } from "./flags.js";
import { flagValue, listOf, oneOf } from "./settings/values.js";

/** The flags that choose what is given of a page. */
export const PAGE_FLAGS: Record<string, Flag> = {
  include: { value: "LIST", list: true, help: "Add a page's passages, outline, links or data" },
  "no-link-urls": { help: "Keep the text of a page's links, and drop their targets" },
};

export function pageOptions(flags: FlagValues): Pick<FetchOptions, "include" | "linkUrls"> {
  return {
    include: flagValue(flags, "include", listOf(oneOf(PAGE_FIELDS))),
    linkUrls: flags["no-link-urls"] ? false : undefined,
  };
}

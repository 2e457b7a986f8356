import { SearchwrightError } from "../core/errors.js";
import { describeValue } from "../core/util/describe-value.js";
import { didYouMean } from "../core/util/did-you-mean.js";
import { browserSet } from "./browser/set.js";
import { searchSet } from "./search/set.js";
import { webSearchSet } from "./search/web-search.js";
import { siteSet } from "./site/set.js";
import type { Tool, ToolSet } from "./tool.js";

/** Every tool, by the name of its set. */
const TOOL_SETS: Record<string, ToolSet> = {
  search: searchSet,
  "web-search": webSearchSet,
  browser: browserSet,
  site: siteSet,
};

/**
 * The tools that `names` stand for, each once. `search` names both a set and a tool. It is the tool when it
 * stands beside another tool of its set, as in `search,fetch`, or is written `search/search`.
 */
export function chooseTools(names: readonly string[]): Map<Tool, ToolSet> {
  const chosen = new Map<Tool, ToolSet>();
  const unknown = new Set(names);
  for (const [setName, set] of Object.entries(TOOL_SETS)) {
    const namesOf = (tool: Tool): string[] => [tool.name, `${setName}/${tool.name}`];
    const named = set.tools.filter((tool) => namesOf(tool).some((name) => names.includes(name)));
    const isNarrowed = named.length > 1 && named.some((tool) => tool.name === setName);
    for (const tool of names.includes(setName) && !isNarrowed ? set.tools : named) chosen.set(tool, set);
    for (const name of [setName, ...set.tools.flatMap(namesOf)]) unknown.delete(name);
  }
  const [wrong] = unknown;
  if (wrong === undefined) return chosen;
  const sets = Object.keys(TOOL_SETS);
  const tools = Object.values(TOOL_SETS).flatMap((set) => set.tools.map((tool) => tool.name));
  const hint = didYouMean(wrong, [...sets, ...tools]);
  const message = `There is no tool or tool set ${describeValue(wrong)}.${hint} The sets are ${sets.join(", ")}.`;
  throw new SearchwrightError("invalid_input", message);
}

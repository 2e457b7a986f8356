import * as z from "zod/mini";
import { SearchwrightError } from "../../../core/errors.js";
import { describeValue } from "../../../core/util/describe-value.js";
import { whole } from "../../../core/util/schemas.js";
import { tavilyCountry } from "../../../engines/api/tavily-countries.js";
import type { searchInput } from "../../../tools/search/set.js";

const DAY_MS = 86_400_000;
const PERIODS = { d: "day", w: "week", m: "month", y: "year" } as const;

export const filterInput = z.object({
  time_range: z.optional(z.enum(["day", "week", "month", "year", "d", "w", "m", "y"])),
  days: z.optional(whole(1, 36_500)),
  max_hours: z.optional(whole(1, 876_000)),
  start_date: z.optional(z.string()),
  end_date: z.optional(z.string()),
  country: z.optional(z.string()),
  language: z.optional(z.string()),
  safe_search: z.optional(z.boolean()),
});
type FilterArguments = z.output<typeof filterInput>;

/** Tavily's parameters for time, country, language and safe search, as arguments of the search tool. */
export function filtersOf(args: FilterArguments, isNews: boolean): Partial<z.output<typeof searchInput>> {
  return {
    freshness: freshnessOf(args, isNews),
    region: args.country && codeOf(args.country, "region"),
    language: args.language && codeOf(args.language, "language"),
    safe_search: args.safe_search ? "strict" : undefined,
  };
}

function freshnessOf(
  { start_date, end_date, time_range, days, max_hours }: FilterArguments,
  isNews: boolean,
): string | undefined {
  if (start_date || end_date) return `${start_date ?? ""}..${end_date ?? ""}`;
  if (time_range) return PERIODS[time_range.charAt(0) as keyof typeof PERIODS];
  const age = max_hours ? Math.ceil(max_hours / 24) : isNews ? days : undefined;
  if (!age) return undefined;
  const named: Record<number, string> = { 1: "day", 7: "week", 30: "month", 31: "month", 365: "year" };
  return named[age] ?? `${new Date(Date.now() - age * DAY_MS).toISOString().slice(0, 10)}..`;
}

/** The ISO code of a country or language that is given by its English name, or by that code. */
function codeOf(given: string, type: "region" | "language"): string {
  const name = given.trim().toLowerCase();
  if (/^[a-z]{2}([-_]\w+)*$/.test(name)) return name;
  const names = new Intl.DisplayNames("en", { type, fallback: "none" });
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const code = letters
    .flatMap((first) => letters.map((second) => first + second))
    // A retired code, such as DD for Germany, has the same name as its successor.
    .filter((each) => new Intl.Locale("und", { [type]: each })[type]?.toUpperCase() === each)
    .find(
      (each) =>
        names.of(each)?.toLowerCase().replace("&", "and") === name ||
        (type === "region" && tavilyCountry(each) === name),
    );
  if (code) return code;
  throw new SearchwrightError(
    "invalid_input",
    `${describeValue(given)} is not the English name of a ${type === "region" ? "country" : type}.`,
  );
}

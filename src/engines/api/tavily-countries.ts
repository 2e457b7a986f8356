/** The countries whose name at Tavily is not the one that `Intl` gives. */
const OTHER_NAMES: Record<string, string> = {
  BA: "bosnia and herzegovina",
  CG: "congo",
  CZ: "czech republic",
  MM: "myanmar",
  TR: "turkey",
  TT: "trinidad and tobago",
};

let englishNames: Intl.DisplayNames | undefined;

/** The name by which Tavily's API knows the country with this ISO code. */
export function tavilyCountry(region: string): string | undefined {
  englishNames ??= new Intl.DisplayNames("en", { type: "region" });
  return OTHER_NAMES[region] ?? englishNames.of(region)?.toLowerCase();
}

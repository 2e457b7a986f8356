// Scores `extract` with its default setting on both sets, and exits 1 if either is below its target.
import { extract } from "searchwright";
import { type Match, SCORING } from "./extraction-scores.js";
import { type LabelledPage, readSet } from "./extraction-sets.js";

for (const set of ["articles", "pages"] as const) {
  const { target, match, f1 } = SCORING[set];
  const scored: (LabelledPage & Match)[] = [];
  for (const page of readSet(set)) {
    const { text } = await extract(page.html, { url: page.url });
    scored.push({ ...page, ...match(text, page.content) });
  }
  const passes = f1(scored) >= target;
  console.log(
    `${set}: F1 ${f1(scored).toFixed(3)} on ${scored.length} pages, target ${target}${passes ? "" : ", FAILED"}`,
  );
  for (const key of set === "pages" ? (["half", "pageType"] as const) : (["half"] as const)) {
    for (const name of new Set(scored.map((page) => page[key]).sort())) {
      const group = scored.filter((page) => page[key] === name);
      console.log(`  ${name.padEnd(14)} ${f1(group).toFixed(3)} on ${group.length}`);
    }
  }
  if (!passes) process.exitCode = 1;
}

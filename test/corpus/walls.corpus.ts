// Checks `detectWall` on every `web` page of the search corpus, and that no page with content is a wall.
import { detectWall } from "searchwright";
import { readHtml, readLabels, readSet } from "./extraction-sets.js";

const labelled = readLabels<{ id: string; engine: string; url: string; kind: string }[]>("serp").map(
  (page) => ({
    ...page,
    html: readHtml("serp", page.id),
  }),
);
const groups: Record<string, { id: string; url: string; html: string; kind?: string }[]> = {
  "web pages": labelled.filter(({ engine }) => engine === "web"),
  "engines' challenges": labelled.filter(({ engine, kind }) => engine !== "web" && kind === "captcha"),
  articles: readSet("articles"),
  pages: readSet("pages"),
};

for (const [name, pages] of Object.entries(groups)) {
  const mistakes = pages.flatMap(({ id, url, html, kind = "content" }) => {
    const found = detectWall({ url, html }) ?? "content";
    return found === kind ? [] : `  ${id}: expected ${kind}, got ${found}`;
  });
  console.log(
    [`${name}: ${pages.length - mistakes.length} of ${pages.length} right`, ...mistakes].join("\n"),
  );
  if (mistakes.length > 0) process.exitCode = 1;
}

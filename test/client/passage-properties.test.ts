import fc from "fast-check";
import { expect, test } from "vitest";
import { allParts, pageOf, readingOf } from "./reading.js";

const shape = fc.record({
  kind: fc.constantFrom("heading", "text", "list", "table", "code", "definitions", "nested"),
  size: fc.integer({ min: 1, max: 5 }),
  length: fc.constantFrom(1, 2, 12),
  zebra: fc.integer({ min: 0, max: 8 }),
});
type Shape = typeof shape extends fc.Arbitrary<infer Value> ? Value : never;

/** Every sentence has a mark of its own, `w7z`. A sentence of the definition of `term3` also says `of3z`. */
function htmlOf(shapes: Shape[]): string {
  let [marks, terms] = [0, 0];
  return shapes
    .map(({ kind, size, length, zebra }) => {
      const sentence = (n: number, of = "") =>
        `The ${n === zebra ? "zebra" : "secret"} w${marks++}z ${of}is <a href="/x">here</a>.`;
      const text = (n: number, of = "") => Array.from({ length }, () => sentence(n, of)).join(" ");
      const each = (make: (n: number) => string) => Array.from({ length: size }, (_, n) => make(n)).join("");
      const definition = (n: number, inner = () => "") => {
        const of = `of${terms}z `;
        return `<dt>term${terms++}z</dt><dd><p>${text(n, of)}</p>${inner()}<p>${text(n + 1, of)}</p></dd>`;
      };
      return {
        heading: () => `<h${size + 1}>Part w${marks++}z</h${size + 1}>`,
        text: () => each((n) => `<p>${text(n)}</p>`),
        list: () => `<ul>${each((n) => `<li>${text(n)}<ol><li>${sentence(n + 1)}</ol>`)}</ul>`,
        table: () => `<table><tr><th>Key<th>Value${each((n) => `<tr><td>${n}<td>${sentence(n)}`)}</table>`,
        code: () => `<pre>${each((n) => `call(${n === zebra ? "zebra" : "x"}, w${marks++}z);\n`)}</pre>`,
        definitions: () => `<dl>${each((n) => definition(n))}</dl>`,
        nested: () => `<dl>${definition(0, () => `<dl>${each((n) => definition(n))}</dl>`)}</dl>`,
      }[kind]();
    })
    .join("");
}

/** What may be given again with the text that it introduces: a heading, an item with a list in it, and a lead-in. */
const INTRODUCTIONS = /Part \w+|<li>(?:(?!<li>).)*?<ol>|<p>(?:(?!<p>).)*?<\/p><(?:ul|pre|table)>/g;

const marksOf = (text: string) => text.match(/w\d+z/g) ?? [];

test("any page is given whole and within the budget, in passages that are its text, under their own terms", async () => {
  const pages = { "/": "" };
  const { web, url } = await readingOf(pages);
  const options = fc.record({
    maxTokens: fc.integer({ min: 40, max: 500 }),
    query: fc.constantFrom("zebra", "zebra", "term1z", undefined),
    format: fc.constantFrom("markdown" as const, "text" as const),
    linkUrls: fc.boolean(),
    redact: fc.constantFrom(undefined, (text: string) => text.replaceAll("secret", "[a redacted word]")),
  });
  const property = fc.asyncProperty(
    fc.array(shape, { minLength: 1, maxLength: 7 }),
    options,
    async (shapes, given) => {
      pages["/"] = pageOf(htmlOf(shapes));
      const asked = { ...given, fullPage: true, include: ["passages" as const] };
      const whole = (await web.fetch(url, { ...asked, maxTokens: 1e6 })).content;
      const parts = await allParts(web, url, asked);
      for (const { content, tokens, passages = [] } of parts) {
        expect(tokens).toBeLessThanOrEqual(given.maxTokens);
        expect(content.trim()).not.toBe("");
        for (const { text, headings } of passages) {
          expect(content).toContain(text);
          for (const line of text.split("\n")) expect(whole).toContain(line);
          const [, term] = /of(\d+)z/.exec(text) ?? [];
          if (term)
            expect(
              [...headings, text.split(`of${term}z`)[0]]
                .join(" ")
                .match(/term\d+z/g)
                ?.at(-1),
            ).toBe(`term${term}z`);
        }
        // Between two gaps the text is the page's own. After a gap, a definition must follow its own term.
        let above: string | undefined;
        for (const run of content.split("[…]")) {
          const [, term] = /^(?:(?!term\d)[\s\S])*?of(\d+)z/.exec(run) ?? [];
          if (term && above) expect(term).toBe(above);
          above = [...run.matchAll(/(?:term|of)(\d+)z/g)].at(-1)?.[1] ?? above;
        }
      }
      const repeatable = given.query ? marksOf(pages["/"].match(INTRODUCTIONS)?.join(" ") ?? "") : [];
      const marks = marksOf(parts.map(({ content }) => content).join(" "));
      const once = marks.filter((mark, index) => !repeatable.includes(mark) || marks.indexOf(mark) === index);
      expect(once.sort()).toEqual(marksOf(whole).sort());
    },
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 15),
    numRuns: Number(process.env.RUNS ?? 60),
  });
});

test("any pages stay within one budget together", async () => {
  const pages = { "/1": "", "/2": "", "/3": "" };
  const { web } = await readingOf(pages);
  const page = fc.array(shape, { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    fc.tuple(page, page, page),
    fc.integer({ min: 3, max: 600 }),
    async (all, maxTokens) => {
      Object.assign(pages, Object.fromEntries(all.map((shapes, n) => [`/${n + 1}`, pageOf(htmlOf(shapes))])));
      const { results } = await web.searchAndFetch("zebra", { maxTokens });
      expect(results.reduce((sum, { page }) => sum + (page?.tokens ?? Infinity), 0)).toBeLessThanOrEqual(
        maxTokens,
      );
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 25 });
});

import fc from "fast-check";
import { bing, duckduckgo, google, type ParseInput } from "searchwright";
import { describe, expect, test } from "vitest";
import { bingPage, bingRow, duckHtmlRow, googlePage, googleRow, type Row } from "./fixtures.js";

const url = "https://engine.example/search?q=query";
const RUNS = { seed: 1, numRuns: 200 };
const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

describe.each([
  { engine: google(), pageWith: (row: Row) => googlePage(googleRow(row)) },
  { engine: bing(), pageWith: (row: Row) => bingPage(bingRow(row)) },
  { engine: duckduckgo(), pageWith: (row: Row) => duckHtmlRow(row) },
])("$engine.name", ({ engine, pageWith }) => {
  const whole = pageWith({});

  test("a page that is cut anywhere is never empty, and has no other URL", () => {
    for (let length = 0; length < whole.length; length++) {
      const { kind, results } = engine.parse({ url, html: whole.slice(0, length) });
      expect(kind).not.toBe("empty");
      for (const result of results) expect(result.url).toBe("https://a.example/");
    }
  });

  test("jumbled markup gives rows only as results", () => {
    const pieces = fc.constantFrom(...whole.split(/(?=<)/), "<", '"', "<!--", "<script>", "<svg", "\0");
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 80, size: "max" }), fc.string(), (parts, pageUrl) => {
        const { kind, results } = engine.parse({ url: pageUrl, html: parts.join("") });
        expect(results.length > 0).toBe(kind === "results");
      }),
      RUNS,
    );
  });

  test("any link gives a web URL or no result", () => {
    const starts = fc.constantFrom(
      "",
      "https://",
      "//",
      "data:",
      "/url?q=",
      "/l/?uddg=",
      "/ck/a?u=a1",
      "https://a.example/",
    );
    fc.assert(
      fc.property(starts, fc.string({ unit: "binary-ascii" }), (start, rest) => {
        const { kind, results } = engine.parse({ url, html: pageWith({ href: escaped(start + rest) }) });
        expect(kind).not.toBe("empty");
        for (const result of results) expect(result.url).toMatch(/^https?:\/\/[^\s\p{Cc}]+$/u);
      }),
      RUNS,
    );
  });

  test("text stays text, without control characters", () => {
    const title = `${escaped("<script>&amp;</script>")}\u001b[31m`;
    expect(engine.parse({ url, html: pageWith({ title }) }).results[0]?.title).toBe(
      "<script>&amp;</script> [31m",
    );
  });

  test("markup in values, comments and scripts is not read as markup", () => {
    const decoy = pageWith({ href: "https://decoy.example/" }).replace("</script>", "");
    const html = `<input value="a > <script> <!--"><!-- ${decoy} --><SCRIPT>"${decoy}"</SCRIPT ><svg/>${whole}`;
    expect(engine.parse({ url, html }).results).toMatchObject([{ url: "https://a.example/" }]);
  });

  test.each(["<div>", "<li><li></li><div>", "<p>", "<a x='", "<h3></h3>"])(
    "outlasts a flood of %s",
    (piece) => {
      expect(engine.parse({ url, html: whole + piece.repeat(200_000) }).results).toHaveLength(1);
    },
  );

  test.each([undefined, { url }, { url, html: "", now: Number.NaN }])("refuses %j", (input) => {
    expect(() => engine.parse(input as ParseInput)).toThrow(
      expect.objectContaining({ code: "invalid_input" }),
    );
  });
});

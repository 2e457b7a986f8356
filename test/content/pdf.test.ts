import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { formatPages, parsePageRanges } from "../../src/content/pdf/page-range.js";
import { readPdf } from "../../src/content/pdf/read-pdf.js";
import { client } from "../crawl/support.js";
import { codesOf } from "../support/client.js";
import { failure, serve } from "../support/resources.js";
import { fixture } from "./documents.js";
import { fileFetcher } from "./fetch-file.js";
import { pdf, pdfLine } from "./support.js";

const fetchFile = fileFetcher();

describe("layout", () => {
  test.each([
    ["pdf-cjk.pdf", "日本語"],
    ["pdf-double.pdf", "## Total due 45\n"],
    ["pdf-form.pdf", "Vessel name: Grey Heron"],
    [
      "pdf-raster-columns.pdf",
      "asked twice for more time.\n\nLocal carriers welcomed the deeper berths, although",
    ],
    ["pdf-rows.pdf", "| Cork | 1,200 | 3,400 | 4,600 |\n| Oslo |"],
    ["pdf-rtl.pdf", "הנמל נפתח בשנת 1933 אחרי עבודה ארוכה"],
    ["pdf-running.pdf", "That year about tonnes were landed."],
    ["pdf-sup.pdf", "10^6 litres, and the gauge counts 2^32 pulses"],
    ["pdf-table.pdf", "| Refund |  | 45 |\n| Dues | 1 300 | 200 |"],
    ["ledger.pdf", "| Oslo | April 2024 |  | $2,469.00 | #DIV/0! | 0.3 |"],
    ["report.pdf", "10^6 litres, and each trip gives off 4 kg of CO₂.^1 The fee was ~~$40~~ $25."],
    ["restricted.pdf", "| Cork | 1,200 | 300 |\n| Oslo |  | 45 |"],
  ])("%s", async (name, part) => {
    expect(await fetchFile(fixture(name))).toMatchObject({
      content: expect.stringContaining(part),
      warnings: [],
    });
  });

  test("a page that Chromium printed", async () => {
    const { content, warnings } = await fetchFile(fixture("review.pdf"));
    for (const part of [
      "# Harbour review\n",
      "how the eastern channel should be kept open for larger vessels. Members argued for most of the evening",
      "| Cork | 1,200 | 3,400 | The outer berth was closed for repairs during most of the winter |\n| Oslo |  | 45 |",
      "by day or by night, in any weather |\n| Refund |  | 45 | Paid late |",
      "4 km^2, at 10^−3 g of CO₂",
      "Total due 1100\n\nWhite on navy",
      "```\nif (tide > 3) {\n    sail();\n}\n```",
      "הנמל (החדש) נפתח בשנת 1933, ועלה 12.5% יותר לפי Port News השבוע.",
      "افتتح الميناء في عام 1933 بعد سلام طويل",
      "港は一九三三年に開かれ、その後も長く使われた。",
      "縦書きの文は右の行から左の行へ読む。",
    ]) {
      expect(content).toContain(part);
    }
    expect(warnings).toEqual([]);
  });

  test("columns above and below a short heading that spans them", async () => {
    const { content } = await fetchFile(fixture("layouts.pdf"), { pages: "1" });
    expect(content.match(/\d|Later/g)?.join("")).toBe("112233Later445566");
  });

  test.each([
    ["centred headings", "| Name | Q1 | Q2 | Q3 |\n| --- | --- | --- | --- |\n| Oslo | 12 |  | 14 |"],
    ["one row under a bold header", "| Cork | 8 |  | 9 |"],
    ["a wrapped heading", "| Date | Entry | Debit (EUR) | Balance |"],
    ["wrapped cells", "| 05 Mar | Salary Ref 99812 |  | 2,350.00 |\n| 09 Mar | Shop Ref 7 | 12.40 |"],
    ["turned headings", "| Name | Weight | Age |"],
    ["a table's second page", "| Berth | Loaded | Landed |\n| --- | --- | --- |\n| C |  | 5 |"],
    ["spaced letters and a fraction", "ISSUE 2024 with 3 1/2 pages"],
    ["an Arabic decimal separator", "السعر ١٢٣٫٥٠ ريال"],
    ["a negative number in Hebrew", "הטמפרטורה -5 מעלות"],
  ])("%s", async (_, part) => {
    expect((await fetchFile(fixture("layouts.pdf"))).content).toContain(part);
  });

  test("scanned pages are named by number", async () => {
    expect((await fetchFile(fixture("pdf-part-scanned.pdf"))).warnings).toEqual([
      { code: "incomplete_content", message: expect.stringContaining("pages 2-4") },
    ]);
  });
});

describe("pages", () => {
  const long = pdf(Array.from({ length: 600 }, (_, index) => pdfLine(`Entry ${index + 1}.`, 400)));

  test("reads a range of a PDF that is past the limit", async () => {
    expect(await failure(fetchFile(long))).toMatchObject({
      code: "too_large",
      message: expect.stringContaining("Set pages to"),
    });
    expect(await fetchFile(long, { pages: "599-, 30-31" })).toMatchObject({
      content: "Entry 30.\n\nEntry 31.\n\nEntry 599.\n\nEntry 600.",
      pageCount: 600,
    });
  });

  test.each([
    ["601", "ends at page 600"],
    ["0", '"30-45"'],
    ["9-3", '"30-45"'],
    ["all", '"30-45"'],
  ])("rejects %j", async (pages, message) => {
    const error = await failure(fetchFile(long, { pages }));
    expect(error).toMatchObject({ code: "invalid_input", message: expect.stringContaining(message) });
  });

  test("a cursor goes on in its range, and refuses another", async () => {
    const { url } = await serve((_, response) => response.end(long));
    const web = client();
    const { nextCursor: cursor } = await web.fetch(url, { pages: "30-90", maxTokens: 40 });
    expect((await web.fetch(url, { cursor, pages: "30-90" })).content).toMatch(/Entry 90\.$/);
    expect(await failure(web.fetch(url, { cursor, pages: "1-9" }))).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining("another range of pages"),
    });
  });

  test("names the pages that there was no time for", async () => {
    const clock = vi.spyOn(performance, "now").mockReturnValueOnce(0).mockReturnValue(15_000);
    onTestFinished(() => clock.mockRestore());
    expect(
      await readPdf({ url: "https://site.example/a", name: "a", bytes: long, pages: "7-9" }),
    ).toMatchObject({
      document: { text: "Entry 7." },
      warnings: [
        { code: "incomplete_content", message: expect.stringContaining("no time to read pages 8-9") },
      ],
    });
  });

  test("gives a warning for a file that is not a PDF", async () => {
    expect(codesOf(await fetchFile("Plain text", { pages: "2" }))).toEqual(["unsupported_option"]);
  });

  test("the pages that a warning names can be asked for", () => {
    const property = fc.property(
      fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
      (pages) => {
        const parsed = parsePageRanges(formatPages(pages)).flatMap(([first, last]) =>
          Array.from({ length: last - first + 1 }, (_, index) => first + index),
        );
        expect(parsed).toEqual(pages.toSorted((a, b) => a - b));
      },
    );
    fc.assert(property, { seed: 14 });
  });
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withMemoryLimit } from "../../src/content/office/wasm-memory.js";
import { codesOf } from "../support/client.js";
import { failure } from "../support/resources.js";
import { edited, fixture, OOXML, withRows } from "./documents.js";
import { fileFetcher } from "./fetch-file.js";

const fetchFile = fileFetcher();
const contentOf = async (body: Buffer) => (await fetchFile(body)).content;
const withBody = (xml: string) =>
  edited("minutes.docx", {
    "word/document.xml": (old) => old.replace(/<w:body>.*<\/w:body>/s, () => `<w:body>${xml}</w:body>`),
  });

describe("documents, known by their bytes", () => {
  test.each([
    ["report.docx", `${OOXML}.wordprocessingml.document`],
    ["report.pptx", `${OOXML}.presentationml.presentation`],
    ["report.odt", "application/vnd.oasis.opendocument.text"],
    ["report.odp", "application/vnd.oasis.opendocument.presentation"],
    ["report.epub", "application/epub+zip"],
  ])("%s keeps its numbers, links, table and notes", async (name, contentType) => {
    const page = await fetchFile(fixture(name));
    expect(page).toMatchObject({ contentType, title: "Harbour report", author: "Ana Ruiz", warnings: [] });
    for (const part of [
      "# Dredging\n",
      "holds 10^6 litres, and each trip gives off 4 kg of CO₂.",
      "~~$40~~ $25",
      "[tide tables](https://tides.example/cork?a=1&b=2), which are **free** and *daily*",
      "\\<b>",
      "| Cork | 1,200 | 300 |\n| Oslo |  | 45 |",
      "3. Request a pilot\n4. Enter the lock",
      "Measured in 1911.",
    ]) {
      expect(page.content).toContain(part);
    }
  });

  test.each(["report.docx", "report.odt", "report.epub"])("%s keeps a formula and code", async (name) => {
    const content = await contentOf(fixture(name));
    expect(content).toMatch(/The area is \$A.*=.*\\pi r\^\{?2\}?\$\./);
    expect(content).toContain("if (tide > 3) {\n    sail();\n}\n```");
  });

  test.each(["minutes.docx", "minutes.odt"])("%s has no hidden, deleted or comment text", async (name) => {
    const page = await fetchFile(fixture(name), { format: "text" });
    expect(page).toMatchObject({ title: "Board minutes", author: "Ana Ruiz", date: "2024-03-05" });
    expect(page.content).toContain(
      "The fee is 45 euros.\n\nIt holds 10^6 litres of H₂O, or 2^20 cups.\n\n港は",
    );
    expect(page.content).toContain("Boxed notice");
    expect(page.content).toContain("Oslo\t\t45");
  });

  test("white text in a Word file is read only where something can lie behind it", async () => {
    const white = (text: string, more = "") =>
      `<w:r><w:rPr><w:color w:val="FFFFFF"/>${more}</w:rPr><w:t>${text}</w:t></w:r>`;
    const shading = '<w:shd w:val="clear" w:fill="1F3864"/>';
    const body = `<w:p><w:r><w:t>Dues</w:t></w:r>${white("Secret")}</w:p><w:p>${white("Run", shading)}</w:p>
      <w:p><w:pPr>${shading}</w:pPr>${white("Banner")}</w:p><w:tbl><w:tr><w:tc><w:p>${white("Cell")}</w:p></w:tc></w:tr></w:tbl>`;
    expect((await contentOf(withBody(body))).match(/\w+/g)).toEqual(["Dues", "Run", "Banner", "Cell"]);
    expect(await contentOf(withBody(`<w:p>${white("Cover")}<w:r><w:pict></w:pict></w:r></w:p>`))).toBe(
      "Cover",
    );
  });

  test.each([
    ['<w:t>10</w:t></w:r><w:r><w:rPr><w:position w:val="8"/></w:rPr><w:t>6</w:t>', "10^6"],
    ['<w:rPr><w:position w:val="8"/></w:rPr><w:t>A raised line</w:t>', "A raised line"],
    ["<w:t>10</w:t><w:noBreakHyphen/><w:t>12</w:t>", "10-12"],
    ['<w:t>5</w:t><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t>', "5μg"],
    ['<w:sym w:font="Wingdings" w:char="F0FE"/><w:t>Paid</w:t>', "☑Paid"],
    ['<w:rPr><w:rFonts w:ascii="Symbol"/></w:rPr><w:t>D\uf0b3 5 W</w:t>', "Δ≥ 5 Ω"],
    [
      "<w:ruby><w:rt><w:r><w:t>みなと</w:t></w:r></w:rt><w:rubyBase><w:r><w:t>港</w:t></w:r></w:rubyBase></w:ruby>",
      "港(みなと)",
    ],
  ])("the run %s reads as shown", async (run, shown) => {
    expect(await contentOf(withBody(`<w:p><w:r>${run}</w:r></w:p>`))).toBe(shown);
  });

  test("white text in an inline text box, which has a fill of its own, is read", async () => {
    const text = '<w:p><w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>Banner</w:t></w:r></w:p>';
    const box = `<w:drawing><wp:inline><wps:txbx><w:txbxContent>${text}</w:txbxContent></wps:txbx></wp:inline></w:drawing>`;
    expect(await contentOf(withBody(`<w:p><w:r><w:t>Dues</w:t>${box}</w:r></w:p>`))).toContain("Banner");
  });

  test("an exponent that an editor split into runs is one number", async () => {
    const raised = (text: string) =>
      `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>${text}</w:t></w:r>`;
    expect(await contentOf(withBody(`<w:p><w:r><w:t>2</w:t></w:r>${raised("3")}${raised("2")}</w:p>`))).toBe(
      "2^32",
    );
  });

  test.each([
    ["minutes.doc", "application/msword", "| Oslo |  | 45"],
    ["minutes.rtf", "application/rtf", "| Oslo |  | 45"],
    ["ledger.xls", "application/vnd.ms-excel", "| 2024-03-05 | 12.5% | $1,234.50 |"],
  ])("%s is read with a warning about its format", async (name, type, part) => {
    const page = await fetchFile(fixture(name), { type });
    expect(page).toMatchObject({ contentType: type, content: expect.stringContaining(part) });
    expect(codesOf(page)).toEqual(["incomplete_content"]);
  });

  test("an embedded object is named", async () => {
    const { warnings } = await fetchFile(
      edited("minutes.docx", { "word/embeddings/oleObject1.bin": () => "x" }),
    );
    expect(warnings).toEqual([{ code: "incomplete_content", message: expect.stringContaining("embedded") }]);
  });

  test("a book's style sheet applies to its chapters", async () => {
    const book = edited("report.epub", {
      "EPUB/styles/stylesheet1.css": () => ".gone { display: none }",
      "EPUB/text/ch002.xhtml": (xml) =>
        xml.replace(/<title>.*?<\/title>/, "<title/>").replace("</h1>", '</h1><p class="gone">HIDDEN</p>'),
    });
    const content = await contentOf(book);
    expect(content).toContain("| Cork |");
    expect(content).not.toContain("HIDDEN");
  });
});

describe("spreadsheets", () => {
  test.each(["ledger.xlsx", "ledger.ods"])("%s reads as it is shown", async (name) => {
    expect(await fetchFile(fixture(name))).toMatchObject({
      title: "Harbour ledger",
      warnings: [],
      content: `## Dues

Dues by port

| Port | Paid | Share | Amount | Tide | Code |
| --- | --- | --- | --- | --- | --- |
| Cork \\| Cobh | 5 Mar 2024 | 12.5% | $1,234.50 | 06:30 | 00501 |
| Oslo | April 2024 |  | $2,469.00 | #DIV/0! | 0.3 |

## Notes

| Volume | Old fee |
| --- | --- |
| 10^6 litres | ~~40~~ |`,
    });
  });

  test("dates may count from 1904", async () => {
    const file = edited("ledger.xlsx", {
      "xl/workbook.xml": (xml) => xml.replace(/<workbookPr [^>]*>/, '<workbookPr date1904="1"/>'),
    });
    expect(await contentOf(file)).toContain("| 6 Mar 2028 | 12.5% | $1,234.50 | 06:30 |");
  });

  test("a text box is named", async () => {
    const file = edited("ledger.xlsx", { "xl/drawings/drawing1.xml": () => "<wsDr><a:t>Draft</a:t></wsDr>" });
    expect((await fetchFile(file)).warnings).toMatchObject([
      { message: expect.stringContaining("text boxes") },
    ]);
  });

  test("a formula without a result is named", async () => {
    const rows = '<row r="1"><c r="A1"><f>C1*2</f><v/></c><c r="B1" s="3"><v>1</v></c></row>';
    const page = await fetchFile(edited("ledger.xlsx", withRows(rows)));
    expect(page.content).toContain("100.0%");
    expect(page.warnings).toMatchObject([{ message: expect.stringContaining("no saved result") }]);
  });
});

describe("files that cannot be read", () => {
  const withDeclaredSize = (file: Buffer, part: string, size: number) => {
    file.writeUInt32LE(size, file.lastIndexOf(part) - 22);
    return file;
  };
  const padded = () => withBody(" ".repeat(65 * 2 ** 20));
  const repeatedCell = 'table:number-columns-repeated="9000"><text:p>x</text:p></table:table-cell>';
  test.each<[string, string, () => Buffer]>([
    ["needs a password", "unsupported_content", () => fixture("locked.docx")],
    ["needs a password", "unsupported_content", () => fixture("locked.odt")],
    [
      "DRM",
      "unsupported_content",
      () =>
        edited("report.epub", {
          "META-INF/encryption.xml": () =>
            '<encryption><CipherReference URI="EPUB/text/ch001.xhtml"/></encryption>',
        }),
    ],
    ["damaged", "unsupported_content", () => fixture("report.docx").subarray(0, 5000)],
    [
      "damaged",
      "unsupported_content",
      () => edited("report.pptx", { "ppt/slides/slide2.xml": () => undefined }),
    ],
    [
      "damaged",
      "unsupported_content",
      () => edited("report.pptx", { "ppt/slides/slide2.xml": (xml) => xml.slice(0, 900) }),
    ],
    [
      "damaged",
      "unsupported_content",
      () => withDeclaredSize(withBody(" ".repeat(1e6)), "word/document.xml", 5000),
    ],
    ["no text", "unsupported_content", () => withBody("<w:p/>")],
    ["64 MB once unpacked", "too_large", padded],
    [
      "empty ones included",
      "too_large",
      () => edited("ledger.xlsx", withRows('<row r="99000"><c r="Z99000"><v>1</v></c></row>')),
    ],
    ["500 levels", "too_large", () => withBody("<w:sdt>".repeat(600))],
    [
      "500 sheets",
      "too_large",
      () =>
        edited("ledger.xlsx", {
          "xl/workbook.xml": (xml) => xml.replace(/<sheet .*?>/, (sheet) => sheet.repeat(501)),
        }),
    ],
    [
      "250,000 cells",
      "too_large",
      () =>
        edited("ledger.ods", {
          "content.xml": (xml) =>
            xml.replace(
              "</table:table>",
              `<table:table-row table:number-rows-repeated="9000"><table:table-cell ${repeatedCell}</table:table-row>$&`,
            ),
        }),
    ],
  ])("case %#: %s", async (message, code, make) => {
    expect(await failure(fetchFile(make()))).toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
  });

  test("a changed byte gives the same content or an error, never other content", async () => {
    const original = fixture("ledger.xlsx");
    const expected = await contentOf(original);
    const property = fc.asyncProperty(fc.nat(original.length - 1), async (offset) => {
      const file = Buffer.from(original);
      file.writeUInt8(file.readUInt8(offset) ^ 0x10, offset);
      const result = await contentOf(file).catch(({ code }) => code);
      expect([expected, "unsupported_content", "too_large"]).toContain(result);
    });
    await fc.assert(property, { seed: 14, numRuns: 60 });
  });

  test("WebAssembly's memory cannot grow past its limit", () => {
    const exportsMemory = [0, 97, 115, 109, 1, 0, 0, 0, 5, 3, 1, 0, 1, 7, 5, 1, 1, 109, 2, 0];
    const module = new WebAssembly.Module(withMemoryLimit(Uint8Array.from(exportsMemory), 16));
    const memory = new WebAssembly.Instance(module).exports.m as WebAssembly.Memory;
    memory.grow(255);
    expect(() => memory.grow(1)).toThrow(RangeError);
  });
});

describe("a workbook keeps the meaning of", () => {
  const cell = (place: string, value: number) => `<c r="${place}"><v>${value}</v></c>`;
  const contentOf = async (edits: Parameters<typeof edited>[1]) =>
    (await fetchFile(edited("ledger.xlsx", edits))).content;

  test("merged cells", async () => {
    const rows = `<row r="1">${cell("A1", 1)}${cell("B1", 2)}${cell("C1", 3)}</row>
      <row r="2">${cell("A2", 4)}${cell("B2", 5)}</row><row r="3">${cell("B3", 6)}${cell("C3", 7)}</row>`;
    const merges = '<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="B2:C2"/></mergeCells>';
    const sheet = (xml: string) =>
      xml.replace(/<cols>.*<\/mergeCells>/s, `<sheetData>${rows}</sheetData>${merges}`);
    expect(await contentOf({ "xl/worksheets/sheet1.xml": sheet })).toContain("| 4 | 5 | 5 |\n| 4 | 6 | 7 |");
  });

  test.each([
    ["0.0;[Red]0.0", "-5.0"],
    ["0.0;[Red]-0.0", "-5.0"],
    ["0.0;[Red](0.0)", "(5.0)"],
  ])("a negative number in the format %s", async (pattern, shown) => {
    const content = await contentOf({
      ...withRows(`<row r="1">${cell("A1", 1)}<c r="B1" s="3"><v>-5</v></c></row>`),
      "xl/styles.xml": (xml) => xml.replace(/formatCode="[^"]*%"/g, `formatCode="${pattern}"`),
    });
    expect(content).toContain(`| 1 | ${shown} |`);
  });

  test.each(["[h]:mm", "[h]:mm;@", "[h]:mm;\\-[h]:mm", "[h]:mm;[Red][h]:mm"])(
    "a negative duration as %s",
    async (pattern) => {
      const content = await contentOf({
        ...withRows(`<row r="1">${cell("A1", 1)}<c r="B1" s="3"><v>-1.25</v></c></row>`),
        "xl/styles.xml": (xml) => xml.replace(/formatCode="[^"]*%"/g, `formatCode="${pattern}"`),
      });
      expect(content).toContain("| 1 | -30:00 |");
    },
  );

  test("a fraction set with raised and lowered digits", async () => {
    const run = (text: string, place = "baseline") =>
      `<r><rPr><vertAlign val="${place}"/></rPr><t>${text}</t></r>`;
    const runs = run("1") + run("1", "superscript") + run("/") + run("2", "subscript");
    const row = `<row r="1">${cell("A1", 1)}<c r="B1" t="inlineStr"><is>${runs}</is></c></row>`;
    expect(await contentOf(withRows(row))).toContain("| 1 | 1 1/2 |");
  });
});
